"""The commands about lines and boxes: on simulated pages, and on a codex in which the scribe changes in mid-page."""

import shutil

import cv2
import numpy as np
import pandas as pd
import pytest

import gpustroke
from gpustroke.collection import hands
from gpustroke.errors import UsageError
from gpustroke.records import CORNERS
from gpustroke.synthetic.scribes import SCRIBES
from tests.hands.test_commands import analyze, run

HALF = 446  # px: the height of six simulated lines with their margins
UPPER, LOWER = f"0,0,790,{HALF}", f"0,{HALF},790,{2 * HALF}"
PAGES = {"1.png": ("anna", "anna"), "2.png": ("anna", "bede"), "3.png": ("bede", "bede"), "4.png": ("cuno", "anna")}


@pytest.fixture(scope="module")
def store(tmp_path_factory, scheduler):
    folder = tmp_path_factory.mktemp("within")
    (folder / "scans").mkdir()
    for seed, (name, writers) in enumerate(PAGES.items()):
        halves = [SCRIBES[writer].write(2 * seed + place, 6)[:HALF] for place, writer in enumerate(writers)]
        cv2.imwrite(str(folder / "scans" / name), np.vstack(halves))
    cv2.imwrite(str(folder / "scans/5.png"), np.full((300, 400), 230, np.uint8))
    return analyze(folder / "scans", folder / "store", scheduler=scheduler).folder.url


@pytest.fixture
def table_file(tmp_path):
    def write(name, *rows):
        (tmp_path / name).write_text("\n".join(rows))
        return tmp_path / name

    return write


@pytest.fixture
def labels(table_file):
    return table_file("labels.csv", "page,label,x0,y0,x1,y1", f"2.png,Anna,{UPPER}", f"2.png,Bede,{LOWER}")


def test_segment_follows_the_hands_line_by_line(store, tmp_path):
    result = run("segment", store, "--per", "line", "-o", tmp_path / "lines.csv", "--plot", tmp_path / "lines.png")
    table = pd.read_csv(tmp_path / "lines.csv")
    assert list(table)[:8] == ["page", "line", *CORNERS, "label", "confidence"]
    assert table["label"].tolist() == np.repeat([f"hand {n}" for n in (1, 1, 1, 2, 2, 2, 3, 1)], 6).tolist()
    assert table.loc[table["change"], ["page", "line"]].values.tolist() == [["2.png", 6], ["4.png", 0], ["4.png", 6]]
    assert table["confidence"].between(0.5, 0.99).all()
    assert "2.png, line 6: hand 2" in result.output and "5.png" in result.output
    assert cv2.imread(str(tmp_path / "lines.png")).std() > 0
    assert hands.segment(store, "[34].png", per="line")["label"].unique().tolist() == ["hand 1", "hand 2", "hand 3"]


def test_regions_keep_their_order_and_their_corners(store, labels, table_file, tmp_path):
    rows = [f"4.png,{LOWER}", "3.png,40,170,500,225", "none.png,1,2,3,4", "5.png,10,10,200,90", "1.png,900,900,990,990"]
    regions = table_file("regions.csv", "page,x0,y0,x1,y1", *rows, f"4.png,{UPPER}", f"2.png,{LOWER}")
    result = run("identify", store, "--labels", labels, "--regions", regions, "-o", tmp_path / "found.csv")
    table = pd.read_csv(tmp_path / "found.csv")
    assert table[["page", *CORNERS]].equals(pd.read_csv(regions))
    assert table["label"].tolist() == ["Anna", "Bede", "unknown", "unknown", "unknown", "unknown", "Bede"]
    assert table["note"].fillna("").tolist() == ["", "", "no such page", *["too little writing"] * 2, "", ""]
    assert table["given"].tolist() == [False] * 6 + [True] and table["nearest_label"][5] in ("Anna", "Bede")
    assert "Line 4 of the regions matches no page" in result.output


def test_a_region_without_a_box_is_the_whole_page(store, table_file):
    labels = table_file("labels.csv", "page,label,x0,y0,x1,y1", "2.png,Anna,,,,", f"2.png,Bede,{LOWER}")
    table = hands.identify(store, labels, regions=table_file("regions.csv", "page", "[13].png"))
    assert table[["page", "label"]].values.tolist() == [["1.png", "Anna"], ["3.png", "Bede"]]


def test_boxes_name_the_hands_of_lines_and_of_pages(store, labels):
    lines = hands.identify(store, labels, per="line")
    expected = ["Anna", "Anna", "Anna", "Bede", "Bede", "Bede", "unknown", "Anna"]
    assert lines["label"].tolist() == np.repeat(expected, 6).tolist()
    assert lines["given"].equals(lines["page"] == "2.png")
    pages = hands.identify(store, labels).set_index("page")
    assert pages["label"][["1.png", "3.png", "5.png"]].tolist() == ["Anna", "Bede", "unknown"]
    assert pages["nearest_page"]["3.png"] == "2.png" and pages["note"]["5.png"] == "too little writing"


def test_a_box_adds_a_hand_to_those_of_whole_pages(store, table_file):
    labels = table_file("labels.csv", "page,label,x0,y0,x1,y1", "1.png,Anna,,,,", f"2.png,Bede,{LOWER}")
    pages = hands.identify(store, labels).set_index("page")
    assert pages["label"][["1.png", "3.png"]].tolist() == ["Anna", "Bede"] and pages["given"]["1.png"]


def test_a_later_row_takes_a_box_back(store, table_file):
    rows = [f"2.png,Anna,{UPPER}", f"2.png,Bede,{LOWER}", f"2.png,,{LOWER}"]
    lines = hands.identify(store, table_file("labels.csv", "page,label,x0,y0,x1,y1", *rows), per="line")
    assert set(lines["label"]) == {"Anna", "unknown"}


def test_a_search_from_a_box_finds_that_hand_and_not_itself(store, tmp_path):
    run("search", store, "--query", "4.png", "--box", LOWER, "--top", 3, "-o", tmp_path / "found.csv")
    table = pd.read_csv(tmp_path / "found.csv")
    assert sorted(table["match_page"][:2]) == ["1.png", "2.png"] and (table["same_hand"] > 0.5).tolist() == [1, 1, 0]
    assert table[:2].set_index("match_page")["y1"][["1.png", "2.png"]].gt(HALF).tolist() == [True, False]


def test_a_box_may_be_on_a_page_that_is_named_by_its_scan(store, tmp_path):
    scan, box = gpustroke.open_store(store).record("4.png").source, LOWER.split(",")
    assert hands.search(store, query=scan, box=box).equals(hands.search(store, query="4.png", box=box))
    assert "<NA>" not in run("search", store, "--query", "4.png", "--box", LOWER).output


def test_what_cannot_be_answered_is_explained(store, labels, table_file):
    empty = table_file("empty.csv", "page,label,x0,y0,x1,y1", "5.png,Anna,10,10,200,90")
    sizes = table_file("sizes.csv", "page,x,y,width,height", "1.png,10,10,200,90")
    for words, message in [
        (["identify", store, "--labels", labels, "--regions", sizes], "no columns x0"),
        (["identify", store, "--labels", empty, "--per", "line"], "no page or box that holds writing"),
        (["identify", store, "--labels", labels, "--regions", table_file("r.csv", "page", "x.png")], "names a page"),
        (["identify", store, "--labels", labels, "--regions", labels, "--per", "line"], "not both"),
        (["segment", store, "--per", "line", "--pages", "5.png"], "has lines of handwriting"),
        (["search", store, "--box", UPPER], "page of the store"),
        (["search", store, "--query", "5.png", "--box", "10,10,200,90"], "holds no writing"),
        (["search", store, "--query", "1.png", "--box", "1,2,3"], "x0,y0,x1,y1"),
    ]:
        assert message in run(*words, code=2).output
    with pytest.raises(UsageError, match="page or line"):
        hands.segment(store, per="word")


@pytest.fixture(scope="module")
def codex(data, tmp_path_factory, scheduler):
    folder = tmp_path_factory.mktemp("codex")
    (folder / "scans").mkdir()
    for page in ("f02r", "f03r", "f04r", "f05r", "f06r", "f22r"):
        shutil.copy(data / f"hands/codex/{page}.webp", folder / "scans")
    return analyze(folder / "scans", folder / "store", scheduler=scheduler)


def test_the_second_scribe_begins_on_folio_22(codex):
    table = hands.segment(codex, per="line")
    ((page, line),) = table.loc[table["change"], ["page", "line"]].values
    assert page == "f22r.webp" and abs(line - 3) <= 1  # the edition has its fourth line


def test_three_glossators_are_told_apart_on_pages_without_labels(codex, data, tmp_path):
    truth, found = pd.read_csv(data / "hands/codex/glosses.csv"), []
    for page, own in truth.groupby("page"):
        truth[truth["page"] != page].to_csv(tmp_path / "labels.csv", index=False)
        own.drop(columns="label").to_csv(tmp_path / "regions.csv", index=False)
        found.append(
            hands.identify(codex, tmp_path / "labels.csv", regions=tmp_path / "regions.csv").set_index(own.index)
        )
    is_right = pd.concat(found)["nearest_label"].sort_index() == truth["label"]
    assert is_right.groupby(truth["label"]).mean().mean() > 0.72


@pytest.fixture(scope="module")
def with_print(data, tmp_path_factory, scheduler):
    folder = tmp_path_factory.mktemp("print")
    (folder / "scans").mkdir()
    shutil.copy(data / "faults/pages/stranger-print-1762.webp", folder / "scans/print.webp")
    cv2.imwrite(str(folder / "scans/written.png"), SCRIBES["anna"].write(0))
    return analyze(folder / "scans", folder / "store", scheduler=scheduler)


def test_printed_lines_have_no_hand(with_print, caplog):
    table = hands.segment(with_print, per="line")
    assert set(table["page"]) == {"written.png"} and "Left out, print: print.webp" in caplog.text


def test_a_box_of_print_has_no_hand_unless_the_user_names_one(with_print, table_file):
    found = hands.search(with_print, query="print.webp", box=(100, 200, 900, 600))
    assert found[["match_page", "same_hand", "note"]].values.tolist() == [["written.png", 0.01, "print"]]
    regions = table_file("regions.csv", "page,x0,y0,x1,y1", "print.webp,100,200,900,600")
    row = hands.identify(with_print, table_file("a.csv", "page,label", "written.png,A"), regions=regions).iloc[0]
    assert (row["label"], row["note"]) == ("unknown", "print") and np.isnan(row["confidence"])
    row = hands.identify(with_print, table_file("b.csv", "page,label", "print.webp,B"), regions=regions).iloc[0]
    assert row["label"] == "B"
