"""Runs the analysis `letters`."""

import numpy as np

from gpustroke.backend.arrays import to_device
from gpustroke.imaging.ink import given_ink
from gpustroke.letters.boxing import ink_in_boxes
from gpustroke.letters.search_maps import search_map
from gpustroke.letters.spelling import spell
from gpustroke.letters.transcribed import box_transcription, with_given_boxes
from gpustroke.pipeline.work import PageWork
from gpustroke.records import CORNERS, Columns, Tables, box_corners
from gpustroke.strokes.analysis import analyze_strokes
from gpustroke.strokes.letters.upright import UprightPage

_HEAD = ("letter", "label", *CORNERS)
_LEAST_BAND = 3.5  # pen widths. Arabic has a thinner band, which its letters reach far beyond.


def run(work: PageWork) -> Tables:
    guidance, lines = work.guidance, work.lines
    letters, words = box_transcription(work.scan.grey, lines)
    if guidance.boxes is not None and guidance.box_labels is not None:
        letters = with_given_boxes(letters, guidance.boxes, guidance.box_labels)
    boxes = box_corners(letters)
    roles = work.layout.roles_at((boxes[:, :2] + boxes[:, 2:]) / 2)
    features = work.upright.describe_letters(boxes, letters["label"])
    # With zones, the page's ink is only that of the main text.
    if (is_outside := np.isnan(features["centered"]) & (letters["line"] >= 0)).any():
        for name, column in _features_without_ink(work, boxes[is_outside]).items():
            features[name][is_outside] = column
    head = {name: features[name] for name in _HEAD}
    places = {name: letters[name] for name in ("line", "word", "word_in_line", "confidence", "own_cells")}
    band = _band(work)
    reduced = search_map(work.scan.grey, _written_parts(work, boxes), band, work.layout.quarter_turns)
    counts = {
        "band_px": np.array([band], np.float32),
        "transcribed": np.array([sum(len(spell(line.text)) for line in lines)]),
    }
    return {"letters": head | {"role": roles} | places | features, "words": words, "search_maps": counts | reduced}


def _written_parts(work: PageWork, letters: np.ndarray) -> np.ndarray:
    """Boxes around all that is to be searched. With zones, the page's ink leaves out the margins."""
    if not len(work.formations.boxes):
        return work.formations.boxes
    margins = [zone.polygon for zone in work.zones or () if zone.kind == "MarginTextZone"]
    boxes = np.vstack([work.formations.boxes, letters, *([*each.min(axis=0), *each.max(axis=0)] for each in margins)])
    return boxes.clip(0, np.tile(work.scan.grey.shape[::-1], 2) - 1)


def _features_without_ink(work: PageWork, boxes: np.ndarray) -> Columns:
    grey, mask, moved = ink_in_boxes(work.scan.grey, boxes)
    ink = given_ink(to_device(grey, work.device), to_device(mask, work.device))
    page = UprightPage.of(analyze_strokes(ink, work.settings), mask, quarter_turns=work.layout.quarter_turns)
    features = page.describe_letters(moved, np.full(len(boxes), ""))
    return {name: column for name, column in features.items() if name not in _HEAD}


def _band(work: PageWork) -> float:
    """The height of the small letters or, on a page without text lines, of a usual formation."""
    glyphs, lines = work.upright.glyphs, work.upright.lines
    if not len(glyphs):
        return np.nan
    weights = np.minimum(glyphs.areas, np.quantile(glyphs.areas, 0.9))
    height, pen = np.quantile([glyphs.heights, glyphs.pens], 0.5, axis=1, weights=weights, method="inverted_cdf")
    return float(max(np.median(lines.bottoms - lines.tops) if len(lines.tops) else height, _LEAST_BAND * pen))
