"""What the stored tables hold. Arrays go in as 8-byte words."""

import numpy as np

from gpustroke.backend.arrays import as_words
from gpustroke.records import Columns, Curves

PARTS = 4
PATCH_LENGTH = 72
HISTOGRAMS = ("hinges", "quill", "ending_shapes")
HARALICK = (
    *("angular_second_moment", "contrast", "correlation", "variance", "inverse_difference_moment"),
    *("sum_average", "sum_variance", "sum_entropy", "entropy", "difference_variance", "difference_entropy"),
    *("information_correlation_1", "information_correlation_2", "maximal_correlation"),
)
# The type and the shape of each. A page with too little writing has them empty.
_LAYOUTS: dict[str, tuple[type, tuple[int, ...]]] = {
    **dict.fromkeys(HISTOGRAMS, (np.float32, (PARTS, -1))),
    "patches": (np.uint8, (PARTS, -1, PATCH_LENGTH)),
    "examples": (np.float32, (-1, 2)),
}


def pack(arrays: dict[str, np.ndarray]) -> Columns:
    words = {name: as_words(np.asarray(arrays.get(name, ()), kind), np.int64) for name, (kind, _) in _LAYOUTS.items()}
    return {name: Curves.from_counts(values, np.array([len(values)])) for name, values in words.items()}


def unpack(row: Columns, name: str) -> np.ndarray:
    kind, shape = _LAYOUTS[name]
    return row[name].points.view(kind).reshape(shape)
