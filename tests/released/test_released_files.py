"""Stores, labels and models of a released version open whole, and answer as they did."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import gpustroke
from tests.released.questions import QUESTIONS
from tests.released.write_archive import SHEET
from tests.viewer.conftest import Api

ARCHIVE = Path(__file__).with_name("e3643f4.zip")
REFITTED = {
    "hands-search": ["same_hand"],
    "hands-identify": ["confidence"],
    "hands-segment": ["confidence", "change_chance"],
}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    shutil.unpack_archive(ARCHIVE, folder := tmp_path_factory.mktemp("released"))
    return folder


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_answer_is_the_released_one(released, question, tmp_path):
    expected = pd.read_parquet(released / "answers" / f"{question}.parquet")
    # The released chances of one hand were wrong. What was decided by them stands.
    expected = expected.drop(columns=REFITTED.get(question, []))
    QUESTIONS[question](released)[list(expected)].to_parquet(tmp_path / "answer.parquet")
    assert len(expected)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "answer.parquet"), expected, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("question", REFITTED)
def test_the_chances_of_one_hand_fall_on_the_released_side_of_a_half(released, question):
    expected = pd.read_parquet(released / "answers" / f"{question}.parquet")[REFITTED[question]]
    found = QUESTIONS[question](released)[REFITTED[question]]
    pd.testing.assert_frame_equal(found.isna(), expected.isna())
    pd.testing.assert_frame_equal(found > 0.5, expected > 0.5)


@pytest.mark.parametrize("what", ["ink", "overlay", "svg", "iiif", "page-xml"])
def test_each_page_can_be_exported(released, what, tmp_path):
    assert gpustroke.export(released / "store", what, tmp_path) == 12


def test_the_viewer_has_its_training_and_its_model(released):
    api = Api(released / "store")
    assert api.get("training/tool")["result"]["learned"].keys() == {"charcoal", "metal-nib"}
    assert api.get("tools", page=SHEET)["page"]["label"] == "charcoal"
    assert api.get("layer", page=SHEET, table="endings")["rejected"][:3] == [False, True, False]
