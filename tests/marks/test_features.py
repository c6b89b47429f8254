import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from gpustroke.marks.clusters import partition, standardized
from gpustroke.marks.feature_sets import FEATURE_SETS, evened
from gpustroke.marks.shape import POINTS, chord_area, shape_features
from gpustroke.synthetic.marks import READERS, marked_sheet
from tests.marks.drawing import STEPS, analyzed, with_lines

EVEN = np.linspace(0, 1, POINTS)


def features_of(path, text_side=-1, skew=0):
    columns = shape_features(path[None], np.ones((1, POINTS)), np.array([text_side]), skew)
    return {name: column[0] for name, column in columns.items()}


def only_mark(image, **choices):
    (mark,) = analyzed(image, **choices).marks.itertuples()
    return mark


@given(st.floats(0.1, 1.5), st.floats(0, 6.28), st.floats(20, 2000))
def test_curvature_is_a_circular_segment_over_its_chord(half_angle, turn, radius):
    arc = radius * np.exp(1j * (turn + half_angle * (2 * EVEN - 1)))
    segment = radius**2 * (half_angle - np.sin(2 * half_angle) / 2)
    assert chord_area(arc[None])[0] == pytest.approx(segment / (2 * radius * np.sin(half_angle)), rel=0.002)


@given(st.floats(-0.3, 0.3), st.floats(0.2, 20))
def test_shape_is_free_of_size_skew_and_the_side_of_the_page(skew, size):
    path = 100j * EVEN - 8 * np.sin(np.pi * EVEN) + 6 * np.exp(-14 * EVEN)
    expected = features_of(path)
    assert features_of(size * path * np.exp(1j * skew), skew=skew) == pytest.approx(expected, abs=1e-6)
    assert features_of(-path.conj(), 1) == pytest.approx(expected | {"lean": -expected["lean"]}, abs=1e-6)


def test_a_tick_is_measured_at_its_own_end():
    steps = np.where(np.arange(POINTS - 1) < 8, np.exp(1j * np.radians(90 + 50)), 1j)
    found = features_of(np.concatenate([[0], steps.cumsum()]))
    assert (found["head_tick"], found["tail_tick"], found["bracket"]) == pytest.approx((50, 0, 0), abs=1e-6)
    assert (found["head_tick_length"], found["tail_tick_length"]) == pytest.approx((8 / 64, 0), abs=0.012)


def test_waves_are_counted_and_a_plain_arc_has_none():
    wavy, arc = (features_of(1j * EVEN + s) for s in (0.01 * np.sin(8 * np.pi * EVEN), 0.1 * EVEN * (1 - EVEN)))
    assert wavy["waviness"] == pytest.approx(0.01 / np.sqrt(2), rel=0.1)
    assert wavy["waves"] == pytest.approx(3, abs=0.5)
    assert (arc["waviness"], arc["waves"]) == pytest.approx((0, 0), abs=1e-6)


def test_a_drawn_line_gives_its_own_measures(page):
    image = with_lines(page, 110 + 400j + 240j * (STEPS - 0.5) * np.exp(0.1j), width=7)
    mark = only_mark(image, dpi=254)
    assert (mark.length_px, mark.width_px, mark.width_mm) == pytest.approx((247, 7, 0.7), rel=0.1)
    # Half a pixel at each tip is 0.004 radians.
    assert (mark.angle, np.radians(mark.lean)) == pytest.approx((0.1, 0.1), abs=0.006)
    assert (mark.margin, mark.text_distance_px) == ("left", pytest.approx(page.left - 110, abs=6))
    assert mark.darkness == pytest.approx(0.35, abs=0.03)
    assert mark.intensity == pytest.approx(0.68 * page.light[300:500, 110].mean(axis=0) @ [0.3, 0.59, 0.11], rel=0.06)
    # Each round peels a pixel off both sides.
    assert mark.thinning_rounds in (3, 4, 5)
    assert mark.curvature_px < 0.5
    # A round cap on a stem, cut one width from its tip, fills 1/2 + pi/8 of its box.
    assert (mark.head_rectangularity, mark.tail_rectangularity) == pytest.approx((0.5 + np.pi / 8,) * 2, abs=0.1)


def test_three_simulated_readers_are_told_apart_by_shape(page):
    rng, names = np.random.default_rng(0), list(FEATURE_SETS["shape"])
    sheets = [(reader, marked_sheet("", page, rng, [reader])) for reader in READERS for _ in range(4)]
    marks = pd.concat(analyzed(sheet.image).marks.assign(reader=reader) for reader, sheet in sheets)
    marks = marks.query("kind == 'vertical'")
    labels = partition(standardized(*evened(marks[names].to_numpy(float), names))).labels
    assert adjusted_rand_score(marks["reader"], labels) > 0.9


def test_the_darker_side_of_a_stroke_is_told(page):
    line = 1j * (300 + 220 * STEPS) + 2 * np.sin(6 * STEPS)
    core = with_lines(page, line + 102, width=3, darkness=0.15) / page.light
    image = (
        with_lines(page, line + 100, width=8, darkness=0.25)
        * core.clip(0, 1) ** (np.arange(core.shape[1]) < 150)[:, None]
    )
    image = image.astype(np.uint8)
    right, left = only_mark(image).side_balance, only_mark(image[:, ::-1].copy()).side_balance
    assert right > 0.05
    assert left == pytest.approx(-right, abs=0.04)


def test_comparable_features_outlast_another_scan(page):
    image = with_lines(page, 120 + 1j * (400 + 220 * STEPS) - 16 * np.sin(np.pi * STEPS), width=6)
    height, width = image.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), 2.5, 1) * 2.5
    other = cv2.warpAffine(image, turn, (width * 5 // 2, height * 5 // 2), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    one, two = only_mark(image), only_mark((other * [0.8, 0.75, 0.6]).astype(np.uint8))
    for name in ("length", "width", "darkness", "bend", "bow", "text_distance"):
        assert getattr(two, name) == pytest.approx(getattr(one, name), rel=0.12), name
    assert two.lean == pytest.approx(one.lean, abs=0.5)
    assert two.curvature_px == pytest.approx(2.5 * one.curvature_px, rel=0.06)
    assert two.intensity < 0.8 * one.intensity
