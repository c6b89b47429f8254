"""What is asked of the released store, through documented names alone, so that every release can answer it."""

import hashlib

import pandas as pd

import gpustroke
from gpustroke.collection import hands, initials, marks, tools
from gpustroke.io.stored_labels import StoredLabels

TABLES = ("pages", "formations", "strokes", "knots", "endings", "contours", "letters")
TABLES += ("hands", "textures", "marks", "mark_strokes", "initials")
# Enough to tell which rows are left and what they hold, without a second copy of the store.
_COLUMNS_OF_LONG_TABLES = {
    "formations": ["formation", "area_px", "holes"],
    "strokes": ["stroke", "kind", "length_mm"],
    "endings": ["ending", "x", "rectangularity"],
}


def _saved_labels(folder, question):
    StoredLabels(folder / "store").export(question, path := folder / f"{question}.csv")
    return path


def _images(store):
    opened = gpustroke.open_store(store)
    rows = [
        (page, kind, hashlib.sha256(opened.image(page, kind).compute().tobytes()).hexdigest())
        for page in opened.pages("strokes")
        for kind in ("grey", "ink", "preview")
    ]
    return pd.DataFrame(rows, columns=["page", "kind", "sha256"])


def _table(name):
    return lambda f: gpustroke.open_store(f / "store").table(name, _COLUMNS_OF_LONG_TABLES.get(name))


def _labels(question):
    return lambda f: pd.read_csv(_saved_labels(f, question))


# Each takes the folder that holds the store and the model.
QUESTIONS = {
    **{f"table-{name}": _table(name) for name in TABLES},
    **{f"labels-{question}": _labels(question) for question in ("tool", "hand", "reader")},
    "images": lambda f: _images(f / "store"),
    "tools-predict": lambda f: tools.predict(f / "store", f / "tools.model", "cpu", pages="tools"),
    "tools-votes": lambda f: tools.predict(f / "store", f / "tools.model", "cpu", per="page"),
    "hands-search": lambda f: hands.search(f / "store", 3, method="strokes", device="cpu"),
    "hands-identify": lambda f: hands.identify(f / "store", _saved_labels(f, "hand"), device="cpu"),
    "hands-segment": lambda f: hands.segment(f / "store", "codex", device="cpu"),
    "hands-compare": lambda f: hands.compare(f / "store", "codex/1.png", "codex/3.png", device="cpu").table,
    "marks-corrections": lambda f: marks.corrections(f / "store"),
    "marks-readers": lambda f: marks.read_marks(f / "store", labels=_saved_labels(f, "reader"), features="shape"),
    "marks-cluster": lambda f: marks.cluster(f / "store").table,
    "initials-style": lambda f: initials.search(f / "store", 2),
    "initials-graphs": lambda f: initials.search(f / "store", 2, measure="regions-bipartite"),
    "initials-cluster": lambda f: initials.cluster(f / "store", k=2).table,
}
