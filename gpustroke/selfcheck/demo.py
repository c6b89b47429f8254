"""The main job from end to end, on simulated sheets."""

import logging
from os import PathLike
from pathlib import Path

from gpustroke.collection import tools
from gpustroke.collection.synth import synthesize
from gpustroke.errors import UsageError
from gpustroke.io.export.exports import export
from gpustroke.io.export.table_files import write_table
from gpustroke.io.store.writer import create_store
from gpustroke.run.batch import analyze_collection
from gpustroke.synthetic.tool_sheets import DRAWING
from gpustroke.tools.summaries import SIMULATED_NOTE, headline

log = logging.getLogger("gpustroke")


def demo(store: str | PathLike[str] = "demo.store", progress: bool = False) -> Path:
    """Draw simulated sheets, analyze them, train, predict and write pictures.

    Parameters
    ----------
    store : path
        A new store, or that of an earlier demo.
    progress : bool

    Returns
    -------
    Path
        The folder of files beside the store.
    """
    folder = Path(f"{Path(store)}-files")
    sheets, labels = folder / "sheets", folder / "sheets" / "labels.csv"
    _refuse_other_pages(store, sheets)
    log.info("Drew %d simulated sheets with nine tools.", synthesize("tools", sheets, count=3))
    log.info("Analyzed: %s.", analyze_collection(sheets / "images", store, progress=progress))
    export(store, "overlay", folder / "pictures")

    evaluation = tools.evaluate(store, labels, folds=3)
    tools.confusion_plot(evaluation, folder / "confusion.png")
    log.info("Endings, with whole specimens held out: %s.", headline(evaluation.figures, "balanced_accuracy"))

    model = tools.train(store, labels, folder / "tools.model")
    write_table(tools.predict(store, model, pages=DRAWING), folder / "predictions.csv")
    tools.write_tool_maps(store, model, folder / "maps", pages=DRAWING)
    log.info("Named the tools in a drawing that the model had not seen. %s", SIMULATED_NOTE)
    return folder


def _refuse_other_pages(store: str | PathLike[str], sheets: Path) -> None:
    """Simulated sheets, once in a store of real scans, would join every later search and count."""
    for record in create_store(store).records():
        if not record.simulated and not Path(record.source).resolve().is_relative_to(sheets.resolve()):
            raise UsageError(f"{store} holds other pages, such as {record.page}. Choose a new `store`.")
