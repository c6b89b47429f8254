"""A quarter turn of the writing only reorders the bins of what a page stored, so no image is needed to try one."""

import numpy as np

from gpustroke.hands.histograms import DIRECTIONS, WIDTHS
from gpustroke.hands.patches import CELLS, PATCH_DIRECTIONS
from gpustroke.hands.stored import PARTS, pack, unpack
from gpustroke.records import Columns


def turned_row(row: Columns, quarters: int) -> Columns:
    """The histograms and patches that the writing would have after so many quarter turns clockwise."""
    if not quarters:
        return row
    hinges = unpack(row, "hinges").reshape(PARTS, -1, DIRECTIONS, DIRECTIONS)
    quill = unpack(row, "quill").reshape(PARTS, DIRECTIONS, WIDTHS)
    patches = unpack(row, "patches").reshape(-1, CELLS, CELLS, PATCH_DIRECTIONS)
    arrays = {
        "hinges": np.roll(hinges, quarters * DIRECTIONS // 4, (2, 3)),
        "quill": np.roll(quill, quarters * DIRECTIONS // 2, 1),  # a stroke has no front, so these span half a circle
        "patches": np.roll(np.rot90(patches, -quarters, (1, 2)), quarters * PATCH_DIRECTIONS // 4, 3),
    }
    return row | {name: column for name, column in pack(arrays).items() if name in arrays}
