"""How letters are looked at: as tones of ink on white, and by the directions of their edges."""

import cv2
import numpy as np

from gpustroke.backend.jit import jit_views

DIRECTIONS = 8
_PAPER_REACH = 1.1  # letter heights: wider than any stroke
_FULL_INK = 0.9  # the quantile of the ink's tones that counts as black


def resized(image: np.ndarray, scale: float) -> np.ndarray:
    """Halving first is several times quicker than one reduction by area, and nearly as smooth."""
    while scale <= 0.5 and min(image.shape) > 1:
        even = image[: len(image) // 2 * 2, : image.shape[1] // 2 * 2]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        scale *= 2
    if scale == 1 or min(image.shape) * scale < 1:
        return image
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC if scale > 1 else cv2.INTER_LINEAR)


def darkness_of(grey: np.ndarray, letter_height: float) -> np.ndarray:
    """8-bit: by what share each pixel is darker than the paper around it."""
    side = 2 * round(_PAPER_REACH * letter_height / 2) + 1
    paper = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)), (side, side))
    return cv2.bitwise_not(cv2.divide(grey, paper, scale=255))


def stretched(darkness: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """With the paper of this sample of writing at 0, and its ink at 255."""
    sample = np.ascontiguousarray(sample).reshape(1, -1)
    if not sample.size:
        return np.zeros_like(darkness)
    threshold = int(cv2.threshold(sample, 0, 1, cv2.THRESH_OTSU)[0])
    below = cv2.calcHist([sample], [0], None, [256], [0, 256]).ravel().cumsum()
    paper = np.searchsorted(below, 0.6 * below[threshold])
    ink = np.searchsorted(below, below[threshold] + _FULL_INK * (below[-1] - below[threshold]))
    table = (np.arange(256) - paper) * (255 / max(ink - paper, 16))
    return cv2.LUT(darkness, table.clip(0, 255).astype(np.uint8))


def edge_cells(tones: np.ndarray, cell_rows: np.ndarray, cell_width: int) -> np.ndarray:
    """(rows, columns, `DIRECTIONS`): the strength of the edges that face each way, summed over cells.

    `cell_rows` gives each row of pixels its place among the rows of cells. Between two, it counts for both.
    """
    across, down = cv2.spatialGradient(tones)
    cells = np.zeros((int(cell_rows.max()) + 2, tones.shape[1] // cell_width, DIRECTIONS), np.float32)
    _sum_edges(across, down, cell_rows.astype(np.float32), cell_width, cells)
    return cells[: int(np.ceil(cell_rows.max())) + 1]


@jit_views
def _sum_edges(across: np.ndarray, down: np.ndarray, cell_rows: np.ndarray, cell_width: int, cells: np.ndarray) -> None:
    """A gradient is split, as a vector, between the axis and the diagonal on its two sides."""
    for y in range(len(across)):
        row = int(cell_rows[y])
        lower = (cell_rows[y] - np.float32(row)) / np.float32(1024)
        upper = np.float32(1 / 1024) - lower
        for column in range(cells.shape[1]):
            for x in range(column * cell_width, (column + 1) * cell_width):
                dx, dy = across[y, x], down[y, x]
                wide, tall = abs(dx), abs(dy)
                if wide + tall < 48:
                    continue
                axis = (0 if dx > 0 else 4) if wide > tall else (2 if dy > 0 else 6)
                diagonal = (1 if dx > 0 else 3) if dy > 0 else (7 if dx > 0 else 5)
                straight = np.float32(abs(wide - tall))
                slanted = np.float32(min(wide, tall)) * np.float32(1.4142)
                cells[row, column, axis] += upper * straight
                cells[row, column, diagonal] += upper * slanted
                cells[row + 1, column, axis] += lower * straight
                cells[row + 1, column, diagonal] += lower * slanted
