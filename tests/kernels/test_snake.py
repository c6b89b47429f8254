from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage, special

from gpustroke import load_settings
from gpustroke.backend.arrays import to_host
from gpustroke.geometry.contours import trace_contours
from gpustroke.geometry.snake import refine_contours
from gpustroke.imaging.components import Components
from gpustroke.imaging.ink import Ink
from gpustroke.records import Curves
from tests import oracles
from tests.kernels.shapes import blobs

SETTINGS = load_settings().snake


def contours_of(mask):
    return trace_contours(Components.of(mask)).curves


def refined(put, contours, ink, settings):
    placed = Curves(put(contours.points), put(contours.offsets))
    found = refine_contours(placed, replace(ink, darkness=put(ink.darkness)), settings)
    return contours.with_points(to_host(found.points))


@pytest.mark.parametrize("shape", [(1, 9), (40, 130), (1100, 30)])
def test_equals_plain_numpy(put, shape):
    mask = blobs(shape, size=2.5)
    ink = Ink(mask=mask, darkness=ndimage.gaussian_filter(mask * 200.0, 1).astype(np.uint8), stroke_width=6)
    contours, settings = contours_of(mask), replace(SETTINGS, tension=0.02, reach=0.6, iterations=5)
    found = refined(put, contours, ink, settings)
    edges, tones = ink.edges, ink.tones
    for index in range(len(contours)):
        np.testing.assert_allclose(found[index], oracles.snake(contours[index], edges, tones, settings), atol=2e-3)


def test_moves_a_contour_that_is_too_wide_onto_the_true_circle(put):
    radii = np.hypot(*(np.indices((70, 70)) - np.reshape([34.3, 35.1], (2, 1, 1))))
    darkness = (127.5 * special.erfc((radii - 25) / 1.5)).round().astype(np.uint8)
    found = refined(put, contours_of(radii < 25.6), Ink(mask=None, darkness=darkness, stroke_width=50), SETTINGS)
    assert np.abs(np.hypot(*(found.points - [35.1, 34.3]).T) - 25).mean() < 0.1


def test_a_long_contour_moves_in_pieces_as_it_does_whole(monkeypatch):
    mask = blobs((700, 90), size=4)
    ink = Ink(mask=mask, darkness=ndimage.gaussian_filter(mask * 200.0, 1).astype(np.uint8), stroke_width=6)
    whole = refine_contours(contours_of(mask), ink, SETTINGS)
    monkeypatch.setattr("gpustroke.geometry.snake_windows.LONGEST_WHOLE", 300)
    assert whole.counts.max() > 600
    np.testing.assert_array_equal(refine_contours(contours_of(mask), ink, SETTINGS).points, whole.points)
