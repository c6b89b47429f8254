"""From a page and its transcription to the boxes of its letters and words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gpustroke.geometry.courses import course_of, length_of
from gpustroke.letters.alignment import EVIDENCE, Alignment, align
from gpustroke.letters.boxing import letter_boxes, whole_boxes
from gpustroke.letters.claims import claim_ink
from gpustroke.letters.spelling import Letter, likely_width, spell
from gpustroke.letters.strips import straighten
from gpustroke.records import CORNERS, Columns, TranscribedLine, box_corners

LEAST_CONFIDENCE = 0.2
_SPACE = 0.5  # usual widths of a letter
_LEAST_ADVANCE = 2  # px a letter
_MOST_ADVANCE, _INITIAL_HEIGHT = 12, 1.8  # against the page's usual line


@dataclass(frozen=True)
class PlacedLetters:
    """Every letter of the lines that could be aligned. `boxes` are NaN for those without ink."""

    alignment: Alignment
    lines: np.ndarray
    boxes: np.ndarray
    own_cells: np.ndarray


def place_letters(grey: np.ndarray, lines: Sequence[TranscribedLine]) -> PlacedLetters:
    spellings = [spell(line.text, line.is_right_to_left) for line in lines]
    courses = [course_of(line, grey.shape) for line in lines]
    widths = np.array([_likely_length(letters) for letters in spellings])
    chosen = _lines_of_script(lines, np.array([length_of(course) for course in courses]), widths)
    if not len(chosen) or min(grey.shape) < 2:
        nothing = Alignment([], np.empty(0, int), np.empty((0, EVIDENCE)))
        return PlacedLetters(nothing, np.empty(0, int), np.empty((0, 4)), whole_boxes(0))
    spellings = [spellings[number] for number in chosen]
    strips = straighten(grey, [courses[number] for number in chosen], widths[chosen])
    alignment = align(strips, spellings)
    boxes, own_cells = letter_boxes(strips, claim_ink(strips, alignment), len(alignment.letters))
    boxes = boxes.clip(0, np.tile(grey.shape[::-1], 2) - 1)
    return PlacedLetters(alignment, np.repeat(chosen, [len(letters) for letters in spellings]), boxes, own_cells)


def box_transcription(grey: np.ndarray, lines: Sequence[TranscribedLine]) -> tuple[Columns, Columns]:
    """The letters that were found, in the order of the text, and the words that they make."""
    placed = place_letters(grey, lines)
    letters, confidences = placed.alignment.letters, placed.alignment.confidences
    order = np.lexsort((np.array([letter.place for letter in letters], int), placed.lines))
    order = order[np.isfinite(placed.boxes[order, 0])]
    found = {
        "label": np.array([letter.label for letter in letters], str)[order],
        **dict(zip(CORNERS, placed.boxes[order].T, strict=True)),
        "line": placed.lines[order],
        "word_in_line": np.array([letter.word for letter in letters], int)[order],
        "confidence": confidences[order].astype(np.float32),
        "own_cells": placed.own_cells[order],
    }
    found["word"], words = _words(found, lines)
    is_kept = (found["confidence"] >= LEAST_CONFIDENCE) & (found["word"] >= 0)
    return {name: column[is_kept] for name, column in found.items()}, words


def with_given_boxes(letters: Columns, boxes: np.ndarray, labels: np.ndarray) -> Columns:
    """The user's own boxes come first, and each replaces the letter nearest to its middle, if it holds that."""
    corners = box_corners(letters)
    middles = (corners[:, :2] + corners[:, 2:]) / 2
    is_kept = np.ones(len(middles), bool)
    for box in boxes if len(middles) else ():
        nearest = np.abs(middles - (box[:2] + box[2:]) / 2).sum(axis=1).argmin()
        is_kept[nearest] &= (middles[nearest] < box[:2]).any() or (middles[nearest] > box[2:]).any()
    given = dict.fromkeys(("line", "word", "word_in_line"), np.full(len(boxes), -1))
    given |= {"label": labels, **dict(zip(CORNERS, boxes.T, strict=True)), "confidence": np.ones(len(boxes), "f4")}
    given["own_cells"] = whole_boxes(len(boxes))
    return {name: np.concatenate([given[name], column[is_kept]]) for name, column in letters.items()}


def _words(letters: Columns, lines: Sequence[TranscribedLine]) -> tuple[np.ndarray, Columns]:
    """Each letter's word, or -1, and the words. A word's box holds its doubtful letters too."""
    places = np.column_stack([letters["line"], letters["word_in_line"]])
    places, firsts, owners, counts = np.unique(places, True, True, True, axis=0)
    confidences = np.bincount(owners, letters["confidence"], len(places)) / counts
    is_kept = confidences >= LEAST_CONFIDENCE
    corners = box_corners(letters)
    boxes = np.hstack([np.minimum.reduceat(corners[:, :2], firsts), np.maximum.reduceat(corners[:, 2:], firsts)])
    words = {
        "word": np.arange(is_kept.sum()),
        "text": np.array([lines[line].text.split()[word] for line, word in places[is_kept].tolist()], str),
        **dict(zip(CORNERS, boxes[is_kept].T, strict=True)),
        "line": places[is_kept, 0],
        "word_in_line": places[is_kept, 1],
        "confidence": confidences[is_kept].astype(np.float32),
    }
    return np.where(is_kept, np.cumsum(is_kept) - 1, -1)[owners], words


def _likely_length(letters: Sequence[Letter]) -> float:
    spaces = max((letter.word for letter in letters), default=0)
    return sum(likely_width(letter.shape) for letter in letters) + _SPACE * spaces


def _lines_of_script(lines: Sequence[TranscribedLine], lengths: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The numbers of those that have text and room for it, without the initials that are transcribed as lines."""
    numbers = np.flatnonzero((widths > 0) & (lengths >= _LEAST_ADVANCE * widths))
    if not len(numbers):
        return numbers
    lengths, widths = lengths[numbers], widths[numbers]
    heights = np.array([_area(lines[number].outline) for number in numbers.tolist()]) / lengths
    advances = lengths / widths
    usual_height, usual_advance = np.quantile([heights, advances], 0.5, axis=1, weights=widths, method="inverted_cdf")
    is_initial = (widths < 2) & (heights > _INITIAL_HEIGHT * usual_height)
    return numbers[~is_initial & (advances <= _MOST_ADVANCE * usual_advance)]


def _area(outline: np.ndarray) -> float:
    x, y = outline.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
