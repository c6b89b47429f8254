"""Draws docs/images/letters.png: python -m docs.draw_letters

The tests check the same examples. A shape is a list of pen paths, with y = 0 on the headline and 1 on the baseline.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

import gpustroke
from gpustroke.strokes.letters import describe_letters

BAND, PEN = 60, 7  # px
WIDE, TIGHT = 0.45, 0.24  # bands between the pen paths of two letters


def arc(x, y, width, height, start, stop):
    angles = np.radians(np.linspace(start, stop, 48))
    return np.stack([x + width * np.cos(angles), y + height * np.sin(angles)], axis=1)


def stem(top=0.0, bottom=1.0, x=0.0):
    return [(x, top), (x, bottom)]


def bar(y, left=0.0, right=0.7):
    return [(left, y), (right, y)]


RING = [arc(0.35, 0.5, 0.35, 0.5, 0, 360)]
CUP = [np.vstack([[(0, 0)], arc(0.35, 0.65, 0.35, 0.35, 180, 0), [(0.7, 0)]])]
CROSS = [stem(x=0.45), bar(0.5, right=0.9)]
H = [stem(), stem(x=0.7), bar(0.5)]
T = [bar(0, right=0.9), stem(x=0.45)]
E = [stem(), bar(0), bar(0.5), bar(1)]
C = [arc(0.5, 0.5, 0.5, 0.5, 80, 280)]
REVERSED_C = [arc(0.1, 0.5, 0.5, 0.5, -100, 100)]
B = [stem(-0.7), arc(0, 0.5, 0.7, 0.42, -90, 90)]
P = [stem(0, 1.7), arc(0, 0.5, 0.7, 0.42, -90, 90)]
SLASH, BACKSLASH = [[(0.53, 0), (0, 1)]], [[(0, 0), (0.53, 1)]]
FILLER = [RING, H, CUP, E, RING, CUP, H, RING]


@dataclass(frozen=True)
class Example:
    """`shape` has `value` for the feature, and `other` has `other_value`."""

    feature: str
    shape: list
    value: int
    other: list
    other_value: int = 0
    space: float = WIDE
    other_space: float = WIDE


EXAMPLES = [
    Example("strokes", T, 3, H, 5),
    Example("knots", H, 2, CUP),
    Example("discontinuous", [stem(), stem(-0.33, -0.28)], 1, [stem()]),
    Example("disjunctive", RING, 1, H, other_space=TIGHT),
    Example("close_ranked", H, 1, H, space=TIGHT),
    Example("ligature", [stem(), stem(x=0.7), bar(0.5, right=2.2), stem(x=1.5), stem(x=2.2)], 1, H),
    Example("straight", CROSS, 4, C),
    Example("bent", CUP, 1, CROSS),
    Example("short", [arc(0.2, 0.5, 0.2, 0.22, 0, 360)], 1, RING),
    Example("long", [stem(-0.5, 1.5)], 1, [stem()]),
    Example("descendent", P, 1, B),
    Example("high", B, 1, P),
    Example("low", [arc(0.25, 0.75, 0.25, 0.25, 0, 360)], 1, RING),
    Example("vertical", H, 4, SLASH),
    Example("horizontal", T, 2, SLASH),
    Example("acute_angled", [[(0, 0), (1, 0.5), (0, 1)]], 1, CROSS),
    Example("convex", REVERSED_C, 1, C),
    Example("concave", C, 1, REVERSED_C),
    Example("reservoirs", CUP, 1, RING),
    Example("holes", [*RING, bar(0.5)], 2, CUP),
    Example("horizontal_symmetry", E, 1, CUP),
    Example("vertical_symmetry", CUP, 1, E),
    Example("parallel", H, 4, CROSS),
    Example("up_concentrated", T, 1, H),
    Example("down_concentrated", [bar(1, right=0.9), stem(x=0.45)], 1, T),
    Example("centered", CROSS, 1, T),
    Example("left_leaning", BACKSLASH, 1, [stem()]),
    Example("right_leaning", SLASH, 1, BACKSLASH),
]


def write_line(shape, space=WIDE, scale=1.0, skew=0.0):
    """The ink of a line of letters with the shape in its middle, turned by `skew` degrees, and the shape's box."""
    ink = np.zeros((round(8 * BAND * scale), round(24 * BAND * scale)), np.uint8)
    turn, pen = np.exp(1j * np.radians(skew)), round(PEN * scale)
    left = -10.0
    for place, letter in enumerate([*FILLER[::-1], shape, *FILLER[1:]]):
        left += space if place - len(FILLER) in (0, 1) else WIDE
        paths = [np.asarray(path) @ [1, 1j] for path in letter]
        placed = [((path + left) * turn + 12 + 3.5j) * BAND * scale for path in paths]
        points = [np.stack([path.real, path.imag], axis=1) for path in placed]
        cv2.polylines(ink, [np.rint(16 * path).astype(np.int32) for path in points], False, 1, pen, shift=4)
        left += max(path.real.max() for path in paths)
        if place == len(FILLER):
            box = np.concatenate([np.vstack(points).min(axis=0) - pen, np.vstack(points).max(axis=0) + pen])
    return ink.astype(bool), box


def main():
    figure = Figure(figsize=(10.5, 6.6), layout="constrained")
    for number, (axes, example) in enumerate(zip(figure.subplots(4, 7).flat, EXAMPLES, strict=True), 1):
        ink, box = write_line(example.shape, example.space)
        x0, _, x1, _ = np.rint(box + np.array([2, 0, 0, 0])).astype(int)
        picture = np.where(ink, 200, 255)
        picture[:, x0:x1][ink[:, x0:x1]] = 0
        if example.feature == "ligature":
            box[2] = box[0] + 1.2 * BAND
        page = gpustroke.analyze(ink, device="cpu")
        value = describe_letters(page.tables, page.ink, box, [""])[example.feature][0]
        axes.imshow(picture, cmap="gray", vmin=0, vmax=255)
        axes.hlines([3.5 * BAND - PEN / 2, 4.5 * BAND + PEN / 2], 0, ink.shape[1], "tab:blue", linewidth=0.5)
        axes.set(xlim=(x0 + x1) / 2 + np.array([-1.4, 1.4]) * BAND, ylim=(5.4 * BAND, 2.6 * BAND), xticks=[], yticks=[])
        axes.set_title(f"{number}. {example.feature}: {value:.0f}", fontsize=7)
    path = Path(__file__).parent / "images" / "letters.png"
    figure.savefig(path, dpi=100)
    cv2.imwrite(str(path), cv2.imread(str(path)) | 15, [cv2.IMWRITE_PNG_COMPRESSION, 9])


if __name__ == "__main__":
    main()
