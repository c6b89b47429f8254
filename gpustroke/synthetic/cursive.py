"""Simulated cursive lines in an invented alphabet, with their text and the true box of every letter."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.interpolate import CubicSpline

from gpustroke.records import TranscribedLine

_MARGIN = 2.5  # heights of a small letter
_JOIN_HEIGHT = 0.3
_SUBPIXEL_BITS, _FINE = 4, 2


@dataclass(frozen=True)
class CursivePage:
    """`boxes` (letters, 4) and `labels` are in the order of the text, and `line_numbers` says where each belongs."""

    grey: np.ndarray
    lines: list[TranscribedLine]
    boxes: np.ndarray
    labels: np.ndarray
    line_numbers: np.ndarray


@dataclass(frozen=True)
class CursiveScribe:
    """Joins all the letters of a word. Each character of `labels` gets a shape from `alphabet`, which is a seed.

    The letters in `other_forms` are given a second shape, for the share of their instances that it names.
    """

    alphabet: int = 0
    labels: str = "eiatusonrclmdpqbgfhx"
    slant: float = 15
    height: int = 22  # px, of a small letter
    line_pitch: float = 3.2  # heights
    is_right_to_left: bool = False
    other_forms: tuple[tuple[str, float], ...] = ()

    def write(self, seed: int, lines: int = 14, length: int = 36) -> CursivePage:
        """`length` is the least number of letters in a line."""
        random = np.random.default_rng([self.alphabet, seed])
        written = [self._line(random, length, number) for number in range(lines)]
        paths = [path for _, words in written for word in words for path in word]
        width = int(max(path[:, 0].max() for path in paths) + _MARGIN * self.height)
        if self.is_right_to_left:
            for path in paths:
                path[:, 0] = width - 1 - path[:, 0]
        shape = (int((lines * self.line_pitch + _MARGIN) * self.height), width)
        pen = max(self.height / 7, 1.5)
        boxes = np.array([[*(path.min(axis=0) - pen / 2), *(path.max(axis=0) + pen / 2)] for path in paths])
        numbers = np.repeat(np.arange(lines), [sum(map(len, words)) for _, words in written])
        texts = [text for text, _ in written]
        return CursivePage(
            _inked([np.vstack(word) for _, words in written for word in words], shape, pen, random),
            [self._transcribed(text, boxes[numbers == number], number, random) for number, text in enumerate(texts)],
            boxes,
            np.array(list("".join(texts).replace(" ", ""))),
            numbers,
        )

    def _knots(self, letter: int, is_other: bool) -> np.ndarray:
        """The points that the pen passes, in heights of a small letter, with y upwards from the baseline."""
        random = np.random.default_rng([self.alphabet, letter, is_other])
        width = random.uniform(0.5, 1.3)
        count = 3 + int(3 * width)
        x = np.linspace(0.15, 0.85, count) + random.normal(0, 0.22, count)
        y = (np.arange(count) + random.integers(2)) % 2 + random.normal(0, 0.05, count)
        y[random.integers(count)] = random.choice([0.5, 0.5, 0.5, 1.9, 1.9, -0.8])
        return np.vstack([(0, _JOIN_HEIGHT), np.column_stack([x.clip(0.05, 0.95) * width, y]), (width, _JOIN_HEIGHT)])

    def _line(self, random: np.random.Generator, length: int, number: int) -> tuple[str, list[list[np.ndarray]]]:
        """Its text, and for each word the path of each letter, in px."""
        frequencies = 1 / (np.arange(len(self.labels)) + 3)
        shares = dict(self.other_forms)
        texts: list[str] = []
        words: list[list[np.ndarray]] = []
        x = _MARGIN
        while sum(map(len, words)) < length:
            letters = random.choice(len(self.labels), random.integers(2, 9), p=frequencies / frequencies.sum())
            word = []
            for letter in letters:
                knots = self._knots(letter, random.random() < shares.get(self.labels[letter], 0))
                knots[1:-1] += random.normal(0, 0.035, knots[1:-1].shape)
                along, up = CubicSpline(np.linspace(0, 1, len(knots)), knots, bc_type="natural")(
                    np.linspace(0, 1, 50)
                ).T
                along = along * random.normal(1, 0.08) + x
                x = along[-1]
                down = self._baseline(along, number) - up
                word.append(np.column_stack([along + up * np.tan(np.radians(self.slant)), down]) * self.height)
            texts.append("".join(self.labels[letter] for letter in letters))
            words.append(word)
            x += random.uniform(0.4, 0.9)
        return " ".join(texts), words

    def _baseline(self, x: np.ndarray, number: int) -> np.ndarray:
        return (number + 1) * self.line_pitch + 0.2 * np.sin(x / 7 + number)

    def _transcribed(self, text: str, boxes: np.ndarray, number: int, random: np.random.Generator) -> TranscribedLine:
        """Its baseline is straight, as if drawn with two clicks, though the writing is not."""
        (x0, y0), (x1, y1) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        heights = ((number + 1) * self.line_pitch + random.normal(0, 0.1, 2)) * self.height
        outline = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
        return TranscribedLine(text, outline, np.column_stack([[x0, x1], heights]), self.is_right_to_left or None)


def with_errors(text: str, share: float, labels: str, random: np.random.Generator) -> tuple[str, list[int]]:
    """The text with this share of its letters replaced, left out or added.

    Also, for each letter of the new text, the number of the right one that it stands for, or -1 if it is wrong.
    """
    words, origins, number = [], [], 0
    for word in text.split():
        spelled = ""
        for letter in word:
            fault = int(random.integers(3)) if random.random() < share else None
            other = random.choice([label for label in labels if label != letter])
            spelled += {None: letter, 0: other, 1: "", 2: letter + other}[fault]
            origins += {None: [number], 0: [-1], 1: [], 2: [number, -1]}[fault]
            number += 1
        words.append(spelled)
    return " ".join(words), origins


def _inked(words: list[np.ndarray], shape: tuple[int, int], pen: float, random: np.random.Generator) -> np.ndarray:
    canvas = np.zeros(np.multiply(shape, _FINE), np.uint8)
    for word in words:
        points = np.rint((word * _FINE + (_FINE - 1) / 2) * 2**_SUBPIXEL_BITS).astype(np.int32)
        tone = int(random.integers(130, 190))
        cv2.polylines(canvas, [points], False, tone, round(pen * _FINE), cv2.LINE_AA, _SUBPIXEL_BITS)
    ink = cv2.GaussianBlur(cv2.resize(canvas, shape[::-1], interpolation=cv2.INTER_AREA), (0, 0), 0.6)
    return (225 - ink + 4 * random.standard_normal(shape, np.float32)).clip(0, 255).astype(np.uint8)
