"""Finds where each transcribed letter lies along its line, and learns the letters' shapes in doing so.

The slices of the shapes are the states of a hidden Markov model. At first only the gaps and the likely widths place
the letters. Then each line in turn is aligned with the shapes that all the other lines give. A line never teaches
itself, so a wrong start does not confirm itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gpustroke.letters.frames import FEATURES, Frames
from gpustroke.letters.shapes import Shapes
from gpustroke.letters.spelling import Letter, likely_width
from gpustroke.letters.strips import FRAME, LETTER_FRAMES, Strips
from gpustroke.letters.trellis import Chain, forward_backward

EVIDENCE = 5
_MOST_ROUNDS, _RESLICED_BEFORE = 16, (2, 4, 8)
_SETTLED = 0.02  # of a line's frames, that move by a third of a letter in a round
_WIDE_SEARCH, _NARROW_SEARCH = 112, 40  # states
_LEAST_LIKELIHOOD = 3e-3  # so that a blot or a wrong letter costs only so much
_UNTRANSCRIBED = 0.02  # the likelihood of a frame of ink in a gap
_FITTING = 0.6  # the mean confidence
_LEAST_LINE_FIT, _OF_GOOD_LINES = 0.5, 0.6  # as it stands, and against the page's upper quartile
_UNPROVEN = 0.45  # a confidence that is enough for the table, but not for a plate
_CLEAR_PAGE, _ENOUGH_LETTERS = 1.5, 300
# Of a logistic regression, fitted by `python -m benchmarks.letters_confidence`.
_CONFIDENCE_WEIGHTS, _CONFIDENCE_BIAS = np.array([2.73, -1.05, 0.35, 2.48, 8.11]), 1.19


@dataclass(frozen=True)
class Alignment:
    """`letters` are those of all lines, from left to right. `owners` has each frame's letter among them, or -1.

    `evidence` is (letters, `EVIDENCE`): how a letter's frames fit it against the best slice and against a random one;
    the latter for its two neighbours and for its line; and by how much the page falls short of a clear one.
    """

    letters: list[Letter]
    owners: np.ndarray
    evidence: np.ndarray

    @property
    def confidences(self) -> np.ndarray:
        """A line that the others do not bear out has no sure letters, however well some of them fit by chance."""
        chances = 1 / (1 + np.exp(-(self.evidence @ _CONFIDENCE_WEIGHTS + _CONFIDENCE_BIAS)))
        line_fits = self.evidence[:, 3]
        least = max(_LEAST_LINE_FIT, _OF_GOOD_LINES * np.quantile(line_fits, 0.75)) if len(line_fits) else 0
        return np.where(line_fits < least, chances.clip(max=_UNPROVEN), chances)


def align(strips: Strips, spellings: Sequence[Sequence[Letter]]) -> Alignment:
    """Lines that fit badly are tried backwards too, as mirror writing or a transliteration of Hebrew runs."""
    frames, offsets = Frames.of(strips), strips.offsets // FRAME
    given = _align(frames, offsets, spellings)
    if (fit := given.confidences.mean()) >= _FITTING:
        return given
    backwards = _align(frames, offsets, [letters[::-1] for letters in spellings])
    return backwards if backwards.confidences.mean() > max(fit, _FITTING) else given


def _align(frames: Frames, offsets: np.ndarray, spellings: Sequence[Sequence[Letter]]) -> Alignment:
    letters = [letter for line in spellings for letter in line]
    names, numbers, counts = np.unique([each.shape for each in letters], return_inverse=True, return_counts=True)
    likely = np.array([likely_width(name) for name in names])
    likely *= (len(frames) - 0.7 * frames.blanks.sum()) / (likely @ counts)
    shapes = Shapes(likely.clip(2, 3 * LETTER_FRAMES), counts)
    firsts = np.cumsum([0, *map(len, spellings)])
    parts = zip(spellings, pairwise(firsts), pairwise(offsets), strict=True)
    lines = [_Line(line, numbers[slice(*own)], frames[slice(*span)], shapes) for line, own, span in parts]
    _learn(lines, shapes)
    owners = [np.where(line.owners < 0, -1, line.owners + first) for line, first in zip(lines, firsts, strict=False)]
    evidence = np.vstack([line.evidence() for line in lines])
    # With the text of another page no shapes emerge. With very few letters, or a single line, none could.
    taught = len(letters) if len(lines) > 1 else 0
    misfit = min(evidence[:, 1].mean() - _CLEAR_PAGE, 0) * min(taught / _ENOUGH_LETTERS, 1)
    return Alignment(letters, np.concatenate(owners), np.column_stack([evidence, np.full(len(letters), misfit)]))


def _learn(lines: list["_Line"], shapes: Shapes) -> None:
    """A line that has settled waits for the last round."""
    for line in lines:
        line.place_by_gaps()
    for round_number in range(1, _MOST_ROUNDS + 1):
        if round_number in _RESLICED_BEFORE:
            shares = shapes.reslice()
            for line in lines:
                line.follow_slices(shares)
        shapes.find_axes()
        moving = [line for line in lines if line.moved > _SETTLED]
        is_last = round_number == _MOST_ROUNDS or (round_number > 3 and len(moving) <= len(lines) / 4)
        for line in lines if is_last or round_number < 3 else moving:
            line.place_by_shapes(is_last)
        if is_last:
            return


class _Line:
    """One line's alignment so far, and its part of the shapes' sums. It has only the `_rows` of its own letters."""

    def __init__(self, letters: Sequence[Letter], numbers: np.ndarray, frames: Frames, shapes: Shapes) -> None:
        self._numbers, self._frames, self._shapes = numbers, frames, shapes
        self._is_word_start = np.diff([letter.word for letter in letters], prepend=-1) != 0
        inked = np.cumsum(1.05 - frames.blanks)
        self._progress = inked / inked[-1] * len(letters)  # how many letters lie before each frame
        self.owners, self.moved = np.full(len(frames), -1), 1.0
        self._fits = np.zeros((2, len(frames)))
        self._link()
        self._sums = np.zeros((len(self._rows), FEATURES + 1), np.float32)

    def follow_slices(self, shares: np.ndarray) -> None:
        old_rows = self._rows
        self._link()
        self._sums = shares[self._rows][:, old_rows] @ self._sums

    def place_by_gaps(self) -> None:
        likelihoods = np.repeat(1 - 0.8 * self._frames.blanks[:, None], len(self._rows), axis=1)
        likelihoods[:, 0] = 0.05 + self._frames.blanks
        self._take(*self._search(likelihoods, _WIDE_SEARCH))

    def place_by_shapes(self, is_last: bool) -> None:
        others, blanks = self._shapes.sums[self._rows] - self._sums, self._frames.blanks
        likelihoods = np.add(self._shapes.likelihoods(self._frames.features, others), _LEAST_LIKELIHOOD, order="C")
        by_chance = likelihoods.mean(axis=1) if is_last else None
        likelihoods[:, 0] = (likelihoods[:, 0] + 0.3) * blanks + _UNTRANSCRIBED
        shares, states = self._search(likelihoods, _WIDE_SEARCH if self.moved > 0.2 else _NARROW_SEARCH)
        self._take(shares, states)
        if by_chance is not None:
            fits = np.log(np.einsum("ij,ij->i", shares, likelihoods) + 1e-6)
            self._fits = np.stack([fits, fits - np.log(by_chance)])

    def evidence(self) -> np.ndarray:
        bins = len(self._numbers) + 1
        frames = np.maximum(np.bincount(self.owners + 1, minlength=bins)[1:], 1)
        against_best, against_chance = (np.bincount(self.owners + 1, fits, bins)[1:] / frames for fits in self._fits)
        padded = np.pad(against_chance, 1, "reflect")
        whole = np.full(len(frames), against_chance.mean())
        return np.column_stack([against_best, against_chance, (padded[:-2] + padded[2:]) / 2, whole])

    def _link(self) -> None:
        shapes, numbers = self._shapes, self._numbers
        self._chain = Chain.of(shapes.first_rows[numbers], shapes.slices[numbers], self._is_word_start)
        self._rows, self._row_of_state = np.unique(self._chain.rows, return_inverse=True)

    def _search(self, likelihoods: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Around the present alignment. Gives each frame's shares of the rows, and its state."""
        chain, states = self._chain, len(self._row_of_state)
        width = min(width, states)
        middles = np.interp(self._progress, np.arange(len(chain.gaps)), chain.gaps)
        firsts = (middles - width / 2).astype(np.int64).clip(0, states - width)
        firsts[0], firsts[-1] = 0, states - width
        shares, medians = np.zeros(likelihoods.shape, np.float32), np.zeros(len(firsts), np.int64)
        topology = (self._row_of_state, chain.arrivals, chain.gaps)
        forward_backward(likelihoods, self._frames.partings, *topology, firsts, width, shares, medians)
        return shares, np.maximum.accumulate(medians)

    def _take(self, shares: np.ndarray, states: np.ndarray) -> None:
        sums = shares.T @ self._frames.features
        self._shapes.sums[self._rows] += sums - self._sums
        self._sums = sums
        progress = np.interp(states, self._chain.gaps, np.arange(len(self._chain.gaps)))
        self.moved = float(np.mean(np.abs(progress - self._progress) > 0.3))
        self._progress, self.owners = progress, self._chain.letters[states]
