"""Why two pages are, or are not, taken for one hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gpustroke.collection.hands.index import Query, open_index
from gpustroke.errors import UsageError
from gpustroke.hands.stored import unpack
from gpustroke.hands.traits import EXAMPLE_SHAPE, TRAITS, Trait
from gpustroke.hands.turns import line_turns
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.records import Columns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gpustroke.page import Page

MOST_TEXTURES = 8
_HINT = 0.6  # tolerances


@dataclass(frozen=True)
class Evidence:
    """`table` has a row for each trait, the clearest difference first. `crops` has two grey crops a trait.

    `printed` names those of the two pages that are print.
    """

    pages: tuple[str, str]
    same_hand: float
    table: pd.DataFrame
    crops: dict[str, list[np.ndarray | None]]
    printed: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"A: {self.pages[0]}", f"B: {self.pages[1]}", f"Chance of one hand: {self.same_hand:.0%}"]
        lines += [f"{page} is print, which has no scribe's hand." for page in self.printed]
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
        With `same_hand` (0.01 to 0.99), `table`, `crops` and `figure()`.
    """
    index, pages, profiles = open_index(store, device), [], []
    both = [index.find(first), index.find(second)]
    is_outside = [not isinstance(found, int) for found in both]
    for found in both:
        if isinstance(found, int):
            pages.append(index.store.page(str(index.pages[found])))
            profiles.append(index.atlas.profiles[[found]])
        else:
            pages.append(found)
            profiles.append(index.atlas.place(found.tables["hands"])[1])
    rows = [page.tables["hands"] for page in pages]
    table = pd.DataFrame([_difference(trait, rows) for trait in TRAITS])
    crops = dict(zip(table["trait"], map(list, zip(*map(_crops, pages), strict=True)), strict=True))
    table = table.sort_values("strength", ascending=False, ignore_index=True)
    products = profiles[0].all_products(profiles[1])[0]
    if all(is_outside):
        # The sketches keep what a page shares with stored pages, but not all that two outside images share.
        products += np.vecdot(*index.atlas.frame.embedding.describe(rows)[0]) - profiles[0].likeness(profiles[1])
    same_hand = index.atlas.judge.chances_of(products, profiles[0].figures, profiles[1].figures)
    printed = tuple(page.name for page, profile in zip(pages, profiles, strict=True) if profile.is_print[0])
    return Evidence((pages[0].name, pages[1].name), float(same_hand[0]), table, crops, printed)


def _difference(trait: Trait, rows: list[Columns]) -> dict[str, object]:
    """`strength` is the difference in tolerances. Where a trait has standard errors, two of them are the least one."""
    first, second = (float(row[trait.column][0]) for row in rows)
    errors = [float(row.get(f"{trait.column}_error", [np.nan])[0]) for row in rows]
    change = trait.change(first, second)
    strength = abs(change) / np.fmax(trait.tolerance, 2 * np.linalg.norm(errors))
    values = f"A {trait.show(first, errors[0])}, B {trait.show(second, errors[1])}"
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
