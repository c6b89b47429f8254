"""The test sheets of the thesis's chapter 3: endings, hatches, and strokes with rough borders."""

from collections.abc import Iterator

import numpy as np

from gpustroke.synthetic.canvas import Sheet, coverage, scan
from gpustroke.synthetic.shapes import SHAPES, stroke_outline

HATCH_ANGLES = (10, 20, 30, 45, 60, 70, 80, 90)
# From axis to axis, in stroke widths.
HATCH_SPACINGS = {"narrow": 2, "wide": 3}
_CELL = 280


def ending_sheets(rng: np.random.Generator, count: int) -> Iterator[Sheet]:
    """`count` sheets of four strokes for each of the ten shapes."""
    for shape in SHAPES:
        for number in range(count):
            yield stroke_sheet(f"{shape}/{number}.png", rng, [shape] * 4)


def rough_sheets(rng: np.random.Generator, count: int) -> Iterator[Sheet]:
    for number in range(count):
        yield stroke_sheet(f"rough-border/{number}.png", rng, ["round"] * 4, roughness=0.09)


def stroke_sheet(name: str, rng: np.random.Generator, shapes: list[str], roughness: float = 0.0) -> Sheet:
    """One stroke for each of `shapes`, in a grid."""
    columns = int(np.ceil(np.sqrt(len(shapes))))
    outlines, endings, borders = [], [], []
    for number, shape in enumerate(shapes):
        row, column = divmod(number, columns)
        centre, width = _CELL * complex(column + 0.5, row + 0.5), rng.uniform(18, 32)
        angle, length, bend = rng.uniform(0, 2 * np.pi), rng.uniform(130, 175), rng.uniform(-0.7, 0.7)
        outline, middles = stroke_outline(centre, angle, length, width, rng, shape, bend, roughness)
        outlines.append(outline)
        endings += [{"shape": shape, "x": x, "y": y, "width": width} for x, y in middles]
        borders += [{"stroke": number, "x": x, "y": y} for x, y in outline]
    ink = coverage(outlines, (_CELL * -(-len(shapes) // columns), _CELL * columns))
    labels = [{"label": shapes[0]}] if len(set(shapes)) == 1 else []
    truth = {"labels": labels, "endings": endings, "outlines": borders}
    return Sheet(name, scan(ink, rng, contrast=rng.uniform(0.55, 0.8)), ink >= 0.5, truth)


def hatch_sheets(rng: np.random.Generator, count: int) -> Iterator[Sheet]:
    for number in range(count):
        for spacing in HATCH_SPACINGS:
            for angle in HATCH_ANGLES:
                yield hatch_sheet(f"{spacing}_{angle}/{number}.png", rng, angle, spacing)


def hatch_sheet(name: str, rng: np.random.Generator, angle: float, spacing: str) -> Sheet:
    """Simulate three strokes across three: 9 knots, 24 static strokes, 12 endings and 4 holes.

    Parameters
    ----------
    name : str
        The path of the sheet within its folder.
    rng : numpy.random.Generator
    angle : float
        At which the strokes cross, in degrees.
    spacing : {"narrow", "wide"}
        Two or three stroke widths from axis to axis.

    Returns
    -------
    Sheet
        Its truth has the table `knots`.
    """
    width, turn, opening = rng.uniform(11, 15), rng.uniform(0, np.pi), np.radians(angle)
    step = HATCH_SPACINGS[spacing] * width / np.sin(opening)
    length = 2 * (step + width / 2 / np.tan(opening / 2) + 3.5 * width)
    side = int(length + 2 * step + 6 * width)
    centre, headings = complex(side, side) / 2, np.exp(1j * np.array([turn, turn + opening]))
    outlines = [
        stroke_outline(centre + place * step * other, np.angle(heading), length, width, rng)[0]
        for heading, other in (headings, headings[::-1])
        for place in (-1, 0, 1)
    ]
    crossings = [centre + step * (i * headings[0] + j * headings[1]) for i in (-1, 0, 1) for j in (-1, 0, 1)]
    knots = [{"angle": angle, "x": place.real, "y": place.imag, "width": width} for place in crossings]
    ink = coverage(outlines, (side, side))
    return Sheet(name, scan(ink, rng), ink >= 0.5, {"knots": knots})
