import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpustroke
from gpustroke.backend.arrays import to_host
from gpustroke.hands.atlas import build_atlas
from gpustroke.hands.descriptor import describe_hand
from gpustroke.hands.histograms import joint_histogram
from gpustroke.hands.outline import Borders
from gpustroke.hands.stored import HISTOGRAMS, unpack
from gpustroke.io.parquet import decode_table, encode_table
from gpustroke.pipeline import work
from gpustroke.records import Curves, flat_columns
from gpustroke.synthetic.scribes import SCRIBES, Scribe


def describe(image):
    return gpustroke.analyze(image, analyses="hands", device="cpu").tables["hands"]


def test_a_circle_is_walked_at_even_steps(device):
    turns = np.linspace(0, 2 * np.pi, 900, endpoint=False)
    circle = 50 * np.column_stack([np.cos(turns), np.sin(turns)])
    outline = Borders(Curves.from_counts(np.vstack([circle / 30, circle]), np.array([900, 900])), device).walk(
        np.pi, 8, 999
    )
    assert len(outline) == 100
    assert abs(to_host(outline.chords(10))) == pytest.approx(100 * np.sin(np.pi / 5), abs=0.01)


def test_a_value_is_shared_between_its_nearest_bins():
    counts = joint_histogram(np.array([2]), [np.array([3.25]), np.array([1.0])], (4, 3)).reshape(4, 4, 3)
    assert (counts[2, 3, 1], counts[2, 0, 1], counts.sum()) == (0.75, 0.25, 1)


@settings(max_examples=6)
@given(st.integers(-25, 35))
def test_the_slant_is_that_of_the_stems(slant):
    assert describe(Scribe(slant=slant).write(0))["slant"][0] == pytest.approx(slant, abs=2.5)


@pytest.mark.parametrize("angle", [-35, 10, 30, 55])
def test_the_pen_angle_is_that_of_the_nib(angle):
    row = describe(Scribe(pen_angle=angle, nib=(7, 2.5)).write(0))
    assert row["pen_angle"][0] == pytest.approx(angle, abs=10)


def test_a_round_pen_has_its_width_and_no_angle():
    row = describe(Scribe(nib=(3, 3)).write(0))
    assert np.isnan(row["pen_angle"][0])
    assert row["weight"][0] * row["script_size_px"][0] == pytest.approx(3, abs=0.8)


def test_the_spacing_of_minims_is_their_pitch():
    page = np.full((400, 700), 230, np.uint8)
    for line, word, minim in np.ndindex(7, 6, 5):
        x, y = 40 + 105 * word + 14 * minim, 30 + 50 * line
        page[y : y + 22, x : x + 5] = page[y : y + 4, x : x + 14] = 40
    row = describe(page)
    assert row["spacing"][0] * row["script_size_px"][0] == pytest.approx(14, rel=0.1)


def framed(page):
    page = cv2.copyMakeBorder(page, 90, 90, 90, 90, cv2.BORDER_REPLICATE)
    for inset in (60, 72, 84):
        cv2.rectangle(page, (inset, inset), (page.shape[1] - inset, page.shape[0] - inset), 40, 3)
    return page


@pytest.fixture(scope="module")
def atlas():
    rows = [describe(scribe.write(seed)) for scribe in SCRIBES.values() for seed in range(2)]
    return build_atlas(len(rows), rows.__getitem__)


@pytest.mark.parametrize(
    "change",
    [
        lambda page: cv2.resize(page, None, fx=2.5, fy=2.5, interpolation=cv2.INTER_CUBIC),
        lambda page: cv2.resize(page, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA),
        lambda page: (page[..., None] * [0.4, 0.3, 0.2] + 60).astype(np.uint8),
        framed,
    ],
    ids=["enlarged", "reduced", "brown and dull", "framed"],
)
def test_a_page_stays_itself_whatever_the_scan(atlas, change):
    vector, profile = atlas.place(describe(change(SCRIBES["bede"].write(1))))
    assert (atlas.vectors @ vector[0]).argmax() in (2, 3)
    chances = atlas.judge.chances(profile, np.zeros(8, int), atlas.profiles, np.arange(8))
    assert list(chances > 0.5) == [False, False, True, True] + [False] * 4


def ruled():
    page, random = np.full((600, 800), 230, np.uint8), np.random.default_rng(0)
    for y, x in np.ndindex(14, 14):
        page[30 + 40 * y : 33 + 40 * y, 50 + 50 * x : 50 + 50 * x + random.integers(15, 46)] = 120
    return page


def specked():
    page, random = np.full((900, 900), 230, np.uint8), np.random.default_rng(0)
    for x, y, radius in random.integers([20, 20, 2], [880, 880, 6], (200, 3)).tolist():
        cv2.circle(page, (x, y), radius, 60, -1)
    return page


@pytest.mark.parametrize(
    "image",
    [np.full((300, 300), 230, np.uint8), np.zeros((1, 1), np.uint8), Scribe().write(0, 1, 6), ruled(), specked()],
    ids=["blank", "one pixel", "six letters", "ruled", "specked"],
)
def test_too_little_writing_is_not_measured(image):
    row = describe(image)
    assert not row["enough_writing"][0]
    assert np.isnan([row["slant"][0], row["script_size_px"][0], row["joins"][0]]).all()
    assert list(row) == list(describe(Scribe().write(0)))


def test_what_is_stored_does_not_grow_with_the_writing():
    page = Scribe().write(0)
    small, large = describe(page), describe(np.tile(page, (4, 4)))
    assert large["writing"][0] == pytest.approx(16 * small["writing"][0], rel=0.1)
    sizes = [decode_table(encode_table(row), list(row)).nbytes for row in (large, small)]
    assert sizes[0] < 1.01 * sizes[1] < 200_000


def test_either_device_describes_a_page_alike(device, monkeypatch):
    monkeypatch.setattr(work, "rounded", lambda columns, table: columns)  # as `hands` gets the strokes
    page = gpustroke.analyze(SCRIBES["bede"].write(0), analyses="strokes,hands", device="cpu")
    expected, found = (
        page.tables["hands"],
        describe_hand(page.tables, page.grey, page.hands["line_angle"][0], device),
    )
    for name, column in flat_columns(found).items():
        assert column[0] == pytest.approx(expected[name][0], rel=0.01, abs=0.05), name
    for name in (*HISTOGRAMS, "patches"):
        first, second = (unpack(row, name).astype(float) for row in (found, expected))
        assert abs(first - second).sum() < 0.05 * second.sum(), name
