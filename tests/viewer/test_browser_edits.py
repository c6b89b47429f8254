"""In the browser, each edit is one action: it lands where it is meant, says what it did, and can be undone."""

import shutil

import numpy as np
import pytest

from gpustroke import StoredLabels, open_store
from gpustroke.collection import initials, marks
from gpustroke.records import CORNERS
from tests.viewer.browser import settle, wait_for_pictures
from tests.viewer.conftest import MARKED, SHEETS, UNSEEN, Api, add_copies
from tests.viewer.steps import (
    click_at,
    drag_region,
    filter_by,
    go,
    press,
    save,
    wait_for_message,
    wait_for_view,
)

PAGE = SHEETS["charcoal"][0]


def given(store, question="tool"):
    return [(row.page, row.label, row.group) for row in StoredLabels(store).labels(question).rows]


def test_a_range_holds_only_cards_that_are_shown_and_typed_text_outlasts_a_tick(visit, store):
    add_copies(store, PAGE, [f"late/{n}.png" for n in (1, 3, 4)])
    tab = visit(store)
    tab.get_by_label(f"Select {PAGE}").check()
    tab.fill("[name=label]", "reed")
    filter_by(tab, "late", 3)
    tab.get_by_label("Select late/3.png").click(modifiers=["Shift"])
    assert tab.inner_text(".tally").split("\n") == ["2 selected", "1 not on this screen"]

    add_copies(store, PAGE, ["late/2.png"])
    tab.get_by_label("Select late/2.png").wait_for()
    tab.get_by_label("Select late/4.png").click(modifiers=["Shift"])
    settle(tab)
    assert tab.input_value("[name=label]") == "reed"
    press(tab, "Save label")
    assert sorted(page for page, _, _ in given(store)) == [PAGE, "late/3.png", "late/4.png"]


def test_a_double_click_is_one_action_and_capitals_and_groups_are_saved_as_shown(visit, store):
    tab = visit(store, f"#page?page={PAGE}")
    wait_for_view(tab)
    tab.fill("[name=label]", "reed")
    tab.fill("[name=group]", "pen 1")
    tab.dblclick("text=Save label", delay=150)
    settle(tab)
    tab.press("[name=label]", "Enter")
    settle(tab)
    assert len(store.edits.names()) == 1 and "group: pen 1" in tab.inner_text(".present")

    save(tab, "Reed")
    assert given(store) == [(PAGE, "Reed", "pen 1")]
    tab.locator("#toast button", has_text="Undo").dispatch_event("click")
    wait_for_message(tab, "Undone")
    assert given(store) == [(PAGE, "reed", "pen 1")] and tab.input_value("[name=label]") == "reed"
    press(tab, "Clear group")
    assert given(store) == [(PAGE, "reed", "")]

    endings = store.columns(PAGE, "endings")
    click_at(tab, store, PAGE, endings["x"][3], endings["y"][3])
    # Restore takes the button's place before the second click.
    tab.dblclick("text=Reject as wrong", delay=300)
    settle(tab)
    assert 3 not in store.table("endings").query("page == @PAGE")["ending"].tolist()


def test_any_label_is_selected_renamed_and_removed_and_the_history_undoes_any_step(visit, store):
    tab = visit(store, f"#page?page={PAGE}")
    wait_for_pictures(tab)
    tab.uncheck("[name=endings]")
    for label, box in (("charcaol", (20, 20, 660, 640)), ("charcoal", (24, 16, 656, 644))):
        drag_region(tab, store, PAGE, box)
        save(tab, label)
    assert given(store) == [(PAGE, "charcoal", "")]

    tab.keyboard.press("Escape")
    click_at(tab, store, PAGE, 300, 16)
    assert tab.inner_text(".details h2") == "Labelled region" and tab.input_value("[name=label]") == "charcoal"
    press(tab, "Remove label")
    assert not given(store) and tab.inner_text(".details h2") == "The whole page"

    go(tab, "#labels")
    steps = tab.locator(".actions-done tr")
    assert [text.split("\n")[0] for text in steps.all_inner_texts()] == [
        "Removed the tool of 1 region",
        "Named the tool of 1 region “charcoal”",
        "Named the tool of 1 region “charcaol”",
    ]
    for step in (0, 1):
        steps.nth(step).get_by_role("button", name="Undo").click()
        steps.nth(step).get_by_role("button", name="Redo").wait_for()
    press(tab, "Rename")
    tab.fill("[name=new]", "chalk")
    press(tab, "Save")
    assert given(store) == [(PAGE, "chalk", "")]
    tab.click(".names a >> text=chalk")
    wait_for_view(tab, "collection")
    assert tab.locator(".card .chip.given").all_inner_texts() == ["tool: chalk (in part)"]
    go(tab, "#labels")
    press(tab, "Remove")
    assert not given(store)


def test_a_kind_is_saved_only_when_asked_and_outlasts_a_rejection(visit, books):
    tab = visit(books, f"#page?page={MARKED}&table=marks&number=0")
    wait_for_view(tab)
    tab.focus("[name=kind]")
    tab.keyboard.press("End")
    settle(tab)
    assert not books.edits.names()
    for name in ("Save kind", "Reject as wrong", "Restore"):
        press(tab, name)
    assert marks.read_marks(books)["kind"][0] == "writing" == tab.input_value("[name=kind]")


@pytest.mark.parametrize(("page", "table"), [(MARKED, "marks"), ("first.png", "initials")])
def test_what_was_missed_is_drawn_in_and_measured_as_if_it_were_found(visit, books, page, table):
    found = books.table(table).query("page == @page").iloc[0]
    Api(books).post("reject", table=table, rejected=True, targets=[{"page": page, "table": table, "number": 0}])
    tab = visit(books, f"#page?page={page}")
    wait_for_pictures(tab)
    drag_region(tab, books, page, found[CORNERS].to_numpy(float) + np.array([-1, -1, 1, 1]))
    if table == "marks":
        tab.select_option("[name=kind]", "symbol")
    press(tab, f"Add as a missed {table[:-1]}")
    tab.locator(".details .chip", has_text="drawn in").wait_for()

    drawn = books.table(table).query("page == @page").iloc[-1]
    assert list(drawn[CORNERS]) == pytest.approx(list(found[CORNERS]), abs=4)
    if table == "marks":
        assert drawn["kind"] == "symbol" and drawn["length_px"] == pytest.approx(found["length_px"], rel=0.1)
    else:
        best = initials.search(books, 1, "reprint.png", "block").iloc[0]
        assert best["same_block"] and (best["match_page"], best["match_initial"]) == (page, drawn["initial"])
    press(tab, "Remove the drawn box")
    assert len(books.table(table).query("page == @page")) == books.record(page).rows[table] - 1


def test_the_exported_labels_carry_the_rejections_to_a_fresh_store(visit, store, originals, tmp_path):
    api, fresh = Api(store), open_store(shutil.copytree(originals / "tools", tmp_path / "fresh"))
    api.label("reed", [PAGE], group="pen 1")
    api.post("reject", table="endings", rejected=True, targets=[{"page": UNSEEN, "box": [0, 0, 700, 700]}])
    (path := tmp_path / "mine.csv").write_bytes(api.get("labels/tool.csv"))
    tab = visit(fresh, "#train")
    wait_for_view(tab)
    tab.set_input_files("[type=file]", path)
    wait_for_message(tab, "Imported mine.csv.")
    rejected = store.record(UNSEEN).rows["endings"] - len(store.table("endings").query("page == @UNSEEN"))
    assert rejected and f"{rejected} endings rejected" in tab.inner_text(".given-labels")
    assert fresh.table("endings").equals(store.table("endings")) and given(fresh) == given(store)
