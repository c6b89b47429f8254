"""Works through a very large image strip by strip, so that only the result has the image's size."""

from collections.abc import Callable, Iterator

from gpustroke.backend.arrays import Array, namespace

STRIP_PIXELS = 1 << 25
_ALIGNMENT = 128  # the largest factor by which an image is reduced


def strips(shape: tuple[int, ...]) -> Iterator[tuple[int, int]]:
    """The first row of each strip, and the row past its last. An ordinary page is one strip."""
    height, width = shape
    rows = max(1, STRIP_PIXELS // width // _ALIGNMENT) * _ALIGNMENT
    return ((top, min(top + rows, height)) for top in range(0, height, rows))


def by_strips(step: Callable[[slice], Array], shape: tuple[int, ...], margin: int, factor: int = 1) -> Array:
    """Join what `step` makes of each strip's rows, to which `margin` rows are added on both sides.

    `step` may reduce its rows by `factor`, a power of two.
    """
    margin, result = -(-margin // _ALIGNMENT) * _ALIGNMENT, None
    for top, bottom in strips(shape):
        first = max(0, top - margin)
        part = step(slice(first, min(bottom + margin, shape[0])))
        if bottom - top == shape[0]:
            return part
        if result is None:
            result = namespace(part).empty((-(-shape[0] // factor), part.shape[1]), part.dtype)
        start, stop = top // factor, -(-bottom // factor)
        result[start:stop] = part[start - first // factor : stop - first // factor]
    return result
