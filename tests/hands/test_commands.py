"""The commands and their Python functions, on a codex by simulated scribes."""

import json
import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gpustroke
from gpustroke.cli import main
from gpustroke.collection import hands
from gpustroke.errors import UsageError
from gpustroke.hands import atlas
from gpustroke.hands.texture import cooccurrence, zipf_curve
from gpustroke.pictures.hands import draw_examples
from gpustroke.synthetic.scribes import SCRIBES

WRITERS = ["anna"] * 3 + ["bede"] * 2 + [None, "bede"] + ["cuno"] * 3 + ["anna"] * 2
# Dollar signs would be mathematics to matplotlib, and 10 comes before 2 in plain order.
NAMES = [f"ms/f{number}.png" for number in range(len(WRITERS))]
NAMES[3], BLANK = "ms/f3$^$.png", "ms/f5.png"
WRITER_OF = dict(zip(NAMES, WRITERS, strict=True))


def analyze(folder, store, **choices):
    return gpustroke.analyze_collection(folder, store, analyses="hands", device="cpu", **choices).store


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hands")
    (folder / "scans/ms").mkdir(parents=True)
    for seed, (name, writer) in enumerate(WRITER_OF.items()):
        page = SCRIBES[writer].write(seed, 8) if writer else np.full((400, 700), 230, np.uint8)
        cv2.imwrite(str(folder / "scans" / name), page)
    cv2.imwrite(str(folder / "outside.png"), SCRIBES["cuno"].write(77))
    rows = [
        f"{name},{writer},{'late' if writer == 'cuno' else 'early'}" for name, writer in WRITER_OF.items() if writer
    ]
    (folder / "all.csv").write_text("\n".join(["page,label,Period", *rows]))
    return folder


@pytest.fixture(scope="module")
def store(folder, scheduler):
    return analyze(folder / "scans", folder / "store", scheduler=scheduler).folder.url


@pytest.fixture(scope="module")
def thesis(folder, scheduler):
    return analyze(folder / "scans", folder / "thesis", config="thesis", scheduler=scheduler).folder.url


def run(*words, code=0):
    result = CliRunner().invoke(main, ["hands", *map(str, words)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_every_page_finds_its_scribe_and_never_itself(store, tmp_path):
    assert f"too little writing: {BLANK}" in run("search", store, "--top", 2, "-o", tmp_path / "m.csv").output
    table = pd.read_csv(tmp_path / "m.csv")
    assert list(table["rank"]) == [1, 2] * 11
    assert (table["query_page"] != table["match_page"]).all()
    assert table["query_page"].map(WRITER_OF).equals(table["match_page"].map(WRITER_OF))


def test_one_query_gives_its_rows_of_the_whole_search(store, device):
    whole = hands.search(store, 99, device=device).query("query_page == 'ms/f7.png'")
    one = hands.search(store, 99, "ms/f7.png")
    assert list(one["match_page"]) == list(whole["match_page"])
    assert list(one["same_hand"] > 0.5) == [True] * 2 + [False] * 8


def test_an_outside_image_finds_its_scribe(store, folder):
    cv2.imwritemulti(str(folder / "two.tif"), [SCRIBES[name].write(8) for name in ("anna", "cuno")])
    for query in (folder / "outside.png", folder / "two.tif#2", cv2.imread(str(folder / "outside.png"))):
        assert set(hands.search(store, 3, query)["match_page"].map(WRITER_OF)) == {"cuno"}
    assert "two.tif#1" in run("search", store, "--query", folder / "two.tif", code=2).output


def test_an_unlabelled_scribe_is_unknown(store, tmp_path):
    (tmp_path / "l.csv").write_text("page,label\nms/f0.png,anna\nms/f4*,bede\n")
    run("identify", store, "--labels", tmp_path / "l.csv", "-o", tmp_path / "i.csv")
    table = pd.read_csv(tmp_path / "i.csv")
    assert list(table["label"]) == [writer if writer in ("anna", "bede") else "unknown" for writer in WRITERS]
    assert list(table.query("given")["page"]) == ["ms/f0.png", "ms/f4.png"]


@pytest.mark.parametrize("verb", ["cluster", "segment"])
def test_the_hands_are_found_without_labels(store, tmp_path, verb):
    assert "Hands: 3." in run(verb, store, "-o", tmp_path / "t.csv").output
    table = pd.read_csv(tmp_path / "t.csv").set_index("page")
    numbers = {"anna": "hand 1", "bede": "hand 2", "cuno": "hand 3", None: ""}
    assert list(table["label"].fillna("").items()) == [(name, numbers[writer]) for name, writer in WRITER_OF.items()]
    assert table["note"].dropna().to_dict() == {BLANK: "too little writing"}
    assert np.isnan(table["confidence"][BLANK])


def test_changes_are_listed_and_plotted(store, tmp_path):
    assert "Changes: 3." in run("segment", store, "--pages", "ms", "--plot", tmp_path / "p.png").output
    assert cv2.imread(str(tmp_path / "p.png")).std() > 10
    assert list(hands.segment(store).query("change")["page"]) == [NAMES[3], NAMES[7], NAMES[10]]
    assert list(hands.segment(store, "ms/f[0-2].png")["label"]) == ["hand 1"] * 3


def test_scores_come_by_period_and_beside_the_baseline(store, folder):
    figures = json.loads(run("evaluate", store, "--labels", folder / "all.csv", "--by", "period", "--json").stdout)
    assert (figures["queries"], figures["top1"], figures["map"], figures["too_little_writing"]) == (11, 1, 1, [BLANK])
    assert {period: row["baseline"]["queries"] for period, row in figures["by"].items()} == {"early": 8, "late": 3}
    assert "colour and size" in run("evaluate", store, "--labels", folder / "all.csv").output


def test_pages_of_one_group_do_not_find_each_other(store, tmp_path):
    (tmp_path / "l.csv").write_text("page,label,group\nms/f[0-2].png,anna,a\nms/f1?.png,anna,b\nms/f[7-9].png,cuno,c\n")
    assert hands.evaluate(store, tmp_path / "l.csv")["queries"] == 5


def test_a_later_row_keeps_the_group_and_the_period_of_earlier_ones(store, tmp_path):
    rows = ["ms/*,,b,late", "ms/f[0-2].png,,a,early", "ms/f[0-2].png,anna", "ms/f1?.png,anna", "ms/f[7-9].png,cuno"]
    (tmp_path / "l.csv").write_text("\n".join(["page,label,group,period", *rows, "ms/f[46].png,Unknown."]))
    figures = hands.evaluate(store, tmp_path / "l.csv", "period")
    assert (figures["hands"], figures["queries"]) == (2, 5)
    assert {period: row["queries"] for period, row in figures["by"].items()} == {"early": 3, "late": 2}


def test_a_page_named_by_its_scan_does_not_match_itself(store, folder):
    by_path, by_name = (hands.search(store, 99, query) for query in (folder / "scans/ms/f7.png", "ms/f7.png"))
    pd.testing.assert_frame_equal(by_path, by_name)


def test_an_outside_image_is_not_taken_for_its_namesake(folder, tmp_path):
    store = analyze(folder / "outside.png", tmp_path / "one")
    cv2.imwrite(str(tmp_path / "outside.png"), SCRIBES["anna"].write(3))
    found = hands.search(store, query=tmp_path / "outside.png")
    assert found[["query_page", "match_page"]].to_numpy().tolist() == [[str(tmp_path / "outside.png"), "outside.png"]]
    assert "no other page" in run("search", store.folder.url).output


def test_the_answer_never_overwrites_the_labels(store, folder, tmp_path):
    copy = shutil.copy(folder / "all.csv", tmp_path)
    assert "overwritten" in run("identify", store, "--labels", copy, "-o", copy, code=2).output
    assert (tmp_path / "all.csv").read_bytes() == (folder / "all.csv").read_bytes()


def test_evidence_names_what_differs(store, folder, tmp_path):
    evidence = hands.compare(store, "ms/f0.png", folder / "outside.png")
    assert "slant: B leans more to the left" in str(evidence)
    assert evidence.same_hand < 0.1
    assert all(crop.min() < 100 < crop.max() for crop in evidence.crops["slant"])
    assert not hands.compare(store, "ms/f0.png", "ms/f1.png").table["differs"].any()
    assert (
        "B leans more to the left" in run("compare", store, "ms/f0.png", NAMES[3], "--plot", tmp_path / "e.pdf").output
    )
    assert (tmp_path / "e.pdf").read_bytes().startswith(b"%PDF")


def test_examples_are_framed_on_the_page(store):
    page = gpustroke.open_store(store).page("ms/f4.png")
    picture, boxes = np.full((*page.ink.shape, 3), 255, np.uint8), hands.example_boxes(page.tables["hands"])
    draw_examples(picture, boxes)
    x0, y0, x1, y1 = boxes["slant"]
    assert picture[y1, (x0 + x1) // 2, 0] == 0
    assert page.ink[y0:y1, max(x0, 0) : x1].mean() > 0.05


def test_the_thesis_ranks_by_the_difference_of_the_zipf_areas(thesis, folder, tmp_path):
    def area(name):
        grey = cv2.imread(str(folder / "scans" / name), 0)
        return np.mean([zipf_curve(m)[1] for m in cooccurrence(grey, [(1, 0), (1, -1), (0, -1), (-1, -1)])])

    for query in ("ms/f0.png", folder / "outside.png"):
        table = hands.search(thesis, 4, query)
        expected = [abs(area(name) - area(query)) for name in table["match_page"]]
        assert list(table["distance"]) == pytest.approx(expected, abs=1e-4)
    assert hands.evaluate(thesis, folder / "all.csv", method="haralick")["method"] == "haralick"
    assert "unknown" not in set(hands.identify(thesis, folder / "all.csv").query("note.isna()")["label"])
    run("zipf", thesis, "ms/f0.png", NAMES[3], "-o", tmp_path / "z.png")
    assert cv2.imread(str(tmp_path / "z.png")).std() > 10
    assert len(hands.texture_plot(thesis, "ms/f0.png").axes[0].lines) == 1


def test_the_index_follows_the_pages_and_learns_from_a_sample(store, folder, tmp_path, monkeypatch, device):
    hands.cluster(store)
    copy = shutil.copytree(store, tmp_path / "copy")
    analyze(folder / "outside.png", copy)
    monkeypatch.setattr(atlas, "MOST_LEARNED", 9)
    monkeypatch.setattr(atlas, "_PAGES_A_BATCH", 2)
    table = hands.search(copy, 1, device=device).replace(WRITER_OF | {"outside.png": "cuno"})
    assert len(table) == 12
    assert table["query_page"].equals(table["match_page"])


def test_a_store_of_one_page_answers(folder, tmp_path):
    store = analyze(folder / "outside.png", tmp_path / "one")
    assert hands.search(store).empty
    assert list(hands.segment(store)["label"]) == list(hands.cluster(store)["label"]) == ["hand 1"]
    assert hands.compare(store, "outside.png", SCRIBES["cuno"].write(5)).same_hand > 0.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["search", "--query", BLANK], "too little writing"),
        (["search", "--query", "f99.png"], "neither a page"),
        (["search", "--top", 0], "at least one"),
        (["search", "--method", "zipf"], "--config thesis"),
        (["cluster", "--threshold", 50], "between 0 and 1"),
        (["cluster", "-o", "groups.txt"], "-o must name"),
        (["segment", "--pages", "other"], "No page"),
        (["segment", "--plot", "plot.csv"], ".png"),
        (["zipf", "ms/f0.png", "-o", "z.png"], "--config thesis"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(store, words, message):
    assert message in run(words[0], store, *words[1:], code=2).output


def test_labels_that_cannot_be_scored_are_refused(store, folder, tmp_path):
    (tmp_path / "l.csv").write_text("page,label\nms/f0.png,anna\nms/f4.png,bede\n")
    with pytest.raises(UsageError, match="two pages"):
        hands.evaluate(store, tmp_path / "l.csv")
    with pytest.raises(UsageError, match="no column 'century'"):
        hands.evaluate(store, folder / "all.csv", "century")
