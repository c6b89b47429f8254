import shutil

from gpustroke import open_store
from tests.viewer.browser import wait_for_pictures
from tests.viewer.conftest import Api


def test_a_letter_of_the_plate_leads_to_its_page_and_can_be_rejected(lettered, visit, tmp_path):
    store = open_store(shutil.copytree(lettered[0].folder.root, tmp_path / "store"))
    before = len(store.table("letters"))
    tab = visit(store, "#letters")
    tab.select_option("[name=second]", "bede")
    tab.get_by_text("difference").first.wait_for()
    assert tab.locator(".plate .label a").first.inner_text() == "t"

    card = tab.locator(".plate .card").first
    place = card.locator("a").get_attribute("href")
    card.locator("a").click()
    tab.get_by_text("Find the like on all pages").click()
    tab.get_by_text("the example").wait_for()
    wait_for_pictures(tab)
    assert tab.locator(".card").count() == 61

    tab.go_back()
    tab.go_back()
    card.locator("input").check()
    tab.get_by_text("Reject as wrong").click()
    tab.locator(f'.plate a[href="{place}"]').wait_for(state="detached")
    assert len(store.table("letters")) == before - 1


def test_the_plate_has_one_letter_at_length_and_comes_as_a_pdf(lettered, api):
    assert api.get("letter-groups") == {}
    api = Api(lettered[0])
    assert api.get("letter-groups")["folder"] == ["anna", "bede"]
    (row,) = api.get("letter-plate", first="anna", label="a")["rows"]
    (entry,) = row["entries"]
    assert len(entry["forms"]) == 2 and len(entry["typical"]) > 12
    assert (
        api.get("item", **{key: entry["typical"][0][key] for key in ("page", "table", "number")})["measurements"][
            "label"
        ]
        == "a"
    )
    pdf = api.get("letter-plate.pdf", first="anna", label="a")
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    assert "no page, folder or named hand" in api.response("letter-plate", first="cuno").json["error"]


def test_a_word_is_rejected_and_restored_with_its_letters_in_one_action(lettered, tmp_path):
    store = open_store(shutil.copytree(lettered[0].folder.root, tmp_path / "store"))
    api, before = Api(store), store.table("letters")
    word = {"table": "words", "targets": [{"page": "anna/1.png", "table": "words", "number": 2}]}
    others = before[(before["page"] != "anna/1.png") | (before["word"] != 2)]
    answer = api.post("reject", rejected=True, **word)
    assert answer["title"] == f"Rejected 1 word, with {len(before) - len(others)} letters"
    assert store.table("letters")["letter"].tolist() == others["letter"].tolist()
    api.post("reject", rejected=False, **word)
    assert len(store.table("letters")) == len(before) and api.get("history")["total"] == 2
