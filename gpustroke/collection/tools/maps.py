"""Pictures of pages with each stroke in its tool's colour."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gpustroke.collection.tools.prediction import comparable_model
from gpustroke.collection.tools.reading import Pages, choose_pages, read_batches, read_units
from gpustroke.errors import UsageError
from gpustroke.io.export.page_pictures import write_pictures
from gpustroke.io.names import Location
from gpustroke.io.store.reader import Store, StoreLike, open_store
from gpustroke.tools.model import ToolModel
from gpustroke.tools.summaries import SIMULATED_NOTE
from gpustroke.tools.votes import ending_labels, vote, with_silent

_BORROWED_STRENGTH = 0.5


def tool_map(
    store: StoreLike, model: ToolModel | Location, page: str, device: str = "auto", *, legend: bool = True
) -> np.ndarray:
    """Draw each stroke in its tool's colour; one without an ending has its formation's, paler.

    Parameters
    ----------
    store : Store, path or URL
    model : ToolModel or path
    page : str
    device : {"auto", "cpu", "cuda"}
    legend : bool
        Add one below the page.

    Returns
    -------
    (H, W, 3) uint8 array
    """
    store = open_store(store)
    return next(_maps(store, comparable_model(store, model, device), [page], legend))


def write_tool_maps(
    store: StoreLike, model: ToolModel | Location, output: Location, device: str = "auto", *, pages: Pages = None
) -> int:
    """Write the `tool_map` of each page as `output/<page>.png`.

    Parameters
    ----------
    store, model, device, pages
        As in `predict`.
    output : path
        A folder.

    Returns
    -------
    int
        The number of pages.
    """
    if Path(output).is_file():
        raise UsageError(f"{output} is a file; the maps are written into a folder.")
    store = open_store(store)
    model, names = comparable_model(store, model, device), choose_pages(store, pages)
    write_pictures(_maps(store, model, names, legend=True), output, names)
    return len(names)


def _maps(store: Store, model: ToolModel, pages: list[str], legend: bool) -> Iterator[np.ndarray]:
    """Many pages are judged in one call, since a call costs more than drawing a small page does."""
    from gpustroke.pictures.legends import Key, with_legend
    from gpustroke.pictures.overlay import faded
    from gpustroke.pictures.tools import draw_tools, tool_colours

    colours, notes = tool_colours(model.classes), [SIMULATED_NOTE] * model.facts["simulated"]
    for names, samples in read_batches(store, pages, model.recipe):
        judged, units = (samples.table, model.classes, *model.judge(samples)), read_units(store, names, "stroke")
        strokes, formations = (with_silent(vote(*judged, per), units) for per in ("stroke", "formation"))
        has_own = strokes["endings"] > 0
        strokes["label"] = strokes["label"].where(has_own, formations["label"])
        strokes["strength"] = np.where(has_own, 1, _BORROWED_STRENGTH)
        endings = ending_labels(*judged).assign(width_px=samples.table["width_px"])
        strokes_on, endings_on = (table.groupby("page").indices for table in (strokes, endings))
        for page in names:
            content, tips = store.page(page), endings.iloc[endings_on.get(page, [])]
            picture, dot = faded(content.grey), max(3, round(0.6 * tips["width_px"].median())) if len(tips) else 3
            draw_tools(picture, content.regions, strokes.iloc[strokes_on.get(page, [])], tips, colours, dot)
            yield with_legend(picture, [Key(*entry) for entry in colours.items()], notes) if legend else picture
