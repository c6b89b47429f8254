"""Why two pages are, or are not, taken for one hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import expit

from gpustroke.collection.hands.index import Query, open_index
from gpustroke.errors import UsageError
from gpustroke.hands.stored import unpack
from gpustroke.hands.traits import EXAMPLE_SHAPE, TRAITS, Trait
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.records import Columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gpustroke.page import Page

MOST_TEXTURES = 8
_HINT = 0.6  # tolerances


@dataclass(frozen=True)
class Evidence:
    """`table` has a row for each trait, the clearest difference first. `crops` has two grey crops a trait."""

    pages: tuple[str, str]
    same_hand: float
    table: pd.DataFrame
    crops: dict[str, list[np.ndarray | None]]

    def __str__(self) -> str:
        lines = [f"A: {self.pages[0]}", f"B: {self.pages[1]}", f"Chance of one hand: {self.same_hand:.0%}"]
        return "\n".join(lines + [f"  {row.trait}: {row.words}" for row in self.table.itertuples()])

    def figure(self) -> "Figure":
        from gpustroke.pictures.hands import evidence_figure

        return evidence_figure(self.pages, self.same_hand, self.table, self.crops)


def compare(store: StoreLike, first: Query, second: Query, *, device: str = "auto") -> Evidence:
    """Compare the hands of two pages, trait by trait.

    Parameters
    ----------
    store : Store, path or URL
    first, second : str, path or array
        A page of the store, an image file, or an (H, W) or (H, W, 3) image.
    device : {"auto", "cpu", "cuda"}

    Returns
    -------
    Evidence
        With `same_hand` (0 to 1), `table`, `crops` and `figure()`.
    """
    index, pages, profiles = open_index(store, device), [], []
    for found in map(index.find, (first, second)):
        if isinstance(found, int):
            pages.append(index.store.page(str(index.pages[found])))
            profiles.append(index.atlas.profiles[found])
        else:
            pages.append(found)
            profiles.append(index.atlas.place(found.tables["hands"]))
    rows = [page.tables["hands"] for page in pages]
    table = pd.DataFrame([_difference(trait, *(float(row[trait.column][0]) for row in rows)) for trait in TRAITS])
    crops = dict(zip(table["trait"], map(list, zip(*map(_crops, pages), strict=True)), strict=True))
    table = table.sort_values("strength", ascending=False, ignore_index=True)
    same_hand = expit(index.atlas.judge.odds(*profiles) - index.atlas.judge.search_cost)
    return Evidence((pages[0].name, pages[1].name), float(same_hand), table, crops)


def _difference(trait: Trait, first: float, second: float) -> dict[str, object]:
    """`strength` is the difference in tolerances."""
    change = trait.change(first, second)
    strength, values = abs(change) / trait.tolerance, f"A {trait.show(first)}, B {trait.show(second)}"
    finding = f"B {trait.finding(first, second)}"
    verdict = finding if strength > 1 else f"perhaps: {finding}" if strength > _HINT else "alike"
    return {
        "trait": trait.name,
        "first": first,
        "second": second,
        "unit": trait.unit,
        "strength": strength,
        "differs": strength > 1,
        "words": f"{'not comparable' if np.isnan(change) else verdict} ({values})",
    }


def example_boxes(row: Columns) -> dict[str, tuple[int, int, int, int]]:
    """Find where each measured trait of a hand shows as usual.

    Parameters
    ----------
    row : dict of arrays
        A page's `tables["hands"]`.

    Returns
    -------
    dict
        x0, y0, x1, y1 in px, by trait.
    """
    half = np.roll(EXAMPLE_SHAPE, line_turns(row)) * row["script_size_px"][0] / 2
    return {
        trait.name: tuple(np.rint([*(centre - half), *(centre + half)]).astype(int).tolist())
        for trait, centre in zip(TRAITS, unpack(row, "examples"), strict=False)
        if np.isfinite(centre).all()
    }


def line_turns(row: Columns) -> int:
    """Quarter turns from level. A row of the first method has no angle, and took its page to be upright."""
    return round(np.nan_to_num(row["line_angle"][0]) / 90) if "line_angle" in row else 0


def _crops(page: "Page") -> list[np.ndarray | None]:
    grey, boxes = page.grey, example_boxes(page.tables["hands"])

    def crop(x0: int, y0: int, x1: int, y1: int) -> np.ndarray:
        left, top = (
            max(0, min(a, side - (b - a))) for a, b, side in zip((x0, y0), (x1, y1), grey.shape[::-1], strict=True)
        )
        return np.rot90(grey[top : top + y1 - y0, left : left + x1 - x0], -line_turns(page.tables["hands"])).copy()

    return [crop(*boxes[trait.name]) if trait.name in boxes else None for trait in TRAITS]


def texture_plot(store: StoreLike, pages: str | Sequence[str]) -> "Figure":
    """Draw the co-occurrence matrices of some pages, and their Zipf curves together.

    Parameters
    ----------
    store : Store, path or URL
        Analyzed with `hands.method = "zipf"`.
    pages : str or list of str
        At most eight.

    Returns
    -------
    Figure
    """
    from gpustroke.pictures.hands import texture_figure

    opened, pages = open_store(store), [pages] if isinstance(pages, str) else pages
    if opened.settings.get("hands.method") != "zipf":
        raise UsageError("These plots need a store analyzed with `analyses='hands'` and `config='thesis'`.")
    if not 1 <= len(pages) <= MOST_TEXTURES:
        raise UsageError(f"Name from 1 to {MOST_TEXTURES} pages, not {len(pages)}.")
    return texture_figure({page: opened.columns(page, "textures") for page in pages})
