import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpustroke
from tests.drawing import line, scanned

WIDTHS = (1.5, 2, 3, 4, 6, 10)


def bars_of(widths, rise):
    return [line(30, 60.3 + 45 * row, 230, 60.3 + 45 * row + rise, width) for row, width in enumerate(widths)]


@given(rise=st.floats(-40, 40), blur=st.floats(0.6, 1.2), contrast=st.floats(0.5, 0.9))
def test_widths_from_one_and_a_half_pixels_whatever_the_blur(rise, blur, contrast):
    strokes = gpustroke.analyze(scanned(bars_of(WIDTHS, rise), (350, 260), blur=blur, contrast=contrast)).strokes
    np.testing.assert_allclose(strokes.width_px, WIDTHS, rtol=0.15)


def test_a_blurred_hairline_among_wider_lines_is_found():
    image = scanned(bars_of(WIDTHS, -4), (350, 260), blur=1.125, contrast=0.875)
    assert len(gpustroke.analyze(image).strokes) == len(WIDTHS)


@pytest.mark.parametrize("width", [1.5, 2, 3])
def test_a_lone_thin_line_and_its_endings(width):
    page = gpustroke.analyze(scanned(bars_of([width], 31), (150, 260)))
    np.testing.assert_allclose(page.strokes.width_px, [width], rtol=0.15)
    np.testing.assert_allclose(page.endings.width_px, [width, width], rtol=0.2)
    assert np.median(page.tables["strokes"]["centreline"].points[:, 2]) == pytest.approx(width, rel=0.15)


def test_a_faded_stroke_is_not_taken_for_a_thin_one():
    image = scanned(bars_of([8, 8, 8, 5], 10), (260, 260)).astype(float)
    image[177:] += 0.55 * (np.median(image[177:], axis=0) - image[177:])
    assert gpustroke.analyze(image.astype(np.uint8)).strokes.width_px[3] == pytest.approx(5, rel=0.15)
