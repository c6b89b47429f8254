"""Naming the tools on the pages of a store."""

from pathlib import Path

import numpy as np
import pandas as pd

from gpustroke.collection.tools.reading import Location, Pages, choose_pages, log, measuring_settings, read_batches
from gpustroke.collection.tools.training import load_model
from gpustroke.errors import UsageError
from gpustroke.io.exports import write_png
from gpustroke.io.names import export_path
from gpustroke.io.store import Store, StoreLike, open_store
from gpustroke.tools.model import ToolModel
from gpustroke.tools.summaries import SIMULATED_NOTE
from gpustroke.tools.votes import KEYS, ending_labels, vote, with_silent

_UNIT_COLUMNS = {"stroke": ["stroke", "formation"], "formation": ["formation", "x0", "y0", "x1", "y1"]}
_BORROWED_STRENGTH = 0.5


def predict(
    store: StoreLike, model: ToolModel | Location, device: str = "auto", *, per: str = "ending", pages: Pages = None
) -> pd.DataFrame:
    """A `label` and its `confidence` for each ending, stroke, formation or page. `pages` are names or globs.

    The label is `unknown`, and the confidence empty, for what is unlike the training data or has no
    whole ending. `device` applies to a model that is read from a file.
    """
    if per not in KEYS:
        raise UsageError(f"Tools are predicted per {', '.join(KEYS)}; not per {per!r}.")
    store = open_store(store)
    model, parts, coarse = _comparable_model(store, model, device), [], []
    chosen = choose_pages(store, pages)
    if pages is None and (missing := set(store.pages()).difference(chosen)):
        log.warning("Pages left out, with no strokes analyzed: %d, such as %s.", len(missing), min(missing))
    for names, samples in read_batches(store, chosen, model.recipe):
        judged = (samples.table, model.classes, *model.judge(samples))
        parts.append(
            ending_labels(*judged) if per == "ending" else with_silent(vote(*judged, per), _units(store, names, per))
        )
        widths = samples.table.groupby("page")["width_px"].median()
        coarse += list(widths.index[widths < model.least_widths.min()])
    if coarse:
        log.warning(
            "On %d pages, such as %s, the strokes have far fewer pixels across than those that the model learned "
            "from, so that many are unknown. Scan finer, or train on sheets of the same resolution.",
            len(coarse),
            coarse[0],
        )
    return pd.concat(parts, ignore_index=True).assign(simulated_training=model.facts["simulated"])


def _comparable_model(store: Store, model: ToolModel | Location, device: str) -> ToolModel:
    model = model if isinstance(model, ToolModel) else load_model(model, device)
    trained, measured = model.facts["settings"], measuring_settings(store)
    if differing := sorted(key for key in trained if key in measured and trained[key] != measured[key]):
        listed = ", ".join(
            f"{key} is {measured[key]} in the store and {trained[key]} in the model" for key in differing
        )
        raise UsageError(
            f"The store's endings cannot be compared with the model's: {listed}. Analyze the pages and the "
            "reference sheets with the same --config and --set."
        )
    if "tools.body_length" in measured and trained.keys() != measured.keys():
        raise UsageError(
            f"The store and the model were measured by versions of gpustroke with different settings "
            f"({', '.join(sorted(trained.keys() ^ measured.keys()))}). Analyze both with this one, and train again."
        )
    return model


def _units(store: Store, pages: list[str], per: str) -> pd.DataFrame:
    """Every stroke, formation or page, whether it has an ending or not."""
    if per == "page":
        return pd.DataFrame({"page": pages})
    tables = [pd.DataFrame({"page": page, **store.columns(page, f"{per}s", _UNIT_COLUMNS[per])}) for page in pages]
    return pd.concat(tables).astype({"page": "str"})


def tool_map(
    store: StoreLike, model: ToolModel | Location, page: str, device: str = "auto", *, legend: bool = True
) -> np.ndarray:
    """An RGB picture of the page with each stroke in its tool's colour, and the legend below.

    A stroke without an ending of its own has its formation's colour, paler.
    """
    from gpustroke.pictures.overlay import faded
    from gpustroke.pictures.tools import draw_tools, tool_colours, with_legend

    store = open_store(store)
    model, content = _comparable_model(store, model, device), store.page(page)
    ((_, samples),) = read_batches(store, [page], model.recipe)
    judged = (samples.table, model.classes, *model.judge(samples))
    units = _units(store, [page], "stroke")
    strokes, formations = (with_silent(vote(*judged, per), units) for per in ("stroke", "formation"))
    has_own = strokes["endings"] > 0
    strokes["label"] = strokes["label"].where(has_own, formations["label"])
    strokes["strength"] = np.where(has_own, 1, _BORROWED_STRENGTH)

    picture, colours = faded(content.grey), tool_colours(model.classes)
    dot = max(3, round(0.6 * samples.table["width_px"].median())) if len(samples) else 3
    draw_tools(picture, content.regions, strokes, ending_labels(*judged), colours, dot)
    return with_legend(picture, colours, [SIMULATED_NOTE] * model.facts["simulated"]) if legend else picture


def write_tool_maps(
    store: StoreLike, model: ToolModel | Location, output: Location, device: str = "auto", *, pages: Pages = None
) -> int:
    """Write `output/<page>.png` for each page, and return their number."""
    if Path(output).is_file():
        raise UsageError(f"{output} is a file; the maps are written into a folder.")
    store = open_store(store)
    model, names = _comparable_model(store, model, device), choose_pages(store, pages)
    for page in names:
        write_png(tool_map(store, model, page), export_path(Path(output), page, ".png"))
    return len(names)
