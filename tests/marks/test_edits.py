"""The log of edits, on marks whose boxes are given."""

import uuid

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from gpustroke import StoredLabels
from gpustroke.collection import marks
from gpustroke.io.edits.places import anchors, inside, label_row
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest
from gpustroke.io.parquet import encode_table
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.writer import create_store, write_files, write_record
from gpustroke.records import CORNERS
from tests.viewer.conftest import Api

# Double scoring, and a bracket whose box holds a small cross.
BOXES = np.array([[100, 100, 106, 400], [114, 110, 120, 390], [200, 100, 300, 500], [240, 270, 264, 294]])


def columns_of(boxes):
    return dict(zip(CORNERS, np.transpose(boxes), strict=True))


def analyzed(store, boxes):
    record = PageRecord("p", "p", 0, 1, "", status="done", width=600, height=600)
    record.analyses = {"marks": {"rows": {"marks": len(boxes)}}}
    table = {"mark": np.arange(len(boxes)), "kind": np.full(len(boxes), "vertical"), **columns_of(boxes)}
    write_files(store, record, {"marks.parquet": encode_table(table)})
    write_record(store, record)
    return store


@pytest.fixture
def store(tmp_path):
    return analyzed(create_store(tmp_path / "store"), BOXES)


def kinds(store):
    return store.table("marks").set_index("mark")["kind"].to_dict()


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from(["symbol", "writing", "rejected", None])), max_size=8))
def test_kinds_and_rejections_stay_apart_and_each_action_is_undone_alone(tmp_path, actions):
    store = analyzed(create_store(tmp_path / uuid.uuid4().hex), BOXES)
    true_kinds, rejected, history = dict.fromkeys(range(4), "vertical"), set(), []
    for mark, kind in actions:
        history.append((kinds(store), marks.correct(store, "p", mark, kind)))
        if kind == "rejected":
            rejected.add(mark)
        else:
            true_kinds[mark] = kind or "vertical"
            rejected -= {mark} if kind is None else set()
        assert kinds(store) == {mark: kind for mark, kind in true_kinds.items() if mark not in rejected}
    for before, change in reversed(history):
        StoredLabels(store).undo(change)
        assert kinds(store) == before


def test_restoring_a_mark_keeps_its_corrected_kind(store):
    api, targets = Api(store), [{"page": "p", "table": "marks", "number": number} for number in (0, 3)]
    change = api.post("kind", kind="symbol", targets=targets)["change"]
    for is_rejected in (True, False):
        api.post("reject", table="marks", rejected=is_rejected, targets=targets)
    assert kinds(store) == {0: "symbol", 1: "vertical", 2: "vertical", 3: "symbol"}
    assert len(store.edits.names()) == 3
    api.post("undo", change=change)
    assert set(kinds(store).values()) == {"vertical"}


def test_a_table_of_corrections_is_one_change(store, tmp_path):
    marks.correct(store, "p", 1, "rejected")
    before = kinds(store)
    rows = [f"p,{kind},{','.join(map(str, box))}" for kind, box in zip(("rejected", "writing"), BOXES, strict=False)]
    (tmp_path / "t.csv").write_text("\n".join(["page,kind,x0,y0,x1,y1", *rows]))
    assert marks.correct_from_table(store, tmp_path / "t.csv") == 2
    assert kinds(store) == {1: "writing", 2: "vertical", 3: "vertical"}
    marks.undo_correction(store)
    assert kinds(store) == before


def test_an_edit_follows_a_line_that_grows_and_never_falls_on_its_twin(store):
    marks.correct(store, "p", 0, "symbol")
    assert kinds(analyzed(store, [BOXES[1], [101, 100, 108, 500]])) == {0: "vertical", 1: "symbol"}
    assert kinds(analyzed(store, [BOXES[1]])) == {0: "vertical"}
    assert marks.corrections(store)["mark"].isna().tolist() == [True]


def test_format_1_corrections_hold_for_the_mark_that_overlaps_and_for_no_other(store):
    edits = [{"box": [100, 130, 107, 440], "kind": "symbol"}, {"box": [230, 100, 274, 460], "kind": "rejected"}]
    content = {"format_version": 1, "page": "p", "edits": edits}
    store.folder.write_json(f"edits/marks/{digest('p')}/00000000000000000001-00000000.json", content)
    assert kinds(store) == {0: "symbol", 1: "vertical", 2: "vertical", 3: "vertical"}
    marks.correct(store, "p", 0, None)
    assert kinds(store)[0] == "vertical"


def test_a_ring_and_the_cross_at_its_centre_have_their_own_edits(store, tmp_path):
    store = analyzed(store, [[100, 100, 200, 200], [140, 140, 160, 160]])
    Api(store).label("Anna", [{"page": "p", "table": "marks", "number": 0}], "reader")
    marks.correct(store, "p", 0, "symbol")
    marks.correct(store, "p", 1, "rejected")
    StoredLabels(store).export("reader", tmp_path / "readers.csv")
    found = marks.read_marks(store, labels=tmp_path / "readers.csv")
    assert found[["mark", "kind", "label"]].to_numpy().tolist() == [[0, "symbol", "Anna"]]


@given(st.lists(st.tuples(*[st.integers(0, 60)] * 4), min_size=1, max_size=12))
@example([(9, 9, 5, 5), (9, 9, 2, 7), (9, 9, 5, 5), (10, 9, 1, 1)])
def test_an_anchor_holds_its_own_item_alone(shapes):
    centres, halves = np.hsplit(np.array(shapes), 2)
    columns = columns_of(np.hstack([centres - halves, centres + halves]))
    held = [inside(columns, box) for box in anchors(columns, list(range(len(shapes))))]
    np.testing.assert_array_equal(held, np.eye(len(shapes)))


def test_undoing_an_action_that_changed_nothing_leaves_the_one_before(store):
    marks.correct(store, "p", 0, "symbol")
    marks.correct(store, "p", 1, None)
    marks.undo_correction(store)
    assert kinds(store)[0] == "symbol"


def test_a_correction_reads_neither_the_whole_log_again_nor_other_pages(store, tmp_path, monkeypatch):
    content = {"format_version": 1, "page": "other", "edits": [{"box": [0, 0, 9, 9], "kind": "symbol"}]}
    store.folder.write_json(f"edits/marks/{digest('other')}/00000000000000000001-00000000.json", content)
    files, read = [], Folder.read
    monkeypatch.setattr(Folder, "read", lambda folder, name: files.append(name) or read(folder, name))
    for _ in range(10):
        marks.correct(tmp_path / "store", "p", 0, "symbol")
    assert sum(name.startswith("edits/") for name in files) < 10


def test_a_drawn_mark_escapes_the_rejection_under_it_and_gives_way_to_its_find(store):
    marks.correct(store, "p", 2, "rejected")
    store.edits.add({"drawn marks": [label_row("p", "writing", box=BOXES[2])]})
    finds = store.corrections().finds("p", "marks")
    assert list(finds.rejected) == [False, False, True, False, False] and finds.kinds[4] == "writing"
    marks.correct(store, "p", 2, None)
    assert kinds(store) == {0: "vertical", 1: "vertical", 2: "writing", 3: "vertical"}
