import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpustroke
from gpustroke.records import Curves
from gpustroke.strokes.features import landmarks
from gpustroke.synthetic.deposit import draw_stroke
from gpustroke.synthetic.implements import IMPLEMENTS
from gpustroke.synthetic.tool_sheets import tool_sheet, tool_sheets
from gpustroke.tools.body import BODY_FEATURES, body_features
from gpustroke.tools.mdl import MdlLandmarks


def bar(darkness=lambda along, across: 1, half_width=lambda along: 0.5, width=32, length=10, paper=220, ink=70):
    """The features at the left end of a level stroke. `along` and `across` are in widths."""
    y, x = np.mgrid[: 4 * width + 1, : (length + 2) * width]
    along, across = x / width - 1, y / width - 2
    cover = ((half_width(along) - abs(across)) * width + 0.5).clip(0, 1) * (along >= 0) * (along <= length)
    grey = np.rint(paper - (paper - ink) * cover * darkness(along, across)).astype(np.uint8)
    line = np.array([[width, 2 * width, 0], [(length + 1) * width, 2 * width, 0]], np.float32)
    endings = {"stroke": np.array([0]), "x": line[:1, 0], "y": line[:1, 1], "width_px": np.array([width])}
    strokes = {"centreline": Curves(line, np.array([0, 2]))}
    return {name: values[0] for name, values in body_features(grey, strokes, endings, 8).items()}


def waves(place, period):
    return np.sin(2 * np.pi * place / period)


def test_a_plain_bar_has_no_texture_roughness_or_trend():
    ones = {"profile_dark_tip", *(f"profile_width_{name}" for name in (1, 2, 3, 4, "peak"))}
    found = bar()
    for name in BODY_FEATURES:
        assert found[name] == pytest.approx(float(name in ones), abs=0.02 if name in ones else 0.08), name


def test_streaks_and_ripples_have_opposite_directions():
    streaked = bar(lambda along, across: 1 + 0.2 * waves(across, 0.5))
    rippled = bar(lambda along, across: 1 + 0.2 * waves(along, 0.5))
    assert streaked["texture_direction"] > 0.8 and streaked["texture_streaks"] > 0.9
    assert rippled["texture_direction"] < -0.9 and rippled["texture_spread"] < 0.001
    # A cell is a quarter of the period long, and averages a sine down by sinc(1/4).
    assert streaked["texture_spread"] == pytest.approx(0.2 * np.sinc(0.25) / np.sqrt(2), rel=0.1)


def test_a_wavy_border_has_the_roughness_of_its_sine():
    # Three cells are a quarter of the period, so the chord lies on the mean line: the mean of |sine| is left.
    # The waves are a whole cell high, since interpolating between two cells flattens lower ones.
    found = bar(half_width=lambda along: 0.5 + 0.125 * waves(along, 1.5))
    assert found["border_coarse"] == pytest.approx(0.125 * 2 / np.pi, rel=0.1)
    assert found["profile_width_spread"] == pytest.approx(0.25 / np.sqrt(2), rel=0.1)


def test_taper_and_fading_are_measured():
    found = bar(lambda along, across: 1 - along / 20, lambda along: np.minimum(along / 2.5, 0.5))
    assert [found[f"profile_width_{k}"] for k in (2, 3, 4)] == pytest.approx([0.4, 0.8, 1], abs=0.06)
    assert found["profile_dark_slope"] == pytest.approx(-7.4 / 20 / 0.8, rel=0.1)


def test_a_stroke_shorter_than_two_widths_has_no_body():
    assert np.isnan(list(bar(length=1).values())).all()


@given(st.integers(20, 90), st.integers(150, 255), st.integers(20, 70))
def test_neither_resolution_nor_exposure_changes_the_features(width, paper, ink):
    def darkness(along, across):
        return 0.9 + 0.1 * waves(across, 0.6) + 0.08 * waves(along, 0.9)

    def half_width(along):
        return 0.5 + 0.05 * waves(along, 1.3)

    found = bar(darkness, half_width, width, paper=paper, ink=ink)
    assert found == pytest.approx(bar(darkness, half_width, 48), rel=0.12, abs=0.04)


def test_turning_a_page_leaves_its_features(device):
    image = tool_sheet([IMPLEMENTS["brush"], IMPLEMENTS["reed"], IMPLEMENTS["quill"]], np.random.default_rng(0))[0]
    upright = gpustroke.analyze(image, device="cpu").endings.sort_values("x")
    turned = gpustroke.analyze(cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE), device=device).endings.sort_values("y")
    gaps = abs(turned[list(BODY_FEATURES)].to_numpy() - upright[list(BODY_FEATURES)].to_numpy())
    assert len(gaps) == 6 and np.median(gaps, axis=0).max() < 0.05


@pytest.mark.parametrize("shape", [(1, 1), (2, 50), (60, 60)])
def test_a_blank_page_has_the_columns(shape):
    assert set(BODY_FEATURES) <= set(gpustroke.analyze(np.full(shape, 200, np.uint8)).endings.columns)


def roofs(apexes):
    """Endings of two straight sides, whose one corner lies at different shares of the way."""
    corners = np.array([[(-0.5, 0), (apex, 0.8), (0.5, 0)] for apex in apexes], np.float32)
    return landmarks(Curves.from_counts(corners.reshape(-1, 2), np.full(len(apexes), 3)), np.ones(len(apexes)))


def test_mdl_draws_the_middle_landmark_to_the_corner_of_new_endings_too():
    rng = np.random.default_rng(0)
    model, new = MdlLandmarks().fit(roofs(rng.uniform(-0.4, 0.4, 40))), roofs(np.linspace(-0.35, 0.35, 15))
    assert model.lengths_[-1] < 0.8 * model.lengths_[0]
    aligned = model.transform(new)
    assert np.ptp(new[..., 1].argmax(axis=1)) >= 12 and np.ptp(aligned[..., 1].argmax(axis=1)) <= 4
    assert aligned[:, [0, -1]] == pytest.approx(new[:, [0, -1]], abs=1e-6)
    assert (np.diff(aligned[..., 0]) > 0).all()
    assert (model.transform(new[3:4]) == aligned[3:4]).all()


def test_the_simulator_draws_nine_tools_in_strokes_and_letters():
    sheets = list(tool_sheets(np.random.default_rng(0), 1))
    assert {sheet.name for sheet in sheets[:-1]} == {
        f"{t}/{k}-0.png" for t in IMPLEMENTS for k in ("strokes", "letters")
    }
    assert len(IMPLEMENTS) == len(sheets[-1].truth["drawing"]) == 9
    for sheet in sheets:
        assert sheet.image[sheet.mask].mean() < 0.85 * sheet.image[~sheet.mask].mean()
        assert not (sheet.mask[[0, -1]].any() or sheet.mask[:, [0, -1]].any())
    assert (next(tool_sheets(np.random.default_rng(0), 1)).image == sheets[0].image).all()


@pytest.mark.parametrize(("degrees", "share"), [(90, 1), (0, IMPLEMENTS["metal-nib"].thickness)])
def test_a_broad_nib_draws_thick_across_its_edge_and_thin_along_it(degrees, share):
    ink, mask, nib = np.zeros((100, 300), np.float32), np.zeros((100, 300), bool), IMPLEMENTS["metal-nib"]
    draw_stroke(ink, mask, np.array([40, 260]) + 50.25j, nib, np.radians(degrees), np.random.default_rng(0))
    assert mask[:, 100:200].sum() / 100 == pytest.approx(share * nib.width, abs=1)
