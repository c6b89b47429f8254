import json
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

from gpustroke.cli import main
from gpustroke.collection import tools
from gpustroke.errors import UsageError
from gpustroke.io.model_files import read_model, write_model
from gpustroke.io.read.labels import read_labels
from gpustroke.io.store.reader import open_store
from gpustroke.pictures.tools import tool_colours
from gpustroke.run.batch import analyze_collection
from tests.tools.conftest import QUICK
from tests.tools.sheets import TOOLS


def run(*arguments):
    return CliRunner().invoke(main, ["tools", *map(str, arguments)], catch_exceptions=False)


def test_the_tools_of_an_unseen_drawing_are_named(workshop, store, model):
    found = tools.predict(store, model, pages="drawing.png")
    truth, _ = read_labels(workshop / "drawing.csv", ["drawing.png"]).at("drawing.png", found["x"], found["y"])
    assert len(found) >= 32 and (found["label"] == truth).mean() > 0.85
    assert (found["confidence"].isna() == (found["label"] == "unknown")).all()
    assert found["confidence"].dropna().between(1 / len(TOOLS), 1).all() and found["simulated_training"].all()


@pytest.mark.parametrize("per", ["stroke", "formation", "page"])
def test_every_unit_gets_one_vote(store, model, per):
    found, units = tools.predict(store, model, per=per), open_store(store).table(f"{per}s")
    keys = list(dict.fromkeys(["page", per]))
    assert found[keys].to_numpy().tolist() == units[keys].to_numpy().tolist()
    trained = found[found["page"].str.contains("/") & (found["endings"] > 0)]
    assert (trained["label"] == trained["page"].str.split("/").str[0]).mean() > 0.9


def test_what_cannot_be_judged_is_unknown(store, model):
    assert tools.predict(store, model, pages="blank.png").empty
    blank = tools.predict(store, model, per="page", pages="blank.png").iloc[0]
    assert (blank["label"], blank["endings"]) == ("unknown", 0) and np.isnan(blank["confidence"])
    cut = tools.predict(store, model, pages="cut.png").sort_values("x").iloc[0]
    assert cut["x"] < 1 and cut["label"] == "unknown" and np.isnan(cut["novelty"])
    assert tools.tool_map(store, model, "blank.png", legend=False).shape == (200, 200, 3)


@pytest.mark.parametrize("left_out", ["black-chalk", "brush"])
def test_a_tool_left_out_of_training_is_mostly_unknown(store, labels, left_out):
    model = tools.train(store, labels, pages=[f"{name}/*" for name in TOOLS if name != left_out])
    assert (tools.predict(store, model, pages=f"{left_out}/*")["label"] == "unknown").mean() > 0.6


@pytest.mark.parametrize("choices", [{"classifier": "knn"}, {"landmarks": "mdl", "abstain": 0, **QUICK}], ids=str)
def test_a_model_file_predicts_as_the_model_did(store, labels, tmp_path, choices, device):
    trained = tools.train(store, labels, tmp_path / "model", device, **choices)
    pd.testing.assert_frame_equal(tools.predict(store, tmp_path / "model", "cpu"), tools.predict(store, trained))


def test_numpy_numbers_are_saved_as_choices(store, labels, tmp_path):
    tools.train(store, labels, tmp_path / "model", keep=np.int64(6), C=np.float32(10), gamma=0.5, seed=np.int64(1))
    assert tools.load_model(tmp_path / "model").recipe.keep == 6


@pytest.mark.parametrize("choice", [{"keep": 2.5}, {"features": ["endings"]}], ids=str)
def test_a_choice_of_the_wrong_type_is_named(store, labels, choice):
    with pytest.raises(UsageError, match=next(iter(choice))):
        tools.train(store, labels, **choice)


def test_a_model_file_records_what_it_learned_from(store, model):
    loaded, endings = tools.load_model(model), open_store(store).table("endings")
    assert loaded.classes == list(TOOLS) and loaded.facts["simulated"]
    assert loaded.facts["settings"]["endings.tolerance"] == open_store(store).settings["endings.tolerance"]
    counts = {row["page"]: row["endings"] for row in loaded.facts["pages"]}
    assert counts == endings[endings["page"].str.contains("/")].groupby("page").size().to_dict()


def test_a_failed_page_is_named_and_not_passed_over(workshop, model, scheduler, tmp_path):
    (tmp_path / "torn.png").write_text("no image")
    analyze_collection(
        [workshop / "images" / "cut.png", tmp_path / "torn.png"], tmp_path / "store", scheduler=scheduler
    )
    result = run("predict", tmp_path / "store", "--model", model, "--per", "page")
    assert "torn.png" in result.stderr and "cut.png" in result.stdout


def test_a_store_measured_in_another_way_is_refused(workshop, model, tmp_path):
    overrides = {"endings.min_length": 2, "ink.find_page": False}
    analyze_collection(workshop / "images" / "cut.png", tmp_path / "other", overrides=overrides, workers=1)
    with pytest.raises(UsageError, match=r"model's: endings.min_length is 2.0 in the store and [\d.]+ in the model\."):
        tools.predict(tmp_path / "other", model)


def test_bad_model_files_are_refused(store, labels, model, tmp_path):
    (tmp_path / "cut").write_bytes(model.read_bytes()[:5000])
    np.savez(tmp_path / "pickled.npz", facts=np.array([{}]))
    write_model(tmp_path / "newer", read_model(model)[0] | {"format_version": 99}, {})
    write_model(tmp_path / "hollow", read_model(model)[0], {})
    cases = {"cut": "damaged", "pickled.npz": "not a model", "newer": "newer", "hollow": "again", "none": "Cannot read"}
    for name, message in cases.items():
        with pytest.raises(UsageError, match=message):
            tools.predict(store, tmp_path / name)


def test_neither_a_model_nor_a_table_overwrites_the_labels(store, labels, tmp_path):
    copy = shutil.copy(labels, tmp_path)
    for verb in ("train", "evaluate"):
        assert run(verb, store, "--labels", copy, "-o", copy).exit_code == 2
    assert (tmp_path / "labels.csv").read_bytes() == labels.read_bytes()


def test_evaluate_prints_json_and_writes_its_cases_and_plot(store, labels, tmp_path):
    plot, table = tmp_path / "plot.svg", tmp_path / "cases.csv"
    figures = json.loads(
        run("evaluate", store, "--labels", labels, "--folds", 3, "--json", "--plot", plot, "-o", table).stdout
    )
    cases = pd.read_csv(table)
    assert figures["accuracy"] == pytest.approx((cases["label"] == cases["truth"]).mean())
    assert figures["accuracy_interval"][0] < figures["accuracy"] and figures["accuracy"] > 0.85
    assert figures["simulated"] and not figures["leaks"] and figures["pages"]["pages"] == 12
    assert cases.groupby("page")["fold"].nunique().max() == 1 and cases["confidence"].dropna().is_monotonic_increasing
    assert "Trained on simulated sheets" in plot.read_text()


def test_groups_are_held_out_in_turn_and_a_page_without_endings_is_wrong(store, write_labels):
    rows = [f"{name}/{day}.png,{name},day {day}" for name in TOOLS for day in range(3)]
    evaluation = tools.evaluate(store, write_labels("page,label,group", *rows, "blank.png,reed,day 0"), **QUICK)
    assert evaluation.figures["folds"] == 3 and evaluation.cases.groupby("group")["fold"].nunique().max() == 1
    assert evaluation.figures["pages"]["accuracy"] == pytest.approx(12 / 13)


def test_finer_folds_and_simulation_are_called_by_their_names(store, labels):
    options = ("--split", "ending", "--folds", 2, "--classifier", "knn", "--grouping", "dry-fluid")
    text = run("evaluate", store, "--labels", labels, *options).stdout
    assert all(part in text for part in ("too high", "simulated", "2 classes", "95% interval", "chance", "F-score"))


def test_leave_one_out_and_the_shuffled_control(store, labels):
    assert tools.evaluate(store, labels, leave_one_out=True, grouping="reed-metal", **QUICK).figures["folds"] == 6
    shuffled = [tools.evaluate(store, labels, shuffle=True, seed=seed, folds=3, **QUICK) for seed in range(3)]
    assert np.mean([each.figures["forced"]["balanced_accuracy"] for each in shuffled]) < 0.4


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["brush/*,brush", "reed/0.png,reed"], "Missing: a second group of reed"),
        (["brush/*,brush", "reed/*,Unknown"], "from 2 to 40 classes, and name 1: brush"),
        (["brush/*,brush", "reed/*,reed", "blank.png,quill"], "quill has 0"),
    ],
)
def test_too_little_data_says_what_is_missing(store, write_labels, rows, message):
    result = run("evaluate", store, "--labels", write_labels("page,label", *rows))
    assert result.exit_code == 2 and message in result.stderr


def test_one_sheet_with_boxes_trains_with_a_warning(workshop, store, tmp_path):
    result = run("train", store, "--labels", workshop / "drawing.csv", "-o", tmp_path / "model")
    assert "only one group or page of black-chalk" in result.stderr and "simulated" in result.stdout
    pages = tools.predict(store, tmp_path / "model", per="page", pages="*/*")
    assert (pages["nearest"] == pages["page"].str.split("/").str[0]).mean() > 0.8


def test_labels_stay_text_in_plots(store, write_labels):
    labels = write_labels("page,label", r"brush/*,$\oops$", "reed/*,=1+1")
    figure = tools.confusion_plot(tools.evaluate(store, labels, folds=2, **QUICK))
    figure.draw_without_rendering()
    assert [text.get_text() for text in figure.axes[0].get_yticklabels()] == [r"$\oops$", "=1+1"]


def test_the_map_shows_each_stroke_in_its_tool_s_colour(store, model, tmp_path):
    result = run("predict", store, "--model", model, "--per", "page", "--pages", "reed/0.png", "--maps", tmp_path)
    assert "reed" in result.stdout and "simulated" in result.stdout and (tmp_path / "reed" / "0.png.png").exists()
    inked = tools.tool_map(store, model, "reed/0.png", legend=False)[open_store(store).page("reed/0.png").ink]
    colours = tool_colours(TOOLS)
    assert min(colours, key=lambda name: np.linalg.norm(np.median(inked, axis=0) - colours[name])) == "reed"


def test_pages_that_are_mapped_together_look_as_they_do_alone(store, model, tmp_path):
    pages = ["blank.png", "brush/1.png", "drawing.png"]
    assert tools.write_tool_maps(store, model, tmp_path, pages=pages) == 3
    for page in pages:
        assert np.array_equal(Image.open(tmp_path / f"{page}.png"), tools.tool_map(store, model, page))


def test_ten_shapes_on_held_out_sheets(data, scheduler, tmp_path):
    analyze_collection(data / "sheets/endings/images", tmp_path / "store", scheduler=scheduler)
    assert tools.evaluate(tmp_path / "store", data / "sheets/endings/labels.csv").figures["accuracy"] >= 0.97
