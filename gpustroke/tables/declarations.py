"""What can be said of a table and of an analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from gpustroke.records import CORNERS

# Its name, its unit and its meaning.
Column: TypeAlias = tuple[str, str, str]
Colour: TypeAlias = tuple[int, int, int]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, GREEN, ORANGE, PURPLE, VERMILION = (0, 114, 178), (0, 158, 115), (230, 159, 0), (204, 121, 167), (213, 94, 0)
RED, GREY, BLACK = (213, 60, 0), (110, 110, 110), (0, 0, 0)

PAGE = ("page", "", "The page's name in the store")
BOX = (
    ("x0", "px", "The box's first column of pixels"),
    ("y0", "px", "Its first row"),
    ("x1", "px", "Its last column"),
    ("y1", "px", "Its last row"),
)


@dataclass(frozen=True)
class Table:
    """`name` is a plural in -s. Rows with a `geometry` are numbered in a column that has the singular for its name."""

    name: str
    about: str
    columns: tuple[Column, ...]
    # A row lies in its box x0, y0, x1, y1, at its point x, y, or along its curve.
    geometry: Literal["box", "point", "curve"] | None = None
    curve: str | None = None  # the nested column of curves, which a box or a point may have too
    is_closed: bool = False
    grid: float | None = None  # px, a power of 2: places and curves are rounded to it, and measures to four digits
    tolerance: float = 0  # px by which its curves may stray, so that they need fewer points
    has_exact_ends: bool = False  # the first and the last point of a curve are not rounded
    colour: Colour = BLACK
    kinds: Mapping[str, Colour] = field(default_factory=dict)  # colours by the value of `kind_column`
    kind_column: str = "kind"
    summary: tuple[str, ...] = ()  # the columns that describe a row in svg, iiif, page-xml and alto
    exports: tuple[str, ...] = ("overlay", "svg", "iiif", "page-xml")  # that show it by default; alto as page-xml
    segmonto: str | Mapping[str, str] = ""  # the type of its rows if they are zones in PAGE and ALTO, or that by kind
    axes: tuple[str, str] | None = None  # those that its plot starts with
    periods: Mapping[str, float] = field(default_factory=dict)  # of the columns that are angles round a circle
    question: str | None = None  # what the labels of its rows name
    is_rejectable: bool = False  # and then its kinds can be corrected too
    measure: str | None = None  # `module:function` that measures boxes which users draw in, if they can
    parent: str | None = None  # the table whose rows these are parts of, and are shown and rejected with
    made_of: str | None = None  # a table whose rows name these by number, and are rejected and restored with them
    is_dense: bool = False  # thousands to a page, and so drawn finely and plotted from fewer pages
    is_find: bool = False  # looked for in its own right, and so counted, numbered and shown at once

    @property
    def noun(self) -> str:
        return self.name[:-1]

    @property
    def number(self) -> str:
        """The column that numbers the rows of a page: `stroke`, for `strokes` as for `mark_strokes`."""
        return self.noun.rpartition("_")[2] if self.parent else self.noun

    @property
    def place(self) -> list[str]:
        """The columns that say where a row lies."""
        return {"box": CORNERS, "point": ["x", "y"]}.get(self.geometry or "", [])

    @property
    def drawn_columns(self) -> list[str]:
        numbers = [self.number] if self.geometry or self.parent else []
        kinds = [self.kind_column] if self.kinds else []
        curves = [self.curve] if self.curve else []
        return [*numbers, *self.place, *kinds, *curves]

    @property
    def rejection(self) -> str:
        """The question under which rejections are saved: their own, so that no label brings a wrong find back."""
        return f"rejected {self.name}"

    @property
    def correction(self) -> str:
        """The question under which the true kinds are saved."""
        return f"kind of {self.name}"

    @property
    def drawing(self) -> str:
        """The question under which the boxes that users drew in are saved."""
        return f"drawn {self.name}"

    @property
    def edits(self) -> list[str]:
        """The questions by which users can correct it."""
        asked = {self.rejection: True, self.correction: self.kinds, self.drawing: self.measure}
        return [question for question, applies in asked.items() if applies and self.is_rejectable]


@dataclass(frozen=True)
class Analysis:
    """`run` names, as `module:function`, what makes the tables from a `PageWork`: each whole, for a blank page too."""

    run: str
    tables: tuple[Table, ...]
    sections: tuple[str, ...] = ()  # the settings that its results depend on, beside those of the ink
    needs_colour: bool = False  # at full size
    needs_strokes: bool = False  # those of the whole page, which in a large image are traced in tiles
    compiles_with: tuple[str, ...] = ()  # the analyses that reach, on a bare cross, what it needs on a real page
    order: int = 100


def millimetre_column(name: str) -> tuple[str, str] | None:
    """The name and unit of the twin that follows each column in px of an analysis."""
    if not name.endswith("_px"):
        return None
    return (f"{name[:-2]}mm2", "mm²") if name.endswith("area_px") else (f"{name[:-2]}mm", "mm")
