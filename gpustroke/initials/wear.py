"""Where two impressions of one block differ, beyond their inking."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from gpustroke.initials.blocks import Alignment, Impression, fitted, sampled
from gpustroke.initials.picture import SIDE, blurred, standard_picture
from gpustroke.records import Columns

_FINEST_SIDE = 640
_PLAIN_DIFFERENCE, _FAINT_DIFFERENCE = 100, 60  # of 255
_LEAST_AREA = 1 / 6000


@dataclass(frozen=True)
class Overlay:
    """The ink of both impressions and the ink that only one has, on one grid that spans the first image.

    `alignment` leads from the first image to the second, and `to_first` from the grid to the first.
    """

    first: np.ndarray
    second: np.ndarray
    only_first: np.ndarray
    only_second: np.ndarray
    alignment: Alignment
    to_first: np.ndarray

    def differences(self) -> Columns:
        """One row for each patch, the largest first, in pixels of the first image."""
        found = [cv2.connectedComponentsWithStats(m.view(np.uint8))[2][1:] for m in (self.only_first, self.only_second)]
        stats, step = np.concatenate(found), np.diag(self.to_first)[:2]
        (x0, y0), (x1, y1) = np.rint(stats[:, :2] * step).T, np.rint((stats[:, :2] + stats[:, 2:4]) * step).T - 1
        table = {"only_in": np.repeat(["first", "second"], [len(part) for part in found])}
        table |= {name: side.astype(int) for name, side in {"x0": x0, "y0": y0, "x1": x1, "y1": y1}.items()}
        table["area_px"] = stats[:, 4] * step.prod()
        return {name: column[np.argsort(-stats[:, 4], kind="stable")] for name, column in table.items()}


def lay_over(first: np.ndarray, second: np.ndarray) -> Overlay:
    """Align two 8-bit crops, at the resolution of the coarser one."""
    small = [Impression(standard_picture(grey)) for grey in (first, second)]
    alignment = small[0].align(small[1])
    side = int(np.clip(np.sqrt(min(first.size, second.size)), SIDE, _FINEST_SIDE))
    own, other = (standard_picture(grey, side).astype(np.float32) for grey in (first, second))
    start = _rescaling(small[1].picture, other) @ alignment.transform @ _rescaling(own, small[0].picture)
    transform = fitted(own, other, start)
    is_shared = cv2.erode(sampled(np.ones_like(other), transform, own.shape), np.ones((5, 5), np.uint8)) > 0.99
    laid = _bent_towards(own, sampled(other, transform, own.shape), side / 20)
    evened = _inked_like(own, laid, is_shared)
    is_compared = is_shared & _block_area(own, evened, side)
    only = [_missing(ink, other, side) & is_compared for ink, other in ((own, evened), (evened, own))]
    between = _rescaling(other, second) @ transform @ _rescaling(first, own)
    return Overlay(own, laid, only[0], only[1], replace(alignment, transform=between), _rescaling(own, first))


def _rescaling(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    y, x = np.divide(target.shape, source.shape)
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _bent_towards(own: np.ndarray, laid: np.ndarray, reach: float) -> np.ndarray:
    """Paper cockles and pages curve. Only flow that is smooth over `reach` is taken, which cannot close a crack."""
    flow = cv2.calcOpticalFlowFarneback(own, laid, None, 0.5, 2, int(2 * reach) | 1, 3, 5, 1.1, 0)
    places = np.indices(own.shape, np.float32)[::-1].transpose(1, 2, 0) + blurred(flow, reach).clip(
        -reach / 3, reach / 3
    )
    return cv2.remap(laid, np.ascontiguousarray(places), None, cv2.INTER_LINEAR)


def _inked_like(own: np.ndarray, laid: np.ndarray, is_shared: np.ndarray) -> np.ndarray:
    """Give one impression the other's grey levels, which evens out pressure and exposure."""
    if not is_shared.any():
        return laid
    shares = np.linspace(0, 1, 33)
    levels = [np.quantile(blurred(image, 0.6)[is_shared], shares) for image in (laid, own)]
    return np.interp(laid, levels[0] + 1e-3 * shares, levels[1]).astype(np.float32)


def _block_area(own: np.ndarray, laid: np.ndarray, side: int) -> np.ndarray:
    """The hull of the large bodies of ink that both have. The text beside an initial is no part of its block."""
    common = (np.minimum(own, laid) > 127).view(np.uint8)
    bodies = cv2.morphologyEx(common, cv2.MORPH_CLOSE, np.ones((side // 40 | 1,) * 2, np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(bodies)
    areas, hull = np.append(0, stats[1:, 4]), np.zeros_like(common)
    if areas.any():
        corners = cv2.convexHull(cv2.findNonZero((areas >= 0.1 * areas.max())[labels].view(np.uint8)))
        cv2.polylines(cv2.fillConvexPoly(hull, corners, 1), [corners], True, 1, side // 20)
    return hull > 0


def _missing(ink: np.ndarray, other: np.ndarray, side: int) -> np.ndarray:
    """Patches of `ink` that `other` lacks, and not merely because its lines are a little thinner.

    Either `other` has no ink nearby, as where a line has broken off, or `ink` is solid all around, as at a crack.
    """
    ink, other = blurred(ink, side / 600), blurred(other, side / 600)
    near = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * max(1, round(side / 220)) + 1,) * 2)
    lack = np.maximum(ink - cv2.dilate(other, near), cv2.erode(ink, near) - other)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((lack > _FAINT_DIFFERENCE).view(np.uint8))
    is_kept = np.bincount(labels[lack > _PLAIN_DIFFERENCE], minlength=count) > 0
    is_kept = (is_kept & (stats[:, 4] >= _LEAST_AREA * ink.size))[labels]
    return (cv2.dilate(is_kept.view(np.uint8), near) > 0) & (ink - other > _FAINT_DIFFERENCE)
