import cv2
import numpy as np
import pandas as pd
import pytest

import gpustroke
from gpustroke.imaging.negatives import is_negative
from tests.drawing import bars


def test_a_negative_is_analyzed_as_its_positive_and_kept_as_it_came():
    positive, negative = (gpustroke.analyze(image, analyses="strokes,hands") for image in (bars(4), ~bars(4)))
    pd.testing.assert_frame_equal(negative.endings, positive.endings)
    np.testing.assert_array_equal(negative.tables["hands"]["appearance"], positive.tables["hands"]["appearance"])
    np.testing.assert_array_equal(negative.scan.grey, ~bars(4))


@pytest.mark.parametrize("bed", [0, 30, 255])
@pytest.mark.parametrize("margin", [20, 300])
def test_the_bed_does_not_decide(bed, margin):
    assert not is_negative(np.pad(np.tile(bars(12), 2), margin, constant_values=bed))
    assert is_negative(np.pad(~np.tile(bars(12), 2), margin, constant_values=bed))


def test_dark_paper_is_no_negative():
    assert not is_negative(bars(4) // 3)
    assert not is_negative(bars(0) // 4)


def test_an_initial_that_is_white_on_black_stays_so():
    initial = np.zeros((200, 200), np.uint8)
    cv2.line(initial, (60, 40), (140, 160), 255, 20)
    image = np.pad(initial, 4, constant_values=255)
    assert gpustroke.analyze(image).ink[104, 104] and not gpustroke.analyze(image, config="crops").ink[104, 104]


def test_real_pages_either_way(data):
    for path in sorted(data.glob("ink*/images/*/*"))[::6] + sorted(data.glob("hands/blocks/*/*.webp"))[::15]:
        grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        assert is_negative(~grey) and not is_negative(grey), path.name
