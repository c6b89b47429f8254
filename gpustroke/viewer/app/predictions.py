"""The tools that the last trained model names on a page."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.records import Columns
from gpustroke.viewer.app import items, training
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace, records, scratch_file

if TYPE_CHECKING:
    import pandas as pd

    from gpustroke.tools.model import ToolModel


def model_file(space: Workspace) -> bytes:
    """Loaded first, so that a missing or damaged model is explained and not downloaded."""
    _model(space, _tool_result(space)["model"])
    return space.store.folder.read(training.MODEL_FILE)


def _tool_result(space: Workspace) -> dict[str, Any]:
    if result := training.saved(space, "tool"):
        return result
    raise UsageError("No tools have been learned yet. Label some pages, then train.")


@lru_cache(2)
def _model(space: Workspace, version: str) -> "ToolModel":
    from gpustroke.collection.tools import load_model

    with scratch_file("tools.model") as path:
        path.write_bytes(space.store.folder.read(training.MODEL_FILE))
        return load_model(path, space.device)


@lru_cache(8)
def _judged(page: StoredPage, space: Workspace, version: str) -> tuple["pd.DataFrame", np.ndarray, np.ndarray]:
    model = _model(space, version)
    samples = training.page_samples(page, model)
    return samples.table, *model.judge(samples)


def predict_tools(space: Workspace, page: StoredPage) -> Columns:
    """For each ending, each stroke that has one, and the page. Rejected endings have no vote."""
    from gpustroke.tools.summaries import SIMULATED_NOTE
    from gpustroke.tools.votes import ending_labels, vote

    result = _tool_result(space)
    classes = _model(space, result["model"]).classes
    table, probabilities, novelty = _judged(page, space, result["model"])
    rejected = items.verdicts(page, "endings")["rejected"]
    endings = ending_labels(table, classes, probabilities, novelty)
    kept = table[~rejected], classes, probabilities[~rejected], novelty[~rejected]
    strokes = vote(*kept, "stroke")
    return {
        "colours": result["colours"],
        "label": endings["label"].to_numpy(object),
        "confidence": endings["confidence"].to_numpy().round(3),
        "counts": endings["label"][~rejected].value_counts().to_dict(),
        "strokes": dict(zip(strokes["stroke"].tolist(), strokes["label"].tolist(), strict=True)),
        "page": next(iter(records(vote(*kept, "page"))), None),
        "stale": training.is_stale(space, "tool"),
        "notes": [note for note in result["notes"] if note == SIMULATED_NOTE],
    }
