"""Filters for 8-bit images: OpenCV on the CPU, cuCIM or CuPy on a GPU.

Both round alike, so a page has the same ink on either device. Borders are replicated.
"""

from importlib.util import find_spec

import cv2
import numpy as np

from gpustroke.backend.arrays import Array, all_beside, beside, namespace, on_gpu, to_host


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


def resize(image: Array, shape: tuple[int, ...]) -> Array:
    """By linear interpolation, with OpenCV's weights of 11 bits."""
    if image.shape == shape:
        return image
    if not on_gpu(image):
        return cv2.resize(image, shape[::-1])
    (above, below, upper, lower), (left, right, first, second) = (
        all_beside(image, *_linear_taps(*sides)) for sides in zip(image.shape, shape, strict=True)
    )
    rows = (image.take(left, axis=1) * first + image.take(right, axis=1) * second) >> 4
    total = (rows.take(above, axis=0) * upper[:, None] >> 16) + (rows.take(below, axis=0) * lower[:, None] >> 16)
    return ((total + 2) >> 2).astype(np.uint8)


def _linear_taps(old: int, new: int) -> list[np.ndarray]:
    """For each new pixel, the old ones on either side, and their weights."""
    before, share = np.divmod(((np.arange(new) + 0.5) * (old / new) - 0.5).astype(np.float32), 1)
    pixels = [(before + step).clip(0, old - 1).astype(np.int64) for step in (0, 1)]
    return pixels + [np.rint(2048 * weight).astype(np.int32) for weight in (1 - share, share)]


def pad_mirrored(image: Array, below: int, right: int) -> Array:
    if on_gpu(image):
        return np.pad(image, ((0, below), (0, right)), mode="symmetric")
    return cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_REFLECT | cv2.BORDER_ISOLATED)


def shifted(image: Array, shifts: Array, scale: float) -> Array:
    """image + scale * shifts, rounded up to bytes. `shifts` is float32."""
    if on_gpu(image):
        return np.rint(shifts * np.float32(scale) + (image + np.float32(0.5))).clip(0, 255).astype(np.uint8)
    return cv2.addWeighted(shifts, scale, image, 1, 0.5, dtype=cv2.CV_8U)


def line_sums(image: Array, axis: int) -> np.ndarray:
    """On the host."""
    if on_gpu(image):
        return image.sum(axis=axis).get()
    return cv2.reduce(image, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()


def ratio(image: Array, reference: Array) -> Array:
    """255 * image / reference, at most 255. The reference is never 0."""
    if not on_gpu(image):
        return cv2.divide(image, reference, scale=255)
    return namespace(image).rint(image * np.float32(255) / reference).clip(0, 255).astype(np.uint8)


def look_up(image: Array, table: np.ndarray) -> Array:
    """Map each grey value through a table of 256 numbers, which are rounded and clipped to bytes."""
    return translate(image, np.rint(table).clip(0, 255).astype(np.uint8))


def translate(image: Array, table: np.ndarray) -> Array:
    """The same with the table's own dtype."""
    return beside(image, table).take(image) if on_gpu(image) else cv2.LUT(image, table)


def histogram(image: Array) -> np.ndarray:
    """The count of each of the 256 values, on the host."""
    return to_host(np.bincount(image.ravel(), minlength=256))
