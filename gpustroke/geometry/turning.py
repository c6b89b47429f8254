"""Turns what was found on a page, so that it can be measured along the page's own lines."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.arrays import beside, to_host
from gpustroke.imaging.components import Components
from gpustroke.records import CORNERS, Columns, Curves


@dataclass(frozen=True)
class Turn:
    """Takes a place x + iy of the image to `rotation * place + shift`."""

    rotation: complex
    shift: complex

    @classmethod
    def levelling(cls, degrees: float, shape: tuple[int, ...]) -> "Turn":
        """Makes level what runs at this angle, anticlockwise, in an image of this shape. No place becomes negative."""
        rotation = complex(np.exp(1j * np.radians(degrees)).round(12))  # exact for a quarter
        corners = rotation * np.add.outer([0, shape[1] - 1], [0, 1j * (shape[0] - 1)])
        return cls(rotation, -complex(corners.real.min(), corners.imag.min()))

    @property
    def inverse(self) -> "Turn":
        return Turn(1 / self.rotation, -self.shift / self.rotation)

    def points(self, points: np.ndarray) -> np.ndarray:
        """Of (n, 2) points x, y. Further columns, such as a width, stay as they are."""
        places = np.ascontiguousarray(points[:, :2], np.float32).view(np.complex64)
        turned = points.astype(np.float32)
        turned[:, :2] = (places * self.rotation + self.shift).view(np.float32)
        return turned

    def boxes(self, boxes: np.ndarray) -> np.ndarray:
        """The boxes x0, y0, x1, y1 that hold these (n, 4) once they are turned."""
        corners = self.points(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)).reshape(-1, 4, 2)
        return np.hstack([corners.min(axis=1), corners.max(axis=1)])

    def columns(self, columns: Columns) -> Columns:
        """A table with its curves, points and boxes turned."""
        if self.rotation == 1 and not self.shift:
            return columns
        turned = {name: c.with_points(self.points(c.points)) for name, c in columns.items() if isinstance(c, Curves)}
        for names, turn in ((["x", "y"], self.points), (CORNERS, self.boxes)):
            if names[0] in columns:
                turned |= dict(zip(names, turn(np.column_stack([columns[name] for name in names])).T, strict=True))
        return columns | turned


def upright_components(found: Components, mask: np.ndarray, quarter_turns: int) -> Components:
    """Those of `np.rot90(mask, -quarter_turns)`, under the numbers that they have in `found`."""
    if not quarter_turns:
        return found
    turned = Components.of(np.rot90(beside(found.runs, mask), -quarter_turns).copy())
    seeds = to_host(turned.runs)[np.unique(to_host(turned.labels), return_index=True)[1]][:, [1, 0]]
    back = Turn.levelling(90 * quarter_turns, mask.shape).inverse
    numbers = found.label_at(beside(found.runs, np.rint(back.points(seeds))))
    return Components(turned.runs, numbers[turned.labels], found.count, turned.shape)
