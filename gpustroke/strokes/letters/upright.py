"""A page's ink as it is read: turned upright, and with its text lines."""

from dataclasses import dataclass

import numpy as np

from gpustroke.geometry.turning import Turn, upright_components
from gpustroke.imaging.components import Components
from gpustroke.records import CORNERS, Columns, Tables
from gpustroke.strokes.letters.boxed import boxed_glyphs
from gpustroke.strokes.letters.features import glyph_features
from gpustroke.strokes.letters.glyphs import Glyphs, formation_glyphs
from gpustroke.strokes.letters.text_lines import TextLines, find_text_lines


@dataclass(frozen=True)
class UprightPage:
    """`turn` leads from the image to the `glyphs` and `lines`, by whole quarters. The lines may still be skewed."""

    turn: Turn
    glyphs: Glyphs
    lines: TextLines

    @classmethod
    def of(
        cls, tables: Tables, ink: np.ndarray, formations: Components | None = None, quarter_turns: int = 0
    ) -> "UprightPage":
        """Passing `formations`, the components of the ink, saves finding them again."""
        turn = Turn.levelling(90 * quarter_turns, ink.shape)
        turned = {name: turn.columns(tables[name]) for name in ("formations", "strokes")}
        glyphs = formation_glyphs(turned, upright_components(formations or Components.of(ink), ink, quarter_turns))
        return cls(turn, glyphs, find_text_lines(glyphs))

    def describe_formations(self) -> Columns:
        """One row for each formation, without the `strokes`, `knots` and `holes` that its table has already."""
        return glyph_features(self.glyphs, self.lines)

    def describe_letters(self, boxes: np.ndarray, labels: np.ndarray) -> Columns:
        boxes = np.asarray(boxes, float).reshape(-1, 4)
        letters, counts = boxed_glyphs(self.glyphs.on_host(), self.turn.boxes(boxes).astype(float))
        return {
            "letter": np.arange(len(boxes)),
            "label": np.asarray(labels, str),
            **dict(zip(CORNERS, boxes.T, strict=True)),
            **counts,
            **glyph_features(letters, self.lines),
        }
