"""Filters for 8-bit images: OpenCV on the CPU, cuCIM or CuPy on a GPU.

Both round alike, so a page has the same ink on either device. Borders are replicated.
"""

from importlib.util import find_spec

import cv2
import numpy as np

from gpustroke.backend.arrays import Array, namespace, on_gpu


def smooth(image: Array) -> Array:
    """The 3 x 3 binomial filter."""
    if not on_gpu(image):
        return cv2.GaussianBlur(image, (3, 3), 0, borderType=cv2.BORDER_REPLICATE)
    return ((_correlate_on_gpu(image, [1, 2, 1]) + 8) >> 4).astype(np.uint8)


def box_mean(image: Array, radius: int) -> Array:
    side = 2 * radius + 1
    if on_gpu(image):
        total = _correlate_on_gpu(image, [1] * side)
    else:
        total = cv2.boxFilter(image, cv2.CV_32S, (side, side), normalize=False, borderType=cv2.BORDER_REPLICATE)
    total += side * side // 2
    total //= side * side
    return total.astype(np.uint8)


def _correlate_on_gpu(image: Array, weights: list[int]) -> Array:
    import cupy
    from cupyx.scipy import ndimage

    for axis in (0, 1):
        image = ndimage.correlate1d(image, cupy.asarray(weights, float), axis, np.int32, mode="nearest")
    return image


def dilate(image: Array, radius: int) -> Array:
    """The maximum over a square."""
    return _extreme(image, 2 * radius + 1, is_maximum=True)


def erode(image: Array, radius: int) -> Array:
    """The minimum over a square."""
    return _extreme(image, 2 * radius + 1, is_maximum=False)


def close(image: Array, radius: int) -> Array:
    """Fills in what is dark and narrower than a square."""
    return erode(dilate(image, radius), radius)


def _extreme(image: Array, side: int, is_maximum: bool) -> Array:
    if not on_gpu(image):
        return (cv2.dilate if is_maximum else cv2.erode)(image, np.ones((side, side), np.uint8))
    if find_spec("cucim"):
        from cucim.skimage import morphology

        return (morphology.dilation if is_maximum else morphology.erosion)(image, (side, side), mode="nearest")
    from cupyx.scipy import ndimage

    return (ndimage.maximum_filter if is_maximum else ndimage.minimum_filter)(image, side, mode="nearest")


def shrink(image: Array, factor: int) -> Array:
    """Block means, by halving. `factor` is a power of two."""
    for _ in range(factor.bit_length() - 1):
        height, width = image.shape
        if height % 2 or width % 2:
            image = namespace(image).pad(image, ((0, height % 2), (0, width % 2)), mode="edge")
        if on_gpu(image):
            rows = image[::2].astype(np.uint16) + image[1::2]
            image = ((rows[:, ::2] + rows[:, 1::2] + 2) >> 2).astype(np.uint8)
        else:
            image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return image


def enlarge(image: Array, factor: int, shape: tuple[int, int]) -> Array:
    """Undo `shrink` by linear interpolation, for a `factor` of up to 128."""
    if not on_gpu(image):
        large = cv2.resize(image, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR_EXACT)
        return large[: shape[0], : shape[1]]
    xp, parts, total = namespace(image), 2 * factor, image.astype(np.int32)
    for axis in (1, 0):
        last = image.shape[axis] - 1
        before, weight = xp.divmod((2 * xp.arange(shape[axis]) + 1 - factor).clip(0, last * parts), parts)
        weight = xp.expand_dims(weight.astype(np.int32), 1 - axis)
        total = total.take(before, axis) * (parts - weight) + total.take((before + 1).clip(0, last), axis) * weight
    return ((total + parts * parts // 2) // (parts * parts)).astype(np.uint8)


def ratio(image: Array, reference: Array) -> Array:
    """255 * image / reference, at most 255. The reference is never 0."""
    if not on_gpu(image):
        return cv2.divide(image, reference, scale=255)
    return namespace(image).rint(image * np.float32(255) / reference).clip(0, 255).astype(np.uint8)


def look_up(image: Array, table: np.ndarray) -> Array:
    """Map each grey value through a table of 256 numbers, which are rounded and clipped to bytes."""
    table = np.rint(table).clip(0, 255).astype(np.uint8)
    return namespace(image).asarray(table)[image] if on_gpu(image) else cv2.LUT(image, table)


def histogram(image: Array) -> np.ndarray:
    """The count of each of the 256 values, on the host."""
    if on_gpu(image):
        return namespace(image).bincount(image.ravel(), minlength=256).get()
    return np.bincount(image.ravel(), minlength=256)


def flip(mask: Array, row_step: int, column_step: int) -> Array:
    """`mask[::row_step, ::column_step]`. NumPy is slow to copy bytes backwards."""
    if on_gpu(mask) or column_step > 0:
        return mask[::row_step, ::column_step]
    return cv2.flip(mask.view(np.uint8), row_step).view(mask.dtype)


def transpose(mask: Array) -> Array:
    return mask.T if on_gpu(mask) else cv2.transpose(mask.view(np.uint8)).view(mask.dtype)
