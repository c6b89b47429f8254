"""The pen, on rings that an exactly known nib has drawn, and the angles of lines."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpustroke
from gpustroke.geometry.angles import turn_between, unrolled
from gpustroke.geometry.turning import Turn
from gpustroke.hands.pen import measure_pen
from gpustroke.hands.traits import TRAITS
from gpustroke.records import Curves
from gpustroke.synthetic.scribes import Scribe

SIZE, RADIUS = 60, 40


def rings(angle, width, thickness, blur=0.8):
    """The grey image and the strokes of nine rings. An elliptical nib's stroke is as wide as its shadow."""
    y, x = np.mgrid[:360, :360] % 120 - 59.5
    turns = np.linspace(0, 2 * np.pi, 250)

    def shadow(outwards):
        return np.hypot(width * np.cos(outwards + np.radians(angle)), thickness * np.sin(outwards + np.radians(angle)))

    cover = (shadow(np.arctan2(y, x)) / 2 - abs(np.hypot(x, y) - RADIUS) + 0.5).clip(0, 1)
    grey = cv2.GaussianBlur(220 - 170 * cover, (0, 0), blur).round().astype(np.uint8)
    ring = np.column_stack([RADIUS * np.cos(turns) + 59.5, RADIUS * np.sin(turns) + 59.5, shadow(turns)])
    points = np.vstack([ring + np.array([120 * right, 120 * down, 0]) for down, right in np.ndindex(3, 3)])
    lines = Curves.from_counts(points.astype(np.float32), np.full(9, len(turns)))
    return grey, {"centreline": lines, "role": np.full(9, "main"), "length_px": np.full(9, 2 * np.pi * RADIUS)}


def pen_of(grey, strokes, line_angle=0):
    return measure_pen(grey, strokes, Turn.levelling(line_angle, grey.shape), SIZE)


@given(angle=st.floats(-90, 90), width=st.floats(7, 14), line_angle=st.floats(-20, 20))
def test_the_nib_is_measured_against_the_line_within_its_errors(angle, width, line_angle):
    pen = pen_of(*rings(angle, width, width / 2), line_angle)
    assert abs(turn_between(angle - line_angle, pen.angle)) < pen.angle_error < 3
    assert abs(pen.nib_width - width) < pen.nib_width_error < 1
    assert pen.shading == pytest.approx(2, rel=0.05)


def test_a_blur_leaves_the_shading():
    sharp, blurred = (pen_of(*rings(30, 9, 3, blur)) for blur in (0.5, 2))
    assert blurred.shading == pytest.approx(sharp.shading, rel=0.04)


def test_a_round_pen_has_a_width_and_no_angle():
    pen = pen_of(*rings(0, 8, 8))
    assert pen.nib_width == pytest.approx(8, abs=0.2) and np.isnan([pen.angle, pen.angle_error]).all()


def test_less_writing_gives_a_larger_error():
    pages = (Scribe(2, pen_angle=40, nib=(7, 3)).write(0, lines) for lines in (3, 12))
    short, long = (gpustroke.analyze(page, analyses="hands", device="cpu").hands.iloc[0] for page in pages)
    assert short["pen_angle_error"] > long["pen_angle_error"]


def test_half_the_resolution_gives_the_same_pen(data):
    grey = cv2.imread(str(data / "hands/codex/f21v.webp"), cv2.IMREAD_GRAYSCALE)[1200:2400, 1000:2400]
    images = grey, cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    full, half = (gpustroke.analyze(image, analyses="hands", device="cpu").hands.iloc[0] for image in images)
    assert half["shading"] == pytest.approx(full["shading"], rel=0.1)
    assert half["pen_angle"] == pytest.approx(full["pen_angle"], abs=3)
    assert 2 * half["nib_width_px"] == pytest.approx(full["nib_width_px"], rel=0.1)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (20, 45, "steeper"),
        (-20, -45, "steeper"),
        (-45, -20, "flatter"),
        (-9, 6, "further anticlockwise"),
        (80, -80, "further anticlockwise"),
        (-80, 80, "further clockwise"),
    ],
)
def test_a_pen_is_steeper_only_where_it_stands_further_from_the_level(first, second, words):
    assert words in next(trait for trait in TRAITS if trait.column == "pen_angle").finding(first, second)


@given(middle=st.floats(-90, 90), offsets=st.lists(st.floats(-40, 40), min_size=1, max_size=20))
def test_angles_that_lie_together_are_plotted_together(middle, offsets):
    angles = np.append((middle + np.array(offsets) + 90) % 180 - 90, np.nan)
    plotted = unrolled(angles)
    assert np.ptp(plotted[:-1]) == pytest.approx(np.ptp(offsets), abs=1e-6) and np.isnan(plotted[-1])
    assert turn_between(angles[:-1], plotted[:-1]) == pytest.approx(0, abs=1e-6)


def test_most_plotted_angles_keep_their_values():
    assert unrolled(np.array([90.0, 85, -88])) == pytest.approx([90, 85, 92])
    assert unrolled(np.array([-9.0, 6, 30])) == pytest.approx([-9, 6, 30])
