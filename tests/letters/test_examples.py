"""The drawn examples of docs/letter-features.md, as formations and as boxes."""

import numpy as np
import pytest

import gpustroke
from docs.draw_letters import BAND, EXAMPLES, write_line
from gpustroke.strokes.letters import describe_letters
from gpustroke.strokes.letters.upright import UprightPage

# These are measured along the image's axes, and a turned letter is not what it was.
NEED_A_LEVEL_LINE = {"horizontal_symmetry", "vertical_symmetry"}


def both_values(feature, shape, space, **style):
    ink, box = write_line(shape, space, **style)
    page = gpustroke.analyze(ink, device="cpu")
    formations = {**page.tables["formations"], **UprightPage.of(page.tables, page.ink).describe_formations()}
    x, y = (formations["x0"] + formations["x1"]) / 2, (formations["y0"] + formations["y1"]) / 2
    nearest = np.hypot(x - box[::2].mean(), y - box[1::2].mean()).argmin()
    if feature == "ligature":
        box[2] = min(box[2], box[0] + 1.2 * BAND * style.get("scale", 1))
    return formations[feature][nearest], describe_letters(page.tables, page.ink, box, ["a"])[feature][0]


@pytest.mark.parametrize("style", [{}, {"scale": 0.5}, {"scale": 2}, {"skew": 9}, {"skew": -6}], ids=str)
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.feature)
def test_example_and_counterexample(example, style):
    assert both_values(example.feature, example.other, example.other_space, **style) == (example.other_value,) * 2
    if not ("skew" in style and example.feature in NEED_A_LEVEL_LINE):
        assert both_values(example.feature, example.shape, example.space, **style) == (example.value,) * 2


def test_every_feature_has_an_example():
    page = gpustroke.analyze(np.zeros((9, 9), bool), device="cpu")
    features = ["strokes", "knots", "holes", *UprightPage.of(page.tables, page.ink).describe_formations()]
    assert len(features) == 28
    assert sorted(features) == sorted(example.feature for example in EXAMPLES)
