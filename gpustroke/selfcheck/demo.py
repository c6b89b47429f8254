"""The main jobs from end to end, on a real manuscript and on simulated sheets."""

import logging
import shutil
from os import PathLike
from pathlib import Path

from gpustroke.collection import letters, tools
from gpustroke.collection.synth import synthesize
from gpustroke.errors import UsageError
from gpustroke.io.export.exports import export
from gpustroke.io.export.table_files import write_table
from gpustroke.io.store.writer import create_store
from gpustroke.resources import sample_folder
from gpustroke.run.batch import analyze_collection
from gpustroke.synthetic.tool_sheets import DRAWING
from gpustroke.tools.summaries import SIMULATED_NOTE, headline

log = logging.getLogger("gpustroke")


def demo(store: str | PathLike[str] = "demo.store", progress: bool = False) -> Path:
    """Show the letters of two real pages, and learn nine simulated tools and name them in a drawing.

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
    _refuse_other_pages(store, folder)
    _show_manuscript(store, folder, progress)
    _name_tools(store, folder, progress)
    export(store, "overlay", folder / "pictures")
    return folder


def _show_manuscript(store: str | PathLike[str], folder: Path, progress: bool) -> None:
    pages = folder / "manuscript"
    pages.mkdir(parents=True, exist_ok=True)
    for file in sample_folder().iterdir():
        shutil.copyfile(file, pages / file.name)
    summary = analyze_collection(pages, store, analyses="strokes,letters", zones=pages, progress=progress)
    log.info("Analyzed two pages of Ms. Codex 660 at the University of Pennsylvania: %s.", summary)
    letters.show(store, folder / "letters.png")


def _name_tools(store: str | PathLike[str], folder: Path, progress: bool) -> None:
    sheets, labels = folder / "sheets", folder / "sheets" / "labels.csv"
    log.info("Drew %d simulated sheets with nine tools.", synthesize("tools", sheets, count=3))
    log.info("Analyzed: %s.", analyze_collection(sheets / "images", store, progress=progress))

    evaluation = tools.evaluate(store, labels, folds=3)
    tools.confusion_plot(evaluation, folder / "confusion.png")
    log.info("Endings, with whole specimens held out: %s.", headline(evaluation.figures, "balanced_accuracy"))

    model = tools.train(store, labels, folder / "tools.model")
    write_table(tools.predict(store, model, pages=DRAWING), folder / "predictions.csv")
    tools.write_tool_maps(store, model, folder / "maps", pages=DRAWING)
    log.info("Named the tools in a drawing that the model had not seen. %s", SIMULATED_NOTE)


def _refuse_other_pages(store: str | PathLike[str], folder: Path) -> None:
    """Simulated sheets, once in a store of real scans, would join every later search and count."""
    for record in create_store(store).records():
        if not record.simulated and not Path(record.source).resolve().is_relative_to(folder.resolve()):
            raise UsageError(f"{store} holds other pages, such as {record.page}. Choose a new `store`.")
