"""Training, evaluating and predicting drawing tools over a store."""

import logging
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

from gpustroke.errors import UsageError
from gpustroke.io.labels import read_labels
from gpustroke.io.model_files import read_model, write_model
from gpustroke.io.store import Store, StoreLike, open_store
from gpustroke.learning.svm import DagSvm
from gpustroke.strokes.features import FEATURES

log = logging.getLogger("gpustroke")
Location = str | PathLike[str]


def _labelled_endings(store: Store, labels_file: Location) -> pd.DataFrame:
    labels = read_labels(labels_file, store.pages())
    for warning in labels.warnings():
        log.warning(warning)
    endings = store.table("endings").query("not at_edge")
    parts = []
    for page, rows in endings.groupby("page", sort=False):
        label, group = labels.at(page, rows["x"].to_numpy(), rows["y"].to_numpy())
        parts.append(rows.assign(label=label, group=group).query("label != ''"))
    if not parts or (labelled := pd.concat(parts))["label"].nunique() < 2:
        raise UsageError("The labels must give endings to at least two classes.")
    return labelled


def train(store: StoreLike, labels: Location, output: Location, device: str = "auto") -> DagSvm:
    endings = _labelled_endings(open_store(store), labels)
    model = DagSvm(device=device).fit(endings[list(FEATURES)].to_numpy(), endings["label"].to_numpy(str))
    write_model(output, {"C": model.C, "gamma": model.gamma}, {name: getattr(model, name) for name in model.ARRAYS})
    return model


def evaluate(store: StoreLike, labels: Location, device: str = "auto") -> dict[str, Any]:
    endings = _labelled_endings(open_store(store), labels)
    groups = endings.groupby("label")["group"].nunique()
    if groups.min() < 2:
        raise UsageError(f"Each class needs endings in two groups or pages; {groups.idxmin()} has one.")
    truth, folds = endings["label"].to_numpy(str), StratifiedGroupKFold(min(10, groups.min()))
    found = cross_val_predict(DagSvm(device=device), endings[list(FEATURES)], truth, groups=endings["group"], cv=folds)
    return {"endings": len(truth), "accuracy": float(np.mean(found == truth))}


def predict(store: StoreLike, model: Location, device: str = "auto") -> pd.DataFrame:
    facts, arrays = read_model(model)
    machine = DagSvm(facts["C"], facts["gamma"], device)
    machine.__dict__.update(arrays)
    endings = open_store(store).table("endings")
    label, margin = machine.predict_with_margin(endings[list(FEATURES)].to_numpy())
    return endings[["page", "ending", "x", "y"]].assign(label=label, confidence=1 / (1 + np.exp(-3 * margin)))
