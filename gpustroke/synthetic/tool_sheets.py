"""Simulated reference sheets of the nine tools, in strokes and in letters, and drawings that mix them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.interpolate import make_interp_spline

from gpustroke.synthetic.canvas import Sheet, scan
from gpustroke.synthetic.deposit import draw_stroke
from gpustroke.synthetic.implements import IMPLEMENTS, Implement

# The points that each pen stroke passes through, as x + iy in a square of side 1 about the origin.
_LETTERS = {
    "c": [[0.35 - 0.35j, -0.5j, -0.38 - 0.1j, -0.2 + 0.43j, 0.38 + 0.35j]],
    "f": [[0.4 - 0.45j, 0.05 - 0.45j, -0.08 - 0.1j, -0.1 + 0.55j], [-0.5 + 0j, 0.4 + 0j]],
    "h": [[-0.3 - 0.55j, -0.3 + 0.5j], [-0.3 + 0.05j, 0.05 - 0.15j, 0.33 + 0.08j, 0.35 + 0.5j]],
    "s": [[0.35 - 0.42j, -0.1 - 0.48j, -0.25 - 0.2j, 0.25 + 0.15j, 0.1 + 0.48j, -0.38 + 0.4j]],
    "t": [[-0.1 - 0.55j, -0.12 + 0.2j, 0.05 + 0.48j, 0.4 + 0.4j], [-0.5 - 0.15j, 0.4 - 0.15j]],
    "v": [[-0.42 - 0.45j, 0.5j], [0.42 - 0.45j, 0.5j]],
    "x": [[-0.4 - 0.45j, 0.4 + 0.45j], [0.4 - 0.45j, -0.4 + 0.45j]],
    "y": [[-0.4 - 0.5j, 0.03 + 0.05j], [0.4 - 0.5j, 0.05 + 0.05j, -0.15 + 0.4j, -0.45 + 0.52j]],
}
DRAWING = "drawing.png"
_CELL, _DRAWING_ROWS = 330, 4


def tool_sheets(rng: np.random.Generator, count: int) -> Iterator[Sheet]:
    """Simulate reference sheets of the nine tools, and a drawing that mixes them.

    Parameters
    ----------
    rng : numpy.random.Generator
    count : int
        The number of specimens of each tool.

    Returns
    -------
    iterator of Sheet
        For each specimen a labelled sheet of strokes and one of letters, and lastly the sheet named `DRAWING`.
    """
    for name, implement in IMPLEMENTS.items():
        for number in range(count):
            tool, labels = implement.specimen(rng), {"labels": [{"label": name, "group": f"{name}-{number}"}]}
            yield Sheet(f"{name}/strokes-{number}.png", *tool_sheet([tool] * 6, rng), labels)
            yield Sheet(f"{name}/letters-{number}.png", *tool_sheet([tool] * 3, rng, letters=True), labels)
    yield mixed_drawing(DRAWING, list(IMPLEMENTS), rng)


def mixed_drawing(name: str, tools: Sequence[str], rng: np.random.Generator) -> Sheet:
    """A column of strokes by each tool. Its truth is the table `drawing`, a labels file with boxes."""
    specimens = [IMPLEMENTS[tool].specimen(rng) for tool in tools]
    boxes = [
        {"label": tool, "x0": column * _CELL, "y0": 0, "x1": (column + 1) * _CELL, "y1": _DRAWING_ROWS * _CELL}
        for column, tool in enumerate(tools)
    ]
    return Sheet(name, *tool_sheet(specimens * _DRAWING_ROWS, rng, columns=len(tools)), {"drawing": boxes})


def tool_sheet(
    tools: Sequence[Implement], rng: np.random.Generator, letters: bool = False, columns: int = 3
) -> tuple[np.ndarray, np.ndarray]:
    """The scan and the true mask of a grid with one stroke, or one letter, by each of `tools`."""
    shape = (_CELL * -(-len(tools) // columns), _CELL * columns)
    ink, mask = np.zeros(shape, np.float32), np.zeros(shape, bool)
    for number, tool in enumerate(tools):
        row, column = divmod(number, columns)
        paths, nib_angle = _letter(rng) if letters else _free_stroke(rng)
        for points in paths:
            curve = make_interp_spline(np.linspace(0, 1, len(points)), points, k=min(3, len(points) - 1))
            path = _CELL * (complex(column + 0.5, row + 0.5) + curve(np.linspace(0, 1, 100)))
            draw_stroke(ink, mask, path, tool, nib_angle, rng)
    image = scan(ink, rng, contrast=rng.uniform(0.85, 1), blur=rng.uniform(0.7, 1), noise=rng.uniform(1.5, 3))
    return image, mask


def _free_stroke(rng: np.random.Generator) -> tuple[list[np.ndarray], float]:
    """A gentle curve in any direction, with the nib held within 45 degrees of square to it."""
    angle, bends = rng.uniform(0, 2 * np.pi), rng.normal(0, 0.05) * np.array([0, 1, 1, 0]) + rng.normal(0, 0.015, 4)
    points = (np.linspace(-0.5, 0.5, 4) + 1j * bends) * rng.uniform(0.62, 0.8) * np.exp(1j * angle)
    return [points], angle + np.pi / 2 + rng.uniform(-0.8, 0.8)


def _letter(rng: np.random.Generator) -> tuple[list[np.ndarray], float]:
    """A scribe keeps the nib at one angle, which makes the thick and the thin strokes."""
    pose = rng.uniform(0.62, 0.7) * np.exp(1j * rng.normal(0, 0.08))
    paths = [np.array(points) * pose for points in _LETTERS[rng.choice(list(_LETTERS))]]
    return paths, np.radians(rng.normal(-30, 5))
