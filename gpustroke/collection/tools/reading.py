"""Reads the endings of a store, with their labels, as the recogniser wants them."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gpustroke.errors import UsageError
from gpustroke.io.edits.places import inside
from gpustroke.io.names import Location
from gpustroke.io.read.labels import PageNames, read_labels
from gpustroke.io.store.reader import Store
from gpustroke.records import Columns
from gpustroke.strokes.features import landmarks
from gpustroke.tools.groupings import regroup
from gpustroke.tools.model import Samples
from gpustroke.tools.recipe import Recipe

log = logging.getLogger("gpustroke")
Pages: TypeAlias = str | Iterable[str] | None

_BASICS = ["ending", "x", "y", "formation", "stroke", "width_px", "at_edge"]
_UNIT_COLUMNS = {"stroke": ["stroke", "formation"], "formation": ["formation", "x0", "y0", "x1", "y1"]}
_ANYWHERE = (-np.inf, -np.inf, np.inf, np.inf)
_ENDINGS_A_BATCH = 50_000
_FEWEST_ENDINGS, _MOST_CLASSES = 4, 40
_MEASURING_SECTIONS = ("ink", "snake", "skeleton", "endings", "tools")
# These decide which marks are kept, and leave the measures of those that are kept alone.
_ONLY_SELECTING = ("ink.find_page", "ink.min_contrast", "ink.faintest", "ink.min_area")


@dataclass(frozen=True)
class Labelled:
    """`pages` has the `page`, `truth` and `group` of the pages with one label, those without endings too."""

    samples: Samples
    pages: pd.DataFrame
    is_simulated: bool


def measuring_settings(store: Store) -> dict[str, Any]:
    """The settings on which the features depend."""
    settings = store.settings.items()
    return {
        key: value for key, value in settings if key.split(".")[0] in _MEASURING_SECTIONS and key not in _ONLY_SELECTING
    }


def choose_pages(store: Store, wanted: Pages) -> list[str]:
    """The pages that have endings measured, or those of them that the names, folders or globs in `wanted` match."""
    pages = store.pages("endings")
    if wanted is None:
        return pages
    patterns, known = [wanted] if isinstance(wanted, str) else wanted, PageNames(pages)
    found = {pattern: known.choose(pattern) for pattern in patterns}
    if not found or not all(found.values()):
        names = ", ".join(repr(pattern) for pattern, matches in found.items() if not matches) or "an empty list"
        raise UsageError(f"No analyzed page matches {names}. `gpustroke export STORE pages` lists them.")
    chosen = set().union(*found.values())
    return [page for page in pages if page in chosen]


def read_batches(
    store: Store, pages: Sequence[str], recipe: Recipe, with_rejected: bool = False
) -> Iterator[tuple[list[str], Samples]]:
    """Whole pages, enough at a time to share the overhead of a call and few enough to fit the memory."""
    parts: dict[str, Columns] = {}
    read = store.columns if with_rejected else store.corrections().columns
    count = 0
    for page in pages:
        parts[page] = _read_page(read, page, recipe)
        count += len(parts[page]["x"])
        if count >= _ENDINGS_A_BATCH or page == pages[-1]:
            yield list(parts), _joined(parts)
            parts, count = {}, 0


def read_units(store: Store, pages: list[str], per: str) -> pd.DataFrame:
    """Every stroke, formation or page, whether it has an ending or not."""
    if per == "page":
        return pd.DataFrame({"page": pages})
    return _joined({page: store.columns(page, f"{per}s", _UNIT_COLUMNS[per]) for page in pages}).table


def read_labelled(store: Store, labels_file: Location, recipe: Recipe, grouping: str, wanted: Pages) -> Labelled:
    """Endings that the image's border cuts are left out, and so are those labelled `unknown`."""
    labels = read_labels(labels_file, store.pages())
    chosen = choose_pages(store, wanted)
    analyzed = set(chosen if wanted is None else store.pages("endings"))
    if lost := [page for page in labels.by_page if page not in analyzed]:
        log.warning("%d labelled pages have no strokes analyzed and are left out, such as %s.", len(lost), lost[0])
    pages = [page for page in chosen if page in labels.by_page]
    names = {row.label for page in pages for row in labels.by_page[page] if row.is_known}
    classes, parts, whole = regroup(names, grouping), {}, []
    read = store.corrections().columns
    given_once: set[str] = set()
    standing: set[str] = set()
    for page in pages:
        columns = _read_page(read, page, recipe)
        given, columns["group"] = labels.at(page, columns["x"], columns["y"])
        columns["label"] = np.array([classes.get(label, "") for label in given], object)
        standing.update(columns["label"])
        rows = [row for row in labels.by_page[page] if row.label in classes and classes[row.label] not in standing]
        given_once.update(classes[row.label] for row in rows if inside(columns, row.box or _ANYWHERE).any())
        kept = (columns["label"] != "") & ~columns["at_edge"]
        parts[page] = {name: column[kept] for name, column in columns.items()}
        if (row := labels.of_page(page)) and (truth := classes.get(row.label)) and set(parts[page]["label"]) <= {truth}:
            whole.append((page, truth, labels.group_of(page)))
    used = {page: columns for page, columns in parts.items() if len(columns["x"])}
    # A name that later rows have replaced wherever it stood, such as a slip of the pen, is no class.
    _check_classes(used, set(classes.values()) - {""} - (given_once - standing), grouping)
    is_simulated = any(store.record(page).simulated for page in used)
    return Labelled(_joined(used), pd.DataFrame(whole, columns=["page", "truth", "group"], dtype="str"), is_simulated)


def _check_classes(parts: dict[str, Columns], classes: set[str], grouping: str) -> None:
    if not 2 <= len(classes) <= _MOST_CLASSES:
        among = "" if grouping == "all" else f" in the grouping {grouping}"
        listed = f": {', '.join(sorted(classes)[:5])}" if classes else ""
        raise UsageError(
            f"The labels must name from 2 to {_MOST_CLASSES} classes{among}, and name {len(classes)}{listed}."
        )
    counts = pd.Series(np.concatenate([[], *(columns["label"] for columns in parts.values())])).value_counts()
    counts = counts.reindex(sorted(classes), fill_value=0)
    if scarce := [f"{name} has {count}" for name, count in counts.items() if count < _FEWEST_ENDINGS]:
        raise UsageError(
            f"Each class needs at least {_FEWEST_ENDINGS} endings; {', '.join(scarce)}. Label more strokes, check "
            "the spelling and the boxes, or see in `gpustroke export STORE overlay` whether the strokes were found."
        )


def _read_page(read: Callable[..., Columns], page: str, recipe: Recipe) -> Columns:
    names = _BASICS + recipe.columns
    columns = read(page, "endings", names + ["outline"] * recipe.needs_outlines)
    if missing := set(names) - columns.keys():
        raise UsageError(
            f"{page} was analyzed by a version that did not measure {min(missing)}. Analyze into a new store."
        )
    if recipe.needs_outlines:
        columns["points"] = landmarks(columns.pop("outline"), columns["width_px"])
    return columns


def _joined(parts: dict[str, Columns]) -> Samples:
    columns = {name: np.concatenate([part[name] for part in parts.values()]) for name in next(iter(parts.values()))}
    points, counts = columns.pop("points", None), [len(part["formation"]) for part in parts.values()]
    return Samples(pd.DataFrame({"page": pd.array(list(parts), dtype="str").repeat(counts), **columns}), points)
