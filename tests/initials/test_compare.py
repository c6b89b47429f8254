import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gpustroke.collection.initials import compare
from gpustroke.errors import UsageError
from gpustroke.synthetic.canvas import scan
from gpustroke.synthetic.initials import STYLES, cut_block


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from(list(STYLES)), st.floats(-7, 7), st.floats(0.6, 1.6))
def test_turn_and_scale_are_recovered_and_nothing_differs(seed, style, turn, scale):
    rng = np.random.default_rng(seed)
    block, matrix = cut_block(rng, style), cv2.getRotationMatrix2D((160, 160), turn, scale)
    matrix[:, 2] += 180 * scale - 160
    found = compare(scan(block, rng), scan(cv2.warpAffine(block, matrix, (round(370 * scale),) * 2), rng))
    assert found.alignment.same_block
    assert (found.alignment.turn, found.alignment.scale) == pytest.approx((turn, scale), rel=0.01, abs=0.1)
    assert found.alignment.transform[:2] @ [40, 280, 1] == pytest.approx(matrix @ [40, 280, 1], abs=1.5)
    assert found.differences["area_px"].sum() < 0.005 * block.size


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_an_impression_on_its_side_or_upside_down_is_aligned(quarters):
    rng = np.random.default_rng(quarters)
    block = cut_block(rng, "vines")[:, 10:]
    found = compare(scan(block, rng), np.rot90(scan(block, rng), quarters))
    assert found.alignment.same_block and found.differences.empty
    assert found.alignment.turn % 360 == pytest.approx(90 * quarters, abs=0.1)


def test_a_fine_crack_is_found_and_neither_heavier_inking_nor_the_text_beside():
    rng = np.random.default_rng(1)
    block, crack = np.pad(cut_block(rng, "vines"), 20), np.zeros((360, 360), np.uint8)
    crack[45:315, 70:72] = 1
    later = (1.4 * cv2.GaussianBlur(block, (0, 0), 0.8)).clip(0, 1) * (1 - crack)
    later[100:130, 345:355] = 1
    found = compare(scan(block, rng), scan(later, rng))
    assert found.overlay.only_first[(crack > 0) & (block > 0.9)].mean() > 0.7
    assert found.differences["only_in"].eq("first").all()
    assert found.differences["x0"].min() >= 66 and found.differences["x1"].max() <= 75


@pytest.mark.parametrize("style", STYLES)
def test_two_blocks_of_one_letter_are_not_the_same(style, monkeypatch):
    monkeypatch.setattr("gpustroke.synthetic.initials._LETTERS", "M")
    rng = np.random.default_rng(0)
    found = compare(*(scan(cut_block(rng, style), rng) for _ in range(2)))
    assert not found.alignment.same_block and found.differences.empty


def test_names_are_plain_text_and_no_input_is_overwritten(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / r"$\oops$.png"
    cv2.imwrite(str(path), scan(cut_block(rng, "dotted"), rng))
    compare(path, path, tmp_path / "out.png")
    assert cv2.imread(str(tmp_path / "out.png")).std() > 30
    with pytest.raises(UsageError, match="one of the two images"):
        compare(path, path, path)
    with pytest.raises(UsageError, match="blank"):
        compare(path, np.full((50, 50), 200, np.uint8))
