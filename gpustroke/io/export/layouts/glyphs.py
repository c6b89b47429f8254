"""Hangs the letters of a transcription into the user's lines, as words and glyphs. The text stays as it was."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from gpustroke.io.export.layouts.document import Document
from gpustroke.io.export.layouts.parts import Part, rectangle

# Programs join words by one space, so any further spaces stay with a word.
_BETWEEN_WORDS = re.compile(r"(?<=[^ ]) (?= *[^ ])")
# A line's letters, in the order of its text, by the place of their word in it.
LineLetters = Mapping[int, Sequence[Part]]


def add_letters(document: Document, lines: Sequence[Part], found: Sequence[LineLetters]) -> int:
    """Returns the number of lines that the file does not have, or has with another text.

    A line is known by its place and text and not by its number, since the file may have been edited meanwhile.
    """
    boxes, is_free = np.reshape([line.box for line in lines], (-1, 4)), np.ones(len(lines), bool)
    for letters in found:
        centres = np.array([letter.box for word in letters.values() for letter in word]).reshape(-1, 2, 2).mean(axis=1)
        inside = ((centres[:, None] >= boxes[:, :2]) & (centres[:, None] <= boxes[:, 2:])).all(axis=2).sum(axis=0)
        for number in sorted(np.flatnonzero(inside * is_free).tolist(), key=lambda number: -inside[number]):
            if (placed := _placed(lines[number].text, letters)) is not None:
                _add_to_line(document, lines[number], placed)
                is_free[number] = False
                break
    return len(found) - int((~is_free).sum())


def _spelled(text: str) -> str:
    """Without white space, and with each accent as a character of its own."""
    return "".join(unicodedata.normalize("NFD", text).split())


def _placed(text: str, letters: LineLetters) -> dict[int, Part] | None:
    """Each letter by its place in the `_spelled` text, or None if that does not have them."""
    words, placed = [_spelled(word) for word in text.split()], {}
    for number, of_word in letters.items():
        if number >= len(words):
            return None
        start, stop = sum(map(len, words[:number])), 0
        for letter in of_word:
            if (place := words[number].find(_spelled(letter.text), stop)) < 0:
                return None
            placed[start + place] = letter
            stop = place + len(_spelled(letter.text))
    return placed


def _add_to_line(document: Document, line: Part, placed: Mapping[int, Part]) -> None:
    texts = [word.text for word in line.parts] or _BETWEEN_WORDS.split(line.text)
    if _spelled("".join(texts)) != _spelled(line.text):
        return
    stops = np.cumsum([len(_spelled(text)) for text in texts])
    glyphs: list[list[Part]] = [[] for _ in texts]
    for place in sorted(placed):
        glyphs[np.searchsorted(stops, place, "right")].append(placed[place])
    if not line.parts:
        document.add_words(line, [_word(line, text, own) for text, own in zip(texts, glyphs, strict=True)])
    for word, own in zip(line.parts, glyphs, strict=False):
        if not word.parts:
            document.add_glyphs(word.element, own)


def _word(line: Part, text: str, glyphs: list[Part]) -> Part:
    """Of a word without a letter that was found, only the line is known."""
    around = Part(outline=np.concatenate([rectangle(part.box) for part in glyphs or [line]]))
    return Part(outline=rectangle(around.box), text=text, parts=glyphs)
