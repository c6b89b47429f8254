"""Finds which way up a page's writing lies. The zones network often leaves a fragment of a few lines as it is.

A quarter turn only reorders the bins of what a page stored, so no image is needed to try one.
"""

from collections.abc import Callable

import numpy as np

from gpustroke.hands.embedding import Embedding
from gpustroke.hands.histograms import DIRECTIONS, WIDTHS
from gpustroke.hands.patches import CELLS, PATCH_DIRECTIONS
from gpustroke.hands.stored import pack, unpack
from gpustroke.records import Columns

# Upright writing scores 2, upside down 0 and sideways -1.
_SURE_LEAD, _LIKENESS_A_SCORE = 1.2, 0.15


def line_turns(row: Columns) -> int:
    """Quarter turns from level. A row of the first method has no angle, and took its page to be upright."""
    return round(np.nan_to_num(row["line_angle"][0]) / 90) if "line_angle" in row else 0


def best_turn(row: Columns, embedding: Embedding, closest: Callable[[list[Columns]], np.ndarray]) -> int:
    """The quarters clockwise that stand the writing upright.

    `closest` gives each row's best likeness to other pages. That decides in a script that the embedding does not know.
    """
    scores = directions(row) @ embedding.upright
    if scores[0] - scores[1:].max() > _SURE_LEAD:
        return 0
    return int(np.argmax(_LIKENESS_A_SCORE * scores + closest([turned_row(row, quarters) for quarters in range(4)])))


def directions(row: Columns) -> np.ndarray:
    """(4, bins): the roots of the page's histograms of directions, after each number of quarter turns."""
    hinges, quill = (unpack(row, name).sum(axis=0) for name in ("hinges", "quill"))
    hinges, quill = (np.sqrt(counts / max(counts.sum(), 1e-6)) for counts in (hinges, quill))
    return np.stack([np.append(_turned_hinges(hinges, turn), _turned_quill(quill, turn)) for turn in range(4)])


def turned_row(row: Columns, quarters: int) -> Columns:
    """With the histograms and patches that the writing would have after so many quarter turns clockwise."""
    if not quarters:
        return row
    patches = unpack(row, "patches").reshape(-1, CELLS, CELLS, PATCH_DIRECTIONS)
    arrays = {
        "hinges": _turned_hinges(unpack(row, "hinges"), quarters),
        "quill": _turned_quill(unpack(row, "quill"), quarters),
        "patches": np.roll(np.rot90(patches, -quarters, (1, 2)), quarters * PATCH_DIRECTIONS // 4, 3),
    }
    return row | {name: column for name, column in pack(arrays).items() if name in arrays}


def _turned_hinges(counts: np.ndarray, quarters: int) -> np.ndarray:
    return np.roll(counts.reshape(-1, DIRECTIONS, DIRECTIONS), quarters * DIRECTIONS // 4, (1, 2))


def _turned_quill(counts: np.ndarray, quarters: int) -> np.ndarray:
    """A stroke has no front, so its directions span half a circle."""
    return np.roll(counts.reshape(-1, DIRECTIONS, WIDTHS), quarters * DIRECTIONS // 2, 1)
