"""A page on its side, upside down or skewed is measured along its own lines, in the coordinates of its image."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpustroke
from gpustroke.collection.hands import example_boxes
from gpustroke.geometry.turning import Turn, upright_components
from gpustroke.hands.traits import TRAITS
from gpustroke.imaging.components import Components
from gpustroke.synthetic.scribes import SCRIBES


@given(st.integers(0, 3), st.integers(0, 99))
def test_quarter_turns_equal_numpys_and_keep_the_numbers(quarters, seed):
    mask = np.random.default_rng(seed).random((9, 14)) < 0.3
    found = Components.of(mask)
    rows, columns = np.nonzero(mask)
    pixels = np.column_stack([columns, rows])
    turned = Turn.levelling(90 * quarters, mask.shape).points(pixels).astype(int)
    assert np.rot90(mask, -quarters)[turned[:, 1], turned[:, 0]].all()
    np.testing.assert_array_equal(upright_components(found, mask, quarters).label_at(turned), found.label_at(pixels))


@pytest.mark.parametrize("slant", [0, 20])
def test_a_skew_changes_neither_slant_nor_pen_angle(slant):
    scribe, angles = replace(SCRIBES["bede"], slant=slant), []
    level = np.pad(scribe.write(0), 120, constant_values=230)
    for degrees in (0, -9, 5):
        matrix = cv2.getRotationMatrix2D(np.divide(level.shape[::-1], 2), degrees, 1)
        image = cv2.warpAffine(level, matrix, level.shape[::-1], flags=cv2.INTER_CUBIC, borderValue=230)
        hand = gpustroke.analyze(image, analyses="hands", device="cpu").hands.iloc[0]
        assert hand["line_angle"] == pytest.approx(degrees, abs=1)
        angles.append([hand["slant"], hand["pen_angle"]])
    assert angles[0] == pytest.approx([scribe.slant, scribe.pen_angle], abs=5)
    assert np.abs(np.subtract(angles, angles[0])).max() < 2


@pytest.fixture(scope="module")
def manuscript(data):
    path = sorted((data / "public-domain").glob("*.webp"))[0]
    image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    return image, gpustroke.analyze(image, analyses="strokes,hands", device="cpu")


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_manuscript_has_the_same_hand_and_letterforms(manuscript, quarters):
    image, upright = manuscript
    turned = gpustroke.analyze(np.rot90(image, quarters), analyses="strokes,hands", device="cpu")
    assert (np.rot90(turned.ink, -quarters) != upright.ink).mean() < 0.01 * upright.ink.mean()
    before, after = upright.hands.iloc[0], turned.hands.iloc[0]
    assert (after["line_angle"] - before["line_angle"]) % 360 == pytest.approx(90 * quarters, abs=0.6)
    # A sample of the contours stands for a full page, and a turn changes that sample.
    for trait in TRAITS:
        assert abs(trait.change(before[trait.column], after[trait.column])) < trait.tolerance, trait.name
    assert abs(after["slant"] - before["slant"]) < 4 and abs(after["pen_angle"] - before["pen_angle"]) < 4
    features = ["high", "descendent", "vertical", "horizontal"]
    means = [page.formations.query("role == 'main'")[features].mean().tolist() for page in (upright, turned)]
    assert means[1] == pytest.approx(means[0], rel=0.15, abs=0.02)
    for x0, y0, x1, y1 in example_boxes(turned.tables["hands"]).values():
        assert (y1 - y0 > x1 - x0) == quarters % 2 and turned.ink[y0:y1, x0:x1].mean() > 0.05
