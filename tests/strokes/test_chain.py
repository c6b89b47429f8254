import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.measure import euler_number

import gpustroke
from gpustroke.imaging.quality import match_points
from gpustroke.synthetic.canvas import coverage, scan
from gpustroke.synthetic.shapes import SHAPES
from gpustroke.synthetic.sheets import hatch_sheet, stroke_sheet
from tests.drawing import line, scanned
from tests.kernels.shapes import blobs


def counts(page):
    return [len(page.table(name)) for name in ("formations", "strokes", "knots", "endings")]


def truth(sheet, table):
    return [(row["x"], row["y"]) for row in sheet.truth[table]], np.array([r["width"] for r in sheet.truth[table]])


@given(st.floats(0, 180), st.floats(6, 24), st.floats(0, 1))
def test_length_and_width_of_a_line_at_any_angle(angle, width, shift):
    dx, dy = 70 * np.cos(np.radians(angle)), 70 * np.sin(np.radians(angle))
    page = gpustroke.analyze(scanned([line(100 + shift - dx, 100 - dy, 100 + shift + dx, 100 + dy, width)]), dpi=254)
    (stroke,) = page.strokes.itertuples()
    assert stroke.kind == "open"
    assert stroke.width_px == pytest.approx(width, rel=0.03)
    assert stroke.length_px == pytest.approx(140 + width, abs=1.5)
    assert stroke.length_mm == pytest.approx(stroke.length_px / 10)
    tips = np.array([100 + shift, 100]) + np.outer([-1, 1], [dx, dy]) * (1 + width / 140)
    assert len(match_points(page.endings[["x", "y"]], tips, max(2, width / 5))[0]) == 2


def test_a_hairline_keeps_its_width_under_the_snake():
    image = np.full((60, 200), 230, np.uint8)
    image[30:32, 20:180] = 30
    assert gpustroke.analyze(image).strokes.width_px[0] == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("spacing", ["narrow", "wide"])
@pytest.mark.parametrize("angle", [20, 30, 45, 60, 90])
def test_hatch_has_nine_knots_at_its_crossings(angle, spacing):
    sheet = hatch_sheet("", np.random.default_rng(angle), angle, spacing)
    page = gpustroke.analyze(sheet.image)
    assert counts(page) == [1, 24, 9, 12]
    assert page.formations.holes[0] == 4
    assert page.strokes.kind.value_counts().to_dict() == {"closed": 12, "half-open": 12}
    assert (page.knots.degree == 4).all()
    assert len(match_points(page.knots[["x", "y"]], truth(sheet, "knots")[0], 3)[0]) == 9


@pytest.mark.parametrize("beautify", ["principal-curve", "triple-circle"])
def test_thesis_preset_merges_steep_crossings_only(beautify):
    def knots(angle):
        image = hatch_sheet("", np.random.default_rng(0), angle, "wide").image
        return len(gpustroke.analyze(image, config="thesis", overrides={"skeleton.beautify": beautify}).knots)

    assert knots(70) == 9 and knots(10) >= 18


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_one_ending_at_each_end(shape):
    sheet = stroke_sheet("", np.random.default_rng(1), [shape] * 4)
    page = gpustroke.analyze(sheet.image)
    assert counts(page) == [4, 4, 0, 8]
    assert len(match_points(page.endings[["x", "y"]], *truth(sheet, "endings"))[0]) == 8


def test_a_long_taper_is_cut_where_it_reaches_the_body():
    taper = np.array([(20, 100), (80, 90), (290, 90), (290, 110), (80, 110)], float)
    endings = gpustroke.analyze(scanned([taper], (200, 320))).endings.sort_values("x")
    cuts = endings.x + endings.length_px * [1, -1]
    assert cuts.tolist() == pytest.approx([20 + 0.95 * 60, 290 - 20], abs=2)


def test_rough_borders_leave_no_spurs():
    assert counts(gpustroke.analyze(stroke_sheet("", np.random.default_rng(2), ["round"] * 4, 0.09).image)) == [
        4,
        4,
        0,
        8,
    ]


def test_rings_dots_and_parallel_arcs_are_kept():
    y, x = np.indices((220, 320))
    radius = np.hypot(x - 200, y - 150)
    arcs = ((np.abs(radius - 60) < 4) | (np.abs(radius - 74) < 4)) & (y < 140)
    ink = arcs | (np.abs(np.hypot(x - 50, y - 60) - 30) < 4) | (np.hypot(x - 50, y - 170) < 6)
    page = gpustroke.analyze(scan(ink, np.random.default_rng(0)))
    assert sorted(page.strokes.kind) == ["closed", "dot", "open", "open"]
    assert page.strokes.query("kind == 'closed'").length_px.item() == pytest.approx(2 * np.pi * 30, rel=0.01)
    assert (len(page.knots), len(page.endings), page.formations.holes.sum()) == (0, 4, 1)


def test_two_junctions_of_an_h_stay_apart():
    page = gpustroke.analyze(scanned([line(60, 30, 60, 170), line(130, 30, 130, 170), line(60, 100, 130, 100)]))
    assert page.knots.degree.tolist() == [3, 3]
    bar = page.strokes.query("kind == 'closed'")
    assert sorted(bar[["start_knot", "end_knot"]].iloc[0]) == [0, 1]
    assert page.regions[100, 95] == bar.stroke.item() != page.regions[50, 60]
    assert page.regions[50, 95] == -1


def test_an_ending_that_the_image_cuts_is_flagged():
    endings = gpustroke.analyze(scanned([line(-30, 90, 120, 110)])).endings.sort_values("x")
    assert endings.at_edge.tolist() == [True, False]


@given(st.integers(0, 999), st.floats(0.5, 4), st.sampled_from(["default", "thesis"]))
def test_any_mask_gives_consistent_tables(seed, size, preset):
    mask = blobs((50, 70), seed, size)
    page = gpustroke.analyze(mask, config=preset)
    np.testing.assert_array_equal(page.ink, mask)
    assert len(page.formations) == ndimage.label(mask, np.ones((3, 3)))[1]
    assert len(page.formations) - page.formations.holes.sum() == euler_number(mask, 2)
    ends = page.strokes[["start_knot", "end_knot"]].to_numpy()
    np.testing.assert_array_equal(np.bincount(ends[ends >= 0], minlength=len(page.knots)), page.knots.degree)
    assert np.isfinite(page.endings[["x", "y", "width_px", *gpustroke.strokes.features.FEATURES]]).all(axis=None)
    assert (page.strokes.width_px > 0).all()
    if preset == "default":
        assert page.strokes.area_px.sum() == mask.sum()


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (3, 2)])
@pytest.mark.parametrize("value", [False, True])
def test_tiny_and_uniform_images(shape, value):
    assert len(gpustroke.analyze(np.full(shape, value)).formations) == value
    assert gpustroke.analyze(np.full(shape, 255 * value, np.uint8)).status == "blank"


def test_snake_comes_within_a_tenth_of_a_pixel():
    turns = np.linspace(0, 2 * np.pi, 400)
    image = scan(
        coverage([100.3 + 14 * np.column_stack([np.cos(turns), np.sin(turns)])], (200, 200)), np.random.default_rng(0)
    )

    def error(iterations):
        contour = gpustroke.analyze(image, overrides={"snake.iterations": iterations}).tables["contours"]["contour"]
        return np.abs(np.hypot(*(contour.points - 100.3).T) - 14).mean()

    assert error(4) < 0.1 < error(0)


def test_a_real_page_keeps_its_counts_when_turned_or_mirrored(data):
    grey = cv2.imread(str(data / "pages/BIS-193__BIS_00_00615_0448.jpg"), cv2.IMREAD_GRAYSCALE)[500:1801, 500:1603]
    upright = counts(gpustroke.analyze(grey))
    for changed in (np.rot90(grey), grey[:, ::-1]):
        assert counts(gpustroke.analyze(changed)) == pytest.approx(upright, rel=0.03)


def test_sample_sheets_have_their_endings_at_twice_the_resolution_too(data):
    for path in sorted((data / "sheets/endings/images").glob("*/0.png")):
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        for image in (grey, cv2.resize(grey, None, fx=2, fy=2)):
            assert counts(gpustroke.analyze(image)) == [4, 4, 0, 8], path
