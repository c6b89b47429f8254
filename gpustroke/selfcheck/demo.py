"""The main job from end to end, on simulated sheets."""

import logging
from os import PathLike
from pathlib import Path

from gpustroke.collection import tools
from gpustroke.collection.run import analyze_collection
from gpustroke.collection.synth import synthesize
from gpustroke.io.exports import export
from gpustroke.io.table_files import write_table

log = logging.getLogger("gpustroke")


def demo(store: str | PathLike[str] = "demo.store", progress: bool = False) -> Path:
    """Draw sheets, analyze them, train, predict and write pictures. Returns the folder beside the store."""
    folder = Path(f"{Path(store)}-files")
    sheets, model = folder / "sheets", folder / "endings.model"
    log.info("Drew %d simulated sheets with ten shapes of ending.", synthesize("endings", sheets, count=3))
    log.info("Analyzed: %s.", analyze_collection(sheets / "images", store, progress=progress))
    log.info("With whole sheets held out: %s", tools.evaluate(store, sheets / "labels.csv"))
    tools.train(store, sheets / "labels.csv", model)
    write_table(tools.predict(store, model), folder / "predictions.csv")
    export(store, "overlay", folder / "pictures")
    return folder
