"""Saved labels: what they mean, what they outlive, and what training makes of them."""

import shutil
import uuid

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gpustroke.collection import initials, marks, remove, tools
from gpustroke.errors import StoreError, UsageError
from gpustroke.io.read.labels import read_labels
from gpustroke.io.store.writer import create_store, forget_page
from gpustroke.io.stored_labels import StoredLabels
from gpustroke.run.status import status
from tests.conftest import wait_until
from tests.viewer.conftest import BLANK, MARKED, ORIGIN, SHEETS, UNSEEN, Api

PAGE = SHEETS["charcoal"][0]


def ending(number, page=PAGE):
    return {"page": page, "table": "endings", "number": number}


def train(api):
    api.post("training/tool")
    wait_until(lambda: not api.get("training/tool")["job"]["is_running"], 600)
    return api.get("training/tool")


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "a", "b"]), st.sampled_from([None, (0, 0, 2, 2), (1, 1, 4, 4), (3, 0, 4, 1)])),
        max_size=8,
    )
)
def test_an_imported_file_keeps_its_meaning(tmp_path, changes):
    stored, path = StoredLabels(create_store(tmp_path / uuid.uuid4().hex)), tmp_path / "labels.csv"
    lines = [",".join(map(str, ["p", label, *(box or ())])) for label, box in [("a", None), *changes]]
    path.write_text("\n".join(["page,label,x0,y0,x1,y1", *lines]))
    stored.add_file("tool", path, ["p"])
    x, y = np.indices((6, 6)).reshape(2, -1)
    assert list(stored.labels("tool").at("p", x, y)[0]) == list(read_labels(path, ["p"]).at("p", x, y)[0])


def test_naming_a_page_keeps_the_labels_of_its_parts(api):
    api.label("reed", [ending(0), ending(1)])
    api.label("", [ending(1)])
    api.label("chalk", [PAGE])
    api.label("", [ending(2)])
    assert api.get("layer", page=PAGE, table="endings")["label"][:4] == ["reed", "chalk", "", "chalk"]
    api.label("", [PAGE])
    assert api.get("layer", page=PAGE, table="endings")["label"][:4] == ["reed", "", "", ""]


def test_a_renamed_page_keeps_its_group(api, store):
    api.label("reed", [PAGE], group="pen 1")
    api.label("quill", [PAGE])
    assert [(row.label, row.group) for row in StoredLabels(store).rows("tool")] == [("quill", "pen 1")]


def test_a_label_holds_its_own_ending_alone_even_in_dense_writing(run, originals, tmp_path):
    run(originals / "written" / "anna" / "0.png")
    api = Api(tmp_path / "store")
    count = len(api.get("layer", page="0.png", table="endings")["x"])
    api.label("quill", [ending(number, "0.png") for number in range(0, count, 2)])
    assert count > 100
    assert api.get("layer", page="0.png", table="endings")["label"] == (["quill", ""] * count)[:count]


def test_labels_and_rejections_outlive_a_new_analysis(api, store, run, originals, tmp_path):
    api.label("reed", [ending(8, UNSEEN)])
    api.post("reject", table="endings", rejected=True, targets=[ending(9, UNSEEN)])
    before = api.get("layer", page=UNSEEN, table="endings")
    # A new stroke at the top changes every number.
    image = np.array(Image.open(originals / "sheets" / UNSEEN))
    image[4:16, 600:720] = 40
    Image.fromarray(image).save(tmp_path / UNSEEN, dpi=(600, 600))
    forget_page(store, UNSEEN)
    run(tmp_path / UNSEEN)

    after = api.get("layer", page=UNSEEN, table="endings")
    (named,), (rejected,) = np.flatnonzero(np.array(after["label"]) == "reed"), np.flatnonzero(after["rejected"])
    assert named != 8
    assert [after["x"][named], after["x"][rejected]] == pytest.approx(before["x"][8:10], abs=8)
    stale = ending(9, UNSEEN) | {"x": before["x"][9], "y": before["y"][9]}
    api.post("reject", table="endings", rejected=False, targets=[stale])
    assert not any(api.get("layer", page=UNSEEN, table="endings")["rejected"])


def test_rejected_endings_stay_out_of_training_and_the_model_is_the_commands(api, store, tmp_path):
    api.post("reject", table="endings", rejected=True, targets=[{"page": PAGE, "box": [0, 0, 660, 660]}])
    endings = store.columns(PAGE, "endings")
    wrong = ((endings["x"] <= 660) & (endings["y"] <= 660)).sum()
    api.label("charcoal", [PAGE])
    assert "from 2 to" in train(api)["job"]["error"]
    api.label("nib", SHEETS["metal-nib"][:1])
    result = train(api)["result"]
    assert result["learned"]["charcoal"] == store.record(PAGE).rows["endings"] - wrong and wrong >= 8
    assert "figures" not in result and "second" in result["untested"] and not result["stale"]

    (tmp_path / "model").write_bytes(api.get("tools.model"))
    expected = tools.predict(store, tmp_path / "model", "cpu", pages=UNSEEN)
    assert Api(store).get("tools", page=UNSEEN)["label"] == list(expected["label"])
    assert api.get("tools", page=BLANK)["label"] == []

    doubtful = result["unlabelled"][0]
    assert doubtful["confidence"] == min(case["confidence"] or 1 for case in result["unlabelled"])
    api.label("nib", [ending(doubtful["ending"], doubtful["page"])])
    later = api.get("training/tool")["result"]
    assert later["stale"] and later["unlabelled"] == result["unlabelled"][1:]


def test_the_commands_leave_rejected_endings_out_as_the_viewer_does(api, store, tmp_path):
    (labels := tmp_path / "labels.csv").write_text("page,label\ncharcoal/*,charcoal\nmetal-nib/*,nib\n")
    whole = tools.train(store, labels, device="cpu").facts["endings"]["charcoal"]
    boxes = [{"page": PAGE, "box": [0, 0, 660, 660]}, {"page": UNSEEN, "box": [0, 0, 9999, 9999]}]
    api.post("reject", table="endings", rejected=True, targets=boxes)
    model, left = tools.train(store, labels, device="cpu"), store.table("endings")
    assert model.facts["endings"]["charcoal"] < whole
    assert list(tools.predict(store, model)["ending"]) == list(left["ending"])
    assert list(tools.predict(store, model, per="page", pages=UNSEEN)["label"]) == ["unknown"]
    assert all(tools.tool_map(store, model, page).any() for page in (PAGE, UNSEEN))


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_exported_file_keeps_text_and_comes_back_the_same(api, store, tmp_path, suffix):
    api.label("=1+1", [BLANK, UNSEEN], group="@pen")
    api.label('<b>x, "y"', [ending(1, UNSEEN)])
    (path := tmp_path / f"labels.{suffix}").write_bytes(api.get(f"labels/tool.{suffix}"))
    if suffix == "csv":
        assert path.read_text().splitlines()[1].startswith('"\'=1+1.png","\'=1+1","\'@pen"')
    else:
        assert [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(path).active[2][:2]] == [
            (BLANK, "s"),
            ("=1+1", "s"),
        ]
    endings = store.columns(UNSEEN, "endings")
    labels = read_labels(path, store.pages()).at(UNSEEN, endings["x"], endings["y"])[0]
    assert list(labels[:3]) == ["=1+1", '<b>x, "y"', "=1+1"]

    assert api.client.post(f"/api/labels/reader.{suffix}", data=path.read_bytes(), headers=ORIGIN).status_code == 200
    first, again = ([(r.page, r.label, r.box) for r in StoredLabels(store).rows(name)] for name in ("tool", "reader"))
    assert first == again


def test_an_imported_file_may_have_globs_and_says_what_it_left_out(api):
    answer = api.client.post("/api/labels/tool.csv", data="Page;Label\ncharcoal/*;Kohle\nx.png;a", headers=ORIGIN).json
    assert "x.png" in answer["warnings"][0]
    api.label("  KOHLE ", [UNSEEN])
    assert api.get("labels")["names"]["tool"] == [{"label": "Kohle", "pages": 4, "boxes": 0}]
    error = api.client.post("/api/labels/tool.csv", data="a,b", headers=ORIGIN).json["error"]
    assert error.startswith("the file has no header row")


def test_two_viewers_see_each_others_labels_and_a_newer_format_is_refused(api, store):
    other = Api(store)
    api.label("a", [PAGE])
    change = other.label("b", [PAGE])
    assert api.get("item", **ending(0))["label"] == "b"
    api.post("undo", change=change)
    assert other.get("item", **ending(0))["label"] == "a"
    store.folder.write_json(f"edits/labels/{change[:20]}-00000000.json", {"format_version": 3})
    with pytest.raises(StoreError, match="newer"):
        StoredLabels(store.folder.root).rows("tool")


def test_a_rejected_initial_is_no_match(books):
    api, query = Api(books), {"page": "first.png", "table": "initials", "number": 0}
    best = api.get("similar", **query, by="block")[0]
    assert best["same_block"] and best["page"] == "reprint.png"
    api.post("reject", table="initials", rejected=True, targets=[best])
    assert not any(match["same_block"] for match in api.get("similar", **query, by="block"))
    assert (
        "Restore" in api.response("similar", page=best["page"], table="initials", number=best["number"]).json["error"]
    )


def test_a_name_that_a_later_row_replaced_everywhere_is_no_class(store, tmp_path):
    rows = ["metal-nib/*,nib,,,,", f"{PAGE},charcaol,0,0,660,660", f"{PAGE},charcoal,0,0,700,700"]
    (path := tmp_path / "labels.csv").write_text("\n".join(["page,label,x0,y0,x1,y1", *rows]))
    assert set(tools.train(store, path, device="cpu").classes) == {"charcoal", "nib"}
    path.write_text(f"{path.read_text()}\n{PAGE},chalk,0,0,2,2")
    with pytest.raises(UsageError, match="chalk has 0"):
        tools.train(store, path, device="cpu")


def test_a_redone_label_does_not_fall_to_an_image_that_took_its_pages_name(api, store, run, originals, tmp_path):
    api.post("undo", change=(change := api.label("reed", [UNSEEN])))
    remove(store, [UNSEEN])
    run(shutil.copy(originals / "written" / "anna" / "0.png", tmp_path / UNSEEN))
    api.post("redo", change=change)
    assert UNSEEN in store.pages() and not StoredLabels(store).rows("tool")


@pytest.mark.parametrize("box", ["0,0,0,0", "2,2,9,9", "-50,-50,-20,-20", "5,9000,9000,9500"])
def test_a_box_without_ink_from_a_file_is_a_row_without_measures(books, tmp_path, box):
    rows = [f"{MARKED},drawn marks,symbol,{box}", f"first.png,Drawn initials,initial,{box}"]
    (path := tmp_path / "edits.csv").write_text("\n".join(["page,question,answer,x0,y0,x1,y1", *rows]))
    before = status(books).rows
    assert StoredLabels(books).add_file("all", path)[1] == []
    for table in ("marks", "initials"):
        assert len(books.table(table)) == status(books).rows[table] == before[table] + 1
    assert list(marks.corrections(books)["kind"]) == ["symbol"] and books.table("marks")["length_px"].isna().sum() == 1
    assert set(initials.search(books, 1, "reprint.png")["match_page"]) == {"first.png"}


@pytest.mark.parametrize("row", ["drawn marks,symbol,,,,", "kind of marks,blot,0,0,9,9", "colour,red,0,0,9,9"])
def test_a_wrong_row_of_a_file_of_edits_saves_nothing(books, tmp_path, row):
    (path := tmp_path / "edits.csv").write_text(f"page,question,answer,x0,y0,x1,y1\n*,hand,Anna,,,,\n{MARKED},{row}")
    with pytest.raises(UsageError, match="line 3"):
        StoredLabels(books).add_file("all", path)
    assert not books.edits.names()


def test_training_speaks_of_no_file_that_the_user_never_gave(books):
    api = Api(books)
    api.label("anna", [{"page": "anna/0.png", "box": [0, 0, 5000, 5000]}], "hand")
    api.post("training/hand")
    wait_until(lambda: not api.get("training/hand")["job"]["is_running"], 600)
    state = api.get("training/hand")
    assert state["result"]["untested"].startswith("The labelling gives") and "labels.csv" not in str(state)
