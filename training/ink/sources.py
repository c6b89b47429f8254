"""Reads the real pages that the ink network learns from."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np

from gpustroke.imaging.paper import flatten
from gpustroke.imaging.survey import survey

UNKNOWN = 128  # in a page's truth, between 0 for paper and 255 for ink
_RIM = 0.05  # of the image: what is dark here and outside the zones is the leaf's edge


@dataclass(frozen=True)
class Source:
    """`group` is the set that the page belongs to."""

    group: str
    grey: np.ndarray
    truth: np.ndarray
    stroke_width: float


@dataclass(frozen=True)
class Sources:
    """`labelled` has people's masks, by set. `manuscripts` have a truth only where it is plain.

    Of `shapes` only the truth is used, as the outlines of simulated ink.
    """

    labelled: dict[str, list[Source]]
    manuscripts: list[Source]
    shapes: list[Source]


def read_sources(data: Path) -> Sources:
    def images(pattern: str) -> list[Path]:
        return sorted(path for path in data.glob(pattern) if path.suffix != ".xml")

    with ThreadPoolExecutor() as threads:
        pages = list(threads.map(_labelled, images("ink*/images/*/*")))
        manuscripts = list(threads.map(_manuscript, images("hands/medieval/*/*")))
        blocks = list(threads.map(_block, images("hands/blocks/*/*")))
        drawn = images("hands/icdar2013/*/[13].*") + images("hands/arabic-modern/*/*_1.*")[::3]
        shapes = list(threads.map(_shapes, drawn + images("initials/woodcuts/*")[::4] + images("hands/blocks/*/*")))
    labelled = {group: [page for page in pages if page.group == group] for group in sorted({p.group for p in pages})}
    # A whole page has as much to teach as several blocks.
    return Sources(labelled, 5 * manuscripts + blocks, shapes)


def _grey(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def _labelled(path: Path) -> Source:
    grey = _grey(path)
    is_ink = _grey(path.parents[2] / "masks" / path.parent.name / f"{path.stem}.png") < 128
    return Source(path.parent.name, grey, is_ink * np.uint8(255), survey(grey).stroke_width)


def _darkness(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The darkness and the darkest nearby, in units of the page's contrast, and the stroke width."""
    measured = survey(grey)
    darkness = flatten(grey, measured).darkness * np.float32(measured.paper / 255 / measured.contrast)
    return darkness, cv2.dilate(darkness, _square(0.4 * measured.stroke_width)), measured.stroke_width


def _square(radius: float) -> np.ndarray:
    return np.ones((2 * round(radius) + 1,) * 2, np.uint8)


def _shapes(path: Path) -> Source:
    grey = _grey(path)
    darkness, peaks, width = _darkness(grey)
    return Source("shapes", grey, (darkness > np.maximum(0.5 * peaks, 0.35)) * np.uint8(255), width)


def _block(path: Path) -> Source:
    """The cores of all but faint strokes are ink, and what is nearly as light as paper is not. The rest is unknown."""
    grey = _grey(path)
    darkness, peaks, width = _darkness(grey)
    truth = np.full(grey.shape, UNKNOWN, np.uint8)
    truth[(darkness > 0.5 * peaks) & (peaks > 0.42)] = 255
    strokeless = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _square(0.8 * width))
    may_be_paint = strokeless < 0.78 * cv2.morphologyEx(strokeless, cv2.MORPH_CLOSE, _square(12 * width))
    truth[(darkness < np.maximum(0.2 * peaks, 0.1)) & ~may_be_paint] = 0
    return Source("manuscripts", grey, truth, width)


def _manuscript(path: Path) -> Source:
    """Outside the annotated zones is no ink, but for notes that the annotators may have passed over."""
    page = _block(path)
    alto = ElementTree.parse(path.parents[2] / "medieval-alto" / path.parent.name / f"{path.stem}.xml")
    scale = page.grey.shape[1] / float(next(alto.iterfind(".//{*}Page")).attrib["WIDTH"])
    written = np.zeros_like(page.grey)
    for polygon in alto.iterfind(".//{*}Polygon"):
        corners = np.array(polygon.attrib["POINTS"].replace(",", " ").split(), float).reshape(-1, 2)
        cv2.fillPoly(written, [np.int32(corners * scale)], 1)
    written = cv2.dilate(written, _square(3 * page.stroke_width)) > 0

    top, left = (round(_RIM * side) for side in written.shape)
    dark = np.zeros_like(page.grey)
    dark[top:-top, left:-left] = page.truth[top:-top, left:-left] == 255
    is_doubtful = (cv2.dilate(dark, _square(4 * page.stroke_width)) > 0) & (page.truth > 0)
    page.truth[~written] = UNKNOWN * is_doubtful[~written]
    return page
