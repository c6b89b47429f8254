"""After any edits, undos, exports and imports, the screens, the tables and a store that imported them agree."""

import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from gpustroke import StoredLabels, analyze_collection, export, open_store
from gpustroke.run.status import status
from gpustroke.tables.marks import MARKS
from tests.viewer.conftest import MARKED, ORIGIN, Api

TABLES = ("endings", "marks", "initials")
PAGES = ("=marked, é.png", "[first].png")
QUESTIONS = {"tool": "endings", "reader": "marks", "hand": None}
SIDE = 420
# Some differ only in their spelling, and some would be a formula or a second cell.
names = st.sampled_from(["reed", "Reed", "reed.", "=1+1", 'a, "b"', ""])
pages, tables, questions = map(st.sampled_from, (PAGES, TABLES, list(QUESTIONS)))
boxes = st.sampled_from([(0, 0, 419, 419), (10, 10, 200, 260), (15.5, 5, 205, 255), (150, 200, 400, 400), (2, 2, 9, 9)])
numbers, kinds = st.integers(0, 999), st.sampled_from(list(MARKS.kinds))
steps = st.one_of(
    st.tuples(st.just("label"), questions, names, names, pages, st.one_of(st.none(), boxes, numbers)),
    st.tuples(st.just("label"), st.just("tool"), names, st.just(""), pages, boxes),
    st.tuples(st.just("rename"), questions, st.sampled_from(["label", "group"]), numbers, names),
    st.tuples(st.just("reject"), tables, st.booleans(), pages, st.one_of(boxes, numbers)),
    st.tuples(st.just("reject"), tables, st.just(True), pages, st.one_of(boxes, numbers)),
    st.tuples(st.just("kind"), kinds, pages, numbers),
    st.tuples(st.just("draw"), st.sampled_from(TABLES[1:]), kinds, pages, boxes),
    st.tuples(st.sampled_from(["undo", "redo"]), numbers),
    st.tuples(st.just("round_trip"), st.sampled_from(["all", *QUESTIONS]), st.sampled_from(["csv", "xlsx"])),
)


@pytest.fixture(scope="module")
def users(originals, scheduler, tmp_path_factory):
    """Of two stores that are alike, with two small pages that have all three tables."""
    folder, books = tmp_path_factory.mktemp("any"), open_store(originals / "books")
    (scans := folder / "scans").mkdir()
    for name, page, table in zip(PAGES, (MARKED, "first.png"), TABLES[1:], strict=True):
        found = books.columns(page, table)
        x, y = (max(0, int(found[corner][0]) - 60) for corner in ("x0", "y0"))
        with Image.open(books.record(page).source) as image:
            x, y = min(x, image.width - SIDE), min(y, image.height - SIDE)
            image.crop((x, y, x + SIDE, y + SIDE)).save(scans / name)
    options = {"analyses": "strokes,marks,initials", "scheduler": scheduler, "device": "cpu"}
    store = analyze_collection(scans, folder / "own", **options).store
    assert all(status(store).rows[table] for table in TABLES)
    return User(store, folder), User(open_store(shutil.copytree(folder / "own", folder / "fresh")), folder)


class User:
    """Each step checks its own effect."""

    def __init__(self, store, folder):
        self.store, self.folder, self.api = store, folder, Api(store)

    def target(self, page, table, where):
        if not isinstance(where, int):
            return {"page": page} | ({"box": where} if where else {})
        count = table and len(self.api.get("layer", page=page, table=table)["rejected"])
        return self.api.get("item", page=page, table=table, number=where % count) if count else {"page": page}

    def label(self, question, label, group, page, where):
        target = self.target(page, QUESTIONS[question], where)
        self.api.label(label, [target], question, group)
        if "table" in target:
            now = self.target(page, QUESTIONS[question], where)["label"]
            assert now.lower().rstrip(".") == label.lower().rstrip(".")

    def rename(self, question, column, number, new):
        known = self.api.get("labels")["names" if column == "label" else "groups"][question]
        if known:
            self.api.post("rename", question=question, column=column, old=known[number % len(known)][column], new=new)

    def reject(self, table, is_wrong, page, where):
        target = self.target(page, table, where)
        self.api.post("reject", table=table, rejected=is_wrong, targets=[target])
        if "table" in target and not target.get("drawn"):
            assert self.api.get("layer", page=page, table=table)["rejected"][target["number"]] == is_wrong

    def kind(self, kind, page, number):
        if "table" in (target := self.target(page, "marks", number)):
            self.api.post("kind", kind=kind, targets=[target])
            assert self.target(page, "marks", number)["kind"] == kind

    def draw(self, table, kind, page, box):
        before = status(self.store).rows[table]
        response = self.api.send("draw", table=table, kind=kind, targets=[{"page": page, "box": box}])
        assert status(self.store).rows[table] == before + (response.status_code == 200), response.text

    def undo(self, number, step="undo"):
        actions = [each for each in self.api.get("history")["actions"] if each["is_undone"] == (step == "redo")]
        if actions:
            self.api.post(step, change=actions[number % len(actions)]["name"])

    def redo(self, number):
        self.undo(number, "redo")

    def round_trip(self, question, suffix):
        """A store's own file tells it nothing new."""
        before = self.said()
        self.take(self, question, suffix)
        assert self.said() == before

    def take(self, other, question, suffix):
        path = f"labels/{question}.{suffix}"
        response = self.api.client.post(f"/api/{path}", data=other.api.get(path), headers=ORIGIN)
        is_empty = not StoredLabels(other.store).export(question, self.folder / "rows.csv")
        assert is_empty or response.json["warnings"] == [], response.text

    def said(self):
        """All that the screen shows of the edits."""
        layers = [self.api.get("layer", page=page, table=table) for page in PAGES for table in TABLES]
        cards = [sorted(map(str, card["labels"])) for card in self.api.get("pages")["pages"]]
        labels = self.api.get("labels")
        return layers, cards, labels["names"], labels["groups"]

    def exported(self, table):
        export(self.store, table, path := self.folder / "table.parquet")
        return pd.read_parquet(path)

    def check_counts(self):
        cards, whole = {card["page"]: card for card in self.api.get("pages")["pages"]}, self.api.get("store")
        heads, told = {page: self.api.get("page", page=page) for page in PAGES}, status(self.store)
        for table in TABLES:
            rows = Counter(self.exported(table)["page"])
            plot = self.api.response("scatter", table=table).json
            assert whole["rows"][table] == told.rows[table] == plot.get("total", 0) == rows.total()
            assert not rows or len(plot["points"]["number"]) + plot["unmeasured"] == rows.total()
            for page in PAGES:
                is_rejected = np.array(self.api.get("layer", page=page, table=table)["rejected"], bool)
                assert cards[page]["rows"][table] == heads[page]["rows"][table] == (~is_rejected).sum() == rows[page]
                assert heads[page]["rejected"].get(table, 0) == is_rejected.sum()


@settings(max_examples=20)
@given(history=st.lists(steps, min_size=4, max_size=10), suffix=st.sampled_from(["csv", "xlsx"]))
def test_screens_tables_and_a_fresh_store_agree_after_any_edits(users, history, suffix):
    for user in users:
        user.store.folder.remove("edits")
    own, fresh = users
    untouched = own.said()
    for name, *arguments in history:
        before = len(own.store.edits.names())
        getattr(own, name)(*arguments)
        assert abs(len(own.store.edits.names()) - before) <= 1
    own.check_counts()

    fresh.take(own, "all", suffix)
    fresh.check_counts()
    assert fresh.said() == own.said()
    for table in (*TABLES, "mark_strokes"):
        pd.testing.assert_frame_equal(fresh.exported(table), own.exported(table))
    for change in own.store.edits.names():
        own.api.post("undo", change=change)
    assert own.said() == untouched
