"""Marks of known geometry on a simulated page."""

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

import gpustroke
from gpustroke.geometry.mark_boxes import SAME, overlaps
from gpustroke.records import CORNERS

STEPS = np.linspace(0, 1, 200)


def with_lines(page, *lines, width=5, darkness=0.35):
    """`lines` are arrays of complex points. They are drawn three times as large, and reduced."""
    height, across = page.light.shape[:2]
    cover = np.zeros((3 * height, 3 * across), np.uint8)
    points = [np.rint((np.column_stack([z.real, z.imag]) * 3 + 1) * 16).astype(np.int32) for z in lines]
    cv2.polylines(cover, points, False, 255, 3 * width - 1, shift=4)
    cover = cv2.resize(cover, (across, height), interpolation=cv2.INTER_AREA) / 255
    return cv2.GaussianBlur(page.light * (1 - darkness * cover[..., None]), (0, 0), 0.5).clip(0, 255).astype(np.uint8)


def analyzed(image, **choices):
    return gpustroke.analyze(image, analyses="marks", device="cpu", **choices)


def same_marks(boxes, others):
    """The indices of the pairs, one to one, that overlap by more than half."""
    shares = overlaps(boxes, others)
    rows, columns = linear_sum_assignment(shares * (shares > SAME), maximize=True)
    is_same = shares[rows, columns] > SAME
    return rows[is_same], columns[is_same]


def matched_kinds(found, truth):
    """The true and the found kinds of the marks that were found whole."""
    rows, partners = same_marks(truth[CORNERS].to_numpy(), found[CORNERS].to_numpy())
    return list(truth["kind"].iloc[rows]), list(found["kind"].iloc[partners])
