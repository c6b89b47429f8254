"""The forward-backward algorithm for one line, whose states are the slices of its letters and the gaps between."""

from dataclasses import dataclass

import numpy as np

from gpustroke.backend.jit import jit

_STAY, _STEP, _SKIP = 0.27, 0.58, 0.15
FRAMES_A_SLICE = 1 / (_STEP + 2 * _SKIP)
_GAP_WITHIN, _GAP_BETWEEN = 0.08, 0.85  # the chances of a gap within a word, and between words
_LONGER_WITHIN, _LONGER_BETWEEN = 0.6, 0.8
_UNWRITTEN = 2e-4  # the chance that a transcribed letter is not on the page


@dataclass(frozen=True)
class Chain:
    """For each state: its row of the likelihoods, its letter (-1 for a gap), and the chances of the three ways into it.

    `gaps` are the states before each letter and after the last. A gap has the row 0.
    """

    rows: np.ndarray
    letters: np.ndarray
    arrivals: np.ndarray
    gaps: np.ndarray

    @classmethod
    def of(cls, first_rows: np.ndarray, slices: np.ndarray, is_word_start: np.ndarray) -> "Chain":
        gaps = np.append(0, np.cumsum(slices + 1))
        letters = np.append(np.repeat(np.arange(len(slices)), slices + 1), -1)
        rows = first_rows[letters] + np.arange(len(letters)) - gaps[letters] - 1
        rows[gaps], letters[gaps] = 0, -1
        is_space = np.append(is_word_start, True)
        entering = np.where(is_space, _GAP_BETWEEN, _GAP_WITHIN)
        longer = np.where(is_space, _LONGER_BETWEEN, _LONGER_WITHIN)
        stay, step, skip = arrivals = np.repeat([[_STAY], [_STEP], [_SKIP]], len(letters), axis=1)
        stay[gaps], step[gaps], skip[gaps] = longer, (1 - _STAY) * entering, 0
        step[gaps[:-1] + 1], skip[gaps[:-1] + 1] = 1 - longer[:-1], (1 - _STAY) * (1 - entering[:-1])
        skip[gaps[:-1] + 2] = 0
        return cls(rows, letters, arrivals, gaps)


@jit
def forward_backward(
    likelihoods: np.ndarray,
    partings: np.ndarray,
    rows: np.ndarray,
    arrivals: np.ndarray,
    gaps: np.ndarray,
    firsts: np.ndarray,
    width: int,
    shares: np.ndarray,
    medians: np.ndarray,
) -> None:
    """Fills in each frame's `shares` of the rows and its median state.

    Frame t may be in the `width` states from `firsts[t]`. `partings[t]` weighs a letter that begins there with no gap.
    """
    frames, states = len(likelihoods), len(rows)
    stay, step, skip = arrivals[0], arrivals[1], arrivals[2].copy()
    leaps = arrivals[2][gaps[:-1] + 1]
    skip[gaps[:-1] + 1] = 0
    letter_from = np.searchsorted(gaps + 1, np.arange(states + 1))
    forward, emitted = np.empty((frames, width)), np.empty((frames, width))
    # Two states of padding come first, and last in the backward pass.
    before = np.zeros(states + 2)
    before[2] = 1
    for t in range(frames):
        first, now, here = firsts[t], forward[t], emitted[t]
        own, seen = rows[first : first + width], likelihoods[t]
        for i in range(width):
            here[i] = seen[own[i]]
        a, b, c = before[first + 2 :], before[first + 1 :], before[first:]
        p, q, r = stay[first:], step[first:], skip[first:]
        for i in range(width):
            now[i] = a[i] * p[i] + b[i] * q[i] + c[i] * r[i]
        for letter in range(letter_from[first], min(letter_from[first + width], len(leaps))):
            gap = gaps[letter]
            arriving = before[gap + 1] * leaps[letter]
            if letter:
                arriving += (before[gaps[letter - 1] + 1] + before[gaps[letter - 1] + 2]) * _UNWRITTEN
            now[gap + 1 - first] += arriving * partings[t]
        mass = 1e-300
        for i in range(width):
            now[i] *= here[i]
            mass += now[i]
        before[firsts[max(t - 1, 0)] + 2 : first + 2] = 0
        a, scale = before[first + 2 :], 1 / mass
        for i in range(width):
            a[i] = now[i] * scale + 1e-100

    after, behind = np.zeros(states + 2), np.zeros(width)
    step_on, skip_on = np.append(step[1:], 0), np.append(skip[2:], np.zeros(2))
    behind[-2:] = 1
    behind[max(gaps[-2] - 1 - firsts[-1], 0)] += _UNWRITTEN
    for t in range(frames - 1, -1, -1):
        first, now, here = firsts[t], forward[t], emitted[t]
        mass, largest = 1e-300, 1e-300
        for i in range(width):
            now[i] *= behind[i]
            mass += now[i]
            largest += behind[i]
        passed, scale = 0.0, 1 / mass
        medians[t] = first
        for i in range(width):
            share = now[i] * scale
            if share > 1e-4:
                shares[t, rows[first + i]] += share
                if passed < 0.5:
                    medians[t] = first + i
                passed += share
        after[first + width : firsts[min(t + 1, frames - 1)] + width] = 0
        a, scale = after[first:], 1 / largest
        for i in range(width):
            a[i] = behind[i] * here[i] * scale + 1e-100
        first = firsts[max(t - 1, 0)]
        a, b, c = after[first:], after[first + 1 :], after[first + 2 :]
        p, q, r = stay[first:], step_on[first:], skip_on[first:]
        for i in range(width):
            behind[i] = a[i] * p[i] + b[i] * q[i] + c[i] * r[i]
        for letter in range(letter_from[first], min(letter_from[first + width] + 2, len(leaps))):
            gap = gaps[letter]
            onward = after[gap + 1] * partings[t]
            if first <= gap - 1 < first + width:
                behind[gap - 1 - first] += onward * leaps[letter]
            for state in range(gaps[letter - 1] - 1, gaps[letter - 1] + 1 if letter else -1):
                if first <= state < first + width:
                    behind[state - first] += onward * _UNWRITTEN
