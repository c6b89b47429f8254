"""Simulated scribes, whose slant and pen are known."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import splev, splprep

from gpustroke.synthetic.canvas import Sheet

_FINE, _HALF_INKED = 3, 135
_HEIGHT = 24  # of a small letter


@dataclass(frozen=True)
class Scribe:
    """Angles are in degrees. The pen is an ellipse with the axes `nib`; `alphabet` seeds the curved letters."""

    alphabet: int = 0
    slant: float = 0
    pen_angle: float = 0
    nib: tuple[float, float] = (4, 4)

    def letters(self) -> list[np.ndarray]:
        random = np.random.default_rng(self.alphabet)
        stems = [np.linspace((0.3, 0), (0.3, height), 60) for height in (1.1, 1.8, 1.8)]
        bows = [splprep(random.uniform(0, 1, (2, 5)), s=0)[0] for _ in range(5)]
        return stems + [np.stack(splev(np.linspace(0, 1, 150), bow), axis=1).clip(-0.2, 1.2) for bow in bows]

    def write(self, seed: int, lines: int = 5, length: int = 18) -> np.ndarray:
        """A grey page."""
        random, letters = np.random.default_rng([self.alphabet, seed]), self.letters()
        paths = []
        for line, place in np.ndindex(lines, length):
            x, y = (letters[random.integers(len(letters))] * random.normal(1, 0.05, 2)).T
            paths.append([x + y * np.tan(np.radians(self.slant)) + 1.6 * place + 2, 2.6 * line + 3.5 - y])
        x, y = np.rint(np.hstack(paths) * _HEIGHT * _FINE).astype(int)
        canvas = np.zeros((np.array([2.6 * lines + 3, 1.6 * length + 4]) * _HEIGHT * _FINE).astype(int), np.uint8)
        pen = cv2.ellipse(
            np.zeros((41, 41), np.uint8), ((20, 20), [_FINE * side for side in self.nib], -self.pen_angle), 1, -1
        )
        down, right = np.nonzero(pen)
        canvas[y[:, None] + down - 20, x[:, None] + right - 20] = 190
        return 230 - cv2.resize(canvas, None, fx=1 / _FINE, fy=1 / _FINE, interpolation=cv2.INTER_AREA)


SCRIBES = {
    "anna": Scribe(1, slant=20),
    "bede": Scribe(2, pen_angle=40, nib=(7, 2.5)),
    "cuno": Scribe(3, slant=-10, nib=(3, 3)),
    "dodo": Scribe(4, slant=8, pen_angle=-30, nib=(6, 3)),
}


def scribe_sheets(rng: np.random.Generator, count: int) -> Iterator[Sheet]:
    """Simulate a codex that four scribes write in turn.

    Parameters
    ----------
    rng : numpy.random.Generator
    count : int
        The number of pages by each scribe.

    Returns
    -------
    iterator of Sheet
        The pages in their order, each labelled with its scribe.
    """
    for place, (name, scribe) in enumerate(SCRIBES.items()):
        for number in range(place * count, (place + 1) * count):
            page = scribe.write(int(rng.integers(1 << 31)))
            yield Sheet(f"codex/{number + 1}.png", page, page < _HALF_INKED, {"labels": [{"label": name}]})
