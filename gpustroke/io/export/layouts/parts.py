"""A page's layout as both PAGE and ALTO can hold it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np


@dataclass
class Part:
    """A region, whose `parts` are lines; a line, whose parts are words; a word, whose parts are glyphs; or a glyph.

    `name` is its id, and `kind` its type, such as `MainZone:column`. `outline` and `baseline` are (n, 2) x, y in the
    file's units. `description` says in words what `measures` has in numbers. One that was read has its `element`.
    """

    name: str = ""
    kind: str = ""
    outline: np.ndarray | None = None
    baseline: np.ndarray | None = None
    text: str = ""
    confidence: float | None = None
    parts: list["Part"] = field(default_factory=list)
    is_text: bool = True
    measures: dict[str, Any] = field(default_factory=dict)
    description: str = ""
    element: Any = None

    @property
    def box(self) -> np.ndarray:
        """x0, y0, x1, y1, which are all 0 for a part that has no place."""
        points = self.baseline if self.outline is None else self.outline
        return np.zeros(4) if points is None else np.concatenate([points.min(axis=0), points.max(axis=0)])

    def scaled(self, scale: np.ndarray) -> "Part":
        outline, baseline = (None if points is None else points * scale for points in (self.outline, self.baseline))
        return replace(self, outline=outline, baseline=baseline, parts=[part.scaled(scale) for part in self.parts])


def rectangle(box: np.ndarray) -> np.ndarray:
    """The (4, 2) corners of x0, y0, x1, y1."""
    return box[[[0, 1], [2, 1], [2, 3], [0, 3]]]
