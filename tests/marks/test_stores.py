import io
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from gpustroke.cli import main
from gpustroke.collection import marks
from gpustroke.errors import UsageError
from gpustroke.io.store.reader import open_store
from gpustroke.run.batch import analyze_collection

PAGE = "part0/0.png"


def run(*words):
    return CliRunner().invoke(main, ["marks", *map(str, words)])


def readers_of(books):
    return marks.read_marks(books / "mixed.store", "vertical", books / "mixed/labels.csv")["label"]


@pytest.fixture
def copy(books, tmp_path):
    return shutil.copytree(books / "known.store", tmp_path / "store")


def test_cluster_finds_two_readers_or_one(books, tmp_path):
    assert run("cluster", books / "mixed.store", "-o", tmp_path / "c.csv").exit_code == 0
    assert adjusted_rand_score(readers_of(books), pd.read_csv(tmp_path / "c.csv")["cluster"]) == 1
    assert "One reader" in run("cluster", books / "known.store").output
    assert marks.cluster(books / "mixed.store", labels=books / "mixed/labels.csv", reader="Bracket").readers == 1
    assert marks.cluster(books / "known.store", 3).readers == 3
    assert "One reader" not in run("cluster", books / "mixed.store", "-k", 1).output


def test_attribute_ranks_the_known_reader_first(books):
    found, is_theirs = marks.attribute(books / "mixed.store", books / "known.store"), readers_of(books) == "plain"
    assert roc_auc_score(is_theirs, found.table["fit"]) > 0.98
    assert found.table["fit"][~is_theirs].max() < 0.05
    assert set(found.reference_table["cluster"]) == set(found.table["cluster"][is_theirs])
    assert list(found.counts.sum(axis=1)) == [len(found.table), len(found.reference_table)] * 2
    assert found.table["cluster"].equals(found.table["joint_cluster"])
    assert len(found.figure(0).axes) == 4


def test_each_written_crop_is_its_own_figure(books, tmp_path):
    found = marks.attribute(books / "mixed.store", books / "known.store")
    assert replace(found, table=found.table[:3]).write_crops(tmp_path) == 3
    found.figure(2).savefig(tmp_path / "alone.png")
    page, mark = found.table.loc[2, ["page", "mark"]]
    np.testing.assert_array_equal(Image.open(tmp_path / f"{page}.{mark}.png"), Image.open(tmp_path / "alone.png"))


def test_no_mark_vouches_for_itself(books):
    table = marks.attribute(books / "known.store", books / "known.store").table
    assert not ((table["page"] == table["nearest_page_1"]) & (table["mark"] == table["nearest_mark_1"])).any()
    assert table["fit"].mean() == pytest.approx(0.5, abs=0.02)


def test_compare_writes_plots_and_ranges(books, tmp_path):
    result = run("compare", books / "known.store", books / "mixed.store", "-o", tmp_path, "--features", "bend,tick")
    assert "The reference is known.store" in result.output
    ranges = pd.read_csv(tmp_path / "ranges.csv").set_index(["feature", "set"])
    assert ranges.loc[("bend", "known.store"), "outside_100"] == 0
    assert ranges.loc[("tick", "mixed.store"), "outside_100"] >= (readers_of(books) == "bracket").mean()
    assert Image.open(tmp_path / "pairs-chosen.png").width > 500


def test_compare_names_what_it_cannot_show(books, tmp_path):
    Image.new("L", (300, 400), 240).save(tmp_path / "blank.png")
    Image.fromarray(np.asarray(Image.open(books / "known/images" / PAGE))).save(tmp_path / "no-dpi.png")
    for name in ("blank", "no-dpi"):
        analyze_collection(tmp_path / f"{name}.png", tmp_path / name, analyses="marks", workers=1)
    words = ["compare", tmp_path / "blank", tmp_path / "no-dpi", "-o", tmp_path / "out", "--features", "width_mm"]
    result = run(*words)
    assert result.exit_code == 2
    assert "blank has no vertical marks" in result.output and "No mark has a value for width_mm" in result.output


def test_compare_by_section_and_by_any_label(books, tmp_path):
    assert set(marks.compare(books / "known.store", by="section").marks["set"]) == {"part0", "part1"}
    (tmp_path / "labels.csv").write_text("page,label\npart0/*,_$\\frac{$\n")
    figure = marks.compare(books / "known.store", labels=tmp_path / "labels.csv").histograms("thesis")
    figure.savefig(io.BytesIO())
    assert [text.get_text().split(" (")[0] for text in figure.legends[0].texts] == [
        "reference: _$\\frac{$",
        "unlabelled",
    ]


def test_corrections_outlive_an_analysis_that_numbers_marks_anew(books, copy, tmp_path):
    before = marks.read_marks(copy).query("page == @PAGE")
    rejected, renamed = before.query("kind == 'vertical'").iloc[-2:].itertuples()
    assert run("correct", copy, PAGE, rejected.mark, "--reject").exit_code == 0
    assert run("correct", copy, PAGE, renamed.mark, "--kind", "Symbol").exit_code == 0

    image = np.array(Image.open(books / "known/images" / PAGE))
    x0, y0, x1, y1 = before.iloc[0][["x0", "y0", "x1", "y1"]]
    image[y0 - 4 : y1 + 5, x0 - 4 : x1 + 5] = image[y0 - 6, x0]
    for name in ("old", "new"):
        source = tmp_path / "scans" / PAGE
        source.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(source) if name == "new" else shutil.copy(books / "known/images" / PAGE, source)
        analyze_collection(tmp_path / "scans", tmp_path / "again", analyses="marks", workers=1)
        if name == "old":
            shutil.copytree(copy / "edits", tmp_path / "again/edits")
    after = marks.read_marks(tmp_path / "again")
    assert len(after) == len(before) - 2
    assert after.query(f"y0 == {renamed.y0} and x0 == {renamed.x0}")[["mark", "kind"]].values.tolist() == [
        [renamed.mark - 1, "symbol"]
    ]
    assert list(marks.corrections(tmp_path / "again")["kind"]) == ["rejected", "symbol"]


def test_corrections_apply_to_any_columns_and_can_be_undone(copy):
    store, before = open_store(copy), marks.read_marks(copy)
    marks.correct(store, PAGE, 0, "rejected")
    marks.correct(store, PAGE, 1, "writing")

    def corrected(table, *columns):
        return store.table(table, columns).query("page == @PAGE").drop(columns="page")

    assert corrected("marks", "mark", "kind").iloc[0].tolist() == [1, "writing"]
    assert corrected("mark_strokes", "mark")["mark"].min() == 1
    assert len(corrected("marks", "bend")) == len(before.query("page == @PAGE")) - 1
    assert [run("correct", copy, PAGE, mark, "--undo").exit_code for mark in (0, 1)] == [0, 0]
    pd.testing.assert_frame_equal(marks.read_marks(copy), before)
    assert marks.corrections(copy).empty


def test_an_edited_export_corrects_all_or_nothing(copy, tmp_path):
    table = marks.read_marks(copy)[["page", "kind", "x0", "y0", "x1", "y1"]]
    table.loc[[0, len(table) - 1], "kind"] = ["Rejected ", "squiggle"]
    table.to_csv(tmp_path / "edits.csv", sep=";", index=False)
    with pytest.raises(UsageError, match=f"line {len(table) + 1}: the kind must be"):
        marks.correct_from_table(copy, tmp_path / "edits.csv")
    assert marks.corrections(copy).empty
    table[:-1].to_csv(tmp_path / "edits.csv", index=False)
    assert "Corrected 1 mark." in run("correct", copy, "--table", tmp_path / "edits.csv").output
    assert len(marks.read_marks(copy)) == len(table) - 1


def test_a_crop_and_the_overlay_show_the_mark(books):
    store = books / "known.store"
    mark = next(marks.read_marks(store, "vertical").itertuples())
    crop = marks.crop(store, mark.page, mark.mark)
    assert len(crop) == pytest.approx(1.4 * (mark.y1 - mark.y0), abs=3)
    assert crop[len(crop) // 2].min() < 0.85 * np.median(crop)
    assert (
        (marks.overlay(store, mark.page)[mark.y0 : mark.y1, mark.x0 - 12 : mark.x0] == (0, 114, 178)).all(axis=2).any()
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cluster STORE -k 0", "can form 1 to"),
        ("cluster STORE --features bent", "no feature 'bent'"),
        ("cluster STORE --kind round", "kinds of marks are"),
        ("cluster STORE --reader plain", "--labels"),
        ("attribute STORE --reference STORE --labels LABELS", "several readers"),
        ("attribute STORE --reference STORE --labels LABELS --reader Melville", "bracket, plain"),
        ("compare STORE -o OUT --reference Dante", "part0, part1"),
        ("compare STORE -o OUT --by label", "--labels"),
        (f"correct STORE {PAGE} 99 --reject", "has no mark 99"),
        ("correct STORE nowhere.png 0 --reject", "no page"),
        (f"correct STORE {PAGE} 0", "one of --kind"),
    ],
)
def test_a_wrong_call_says_what_to_do(books, tmp_path, words, message):
    places = {"STORE": books / "mixed.store", "LABELS": books / "mixed/labels.csv", "OUT": tmp_path}
    result = run(*(places.get(word, word) for word in words.split()))
    assert (result.exit_code, message in result.output) == (2, True), result.output


@pytest.mark.parametrize("features", ["bend, lean", ["bend", "lean"]])
def test_only_the_named_features_are_read(books, features):
    assert list(marks.read_marks(books / "mixed.store", features=features))[-3:] == ["y1", "bend", "lean"]
