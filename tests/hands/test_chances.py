"""Strangers, print and fragments, against real manuscripts."""

import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import gpustroke
from gpustroke.cli import main
from gpustroke.collection import hands
from gpustroke.hands.certainty import chance
from gpustroke.hands.descriptor import describe_hand
from gpustroke.hands.model import load_model
from gpustroke.hands.turns import turned_row
from gpustroke.synthetic.scribes import SCRIBES

PRINT, UPSIDE_DOWN = "other/print.jpg", "other/upside-down.png"


def strip(data, page):
    """Three lines of the codex, on which nothing was fitted."""
    return np.asarray(Image.open(data / "hands" / "codex" / f"{page}.webp").convert("RGB"))[1500:1830, 600:2600]


@pytest.fixture(scope="module")
def store(data, scheduler, tmp_path_factory):
    """A page of each medieval book, two of the codex, a fragment of a third, and a printed page."""
    scans = tmp_path_factory.mktemp("chances") / "scans"
    files = {f"medieval/{book.name}.jpg": sorted(book.iterdir())[1] for book in (data / "hands/medieval").iterdir()}
    files |= {f"codex/{page}.webp": data / "hands" / "codex" / f"{page}.webp" for page in ("f03r", "f04r")}
    for name, file in (files | {PRINT: data / "marks/unmarked/1dkv_1863_1.jpg"}).items():
        (scans / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, scans / name)
    Image.fromarray(np.rot90(strip(data, "f02r"), 2)).save(scans / UPSIDE_DOWN)
    choices = {"analyses": "hands", "device": "cpu", "scheduler": scheduler}
    return gpustroke.analyze_collection(scans, scans.with_name("store"), **choices).store.folder.url


@pytest.mark.parametrize(("name", "words"), [("fragment", "not in this collection"), ("print-1762", "print")])
def test_a_stranger_has_no_known_hand(store, data, name, words):
    image = data / "faults" / "pages" / f"stranger-{name}.webp"
    table = hands.search(store, 99, image)
    assert len(table) == 16
    assert table["same_hand"].max() < 0.5
    assert set(table["note"]) == {words}
    if name == "fragment":
        result = CliRunner().invoke(main, ["hands", "search", store, "--query", str(image)])
        assert result.exit_code == 0
        assert "probably not in this collection" in result.output


@pytest.mark.parametrize("quarters", range(4))
def test_a_fragment_finds_its_codex_in_any_turn(store, data, quarters):
    table = hands.search(store, 99, np.rot90(strip(data, "f05r"), quarters)).query("same_hand > 0.5")
    assert set(table["match_page"]) - {UPSIDE_DOWN} == {"codex/f03r.webp", "codex/f04r.webp"}
    assert table["rank"].min() == 1


def test_a_stored_fragment_is_stood_upright(store):
    best = hands.search(store, 1, UPSIDE_DOWN).iloc[0]
    assert best["match_page"].startswith("codex/")
    assert best["same_hand"] > 0.5


def test_print_is_no_hand_unless_the_user_names_it(store, tmp_path):
    for verb in (hands.cluster, hands.segment):
        table = verb(store).set_index("page")
        assert table["note"].dropna().to_dict() == {PRINT: "print"}
        assert list(table.index[table["label"].isna()]) == [PRINT]
    (labels := tmp_path / "labels.csv").write_text("page,label\ncodex/f03r.webp,A\n")
    assert list(hands.identify(store, labels).set_index("page").loc[PRINT, ["label", "note"]]) == ["unknown", "print"]
    labels.write_text(f"page,label\n{PRINT},A\n")
    assert hands.identify(store, labels).query("label == 'A'")["page"].tolist() == [PRINT]
    evidence = hands.compare(store, PRINT, PRINT)
    assert evidence.same_hand < 0.5
    assert "is print" in str(evidence)


def test_a_store_of_print_alone_answers(data, tmp_path):
    store = gpustroke.analyze_collection(
        data / "marks/unmarked/1dkv_1863_2.jpg", tmp_path / "s", analyses="hands"
    ).store
    for verb in (hands.cluster, hands.segment):
        assert verb(store)[["label", "note"]].fillna("").to_numpy().tolist() == [["", "print"]]
    words = ["hands", "segment", store.folder.url, "--plot", str(tmp_path / "plot.png")]
    assert "print: 1" in CliRunner().invoke(main, words, catch_exceptions=False).output
    gpustroke.report(store, tmp_path / "report")


def test_the_chance_does_not_depend_on_the_verb_or_the_order(store):
    found = hands.search(store, 99, "codex/f03r.webp").set_index("match_page")["same_hand"]
    for other in found.index[[0, 3]]:
        assert hands.compare(store, other, "codex/f03r.webp").same_hand == pytest.approx(found[other], abs=0.01)


@given(st.floats(allow_nan=False))
def test_no_chance_rounds_to_certainty(log_odds):
    assert f"{chance(log_odds):.0%}" not in ("0%", "100%")


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_turning_a_row_equals_turning_the_writing(quarters):
    page = gpustroke.analyze(SCRIBES["dodo"].write(0), device="cpu")
    upright, turned = (describe_hand(page.tables, page.grey, 90 * turns, "cpu") for turns in (0, quarters))
    vectors = load_model().embedding.describe([turned, *(turned_row(upright, turns) for turns in range(4))])[0]
    likeness = vectors[1:] @ vectors[0]
    assert likeness.argmax() == quarters
    assert likeness.max() > 0.9
