"""Splits the text of a line into the letters that stand on the page, from left to right."""

import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise

_NARROW, _WIDE = "iıjlſfrt1Iاו", "mwæœMWшщжюسشصض"  # noqa: RUF001
_EDITORIAL = "[]⟦⟧〚〛⟨⟩{}"  # around what is lost, struck out, supplied or superfluous
_TATWEEL = "\u0640"


@dataclass(frozen=True)
class Letter:
    """`label` has its combining marks, and `shape` is what is learned: the bare letter, in its joining form.

    `word` counts the line's words, and `place` its letters, both in the order of the text.
    """

    label: str
    shape: str
    word: int
    place: int

    @property
    def has_marks(self) -> bool:
        return bare_letter(self.label) != self.label


def spell(text: str, is_right_to_left: bool | None = None) -> list[Letter]:
    """Without a given direction, the line has that of most of its letters."""
    letters: list[Letter] = []
    for word, written in enumerate(text.split()):
        labels = _labels(written)
        for label, shape in zip(labels, _shapes(labels), strict=True):
            letters.append(Letter(label, shape, word, len(letters)))
    return _from_left_to_right(letters, is_right_to_left)


def likely_width(shape: str) -> float:
    """In usual widths of a letter. It is only where the learning starts."""
    letter = shape[0]
    if letter in _NARROW or (unicodedata.category(letter) in ("Lm", "Pe", "Pf", "Po", "Ps") and letter not in "&⁊"):
        return 0.65
    return 1.6 if letter in _WIDE else 1.4 if letter.isupper() else 1.1


def _labels(word: str) -> list[str]:
    """A mark goes with the letter before it. Joiners, marks of direction and an editor's brackets have no ink."""
    labels: list[str] = []
    for character in word:
        kind = unicodedata.category(character)
        if kind[0] == "M" and labels:
            labels[-1] += character
        elif kind not in ("Cf", "Cc") and kind[0] != "M" and character not in _EDITORIAL:
            labels.append(character)
    return [unicodedata.normalize("NFC", label) for label in labels]


def _shapes(labels: list[str]) -> list[str]:
    """An Arabic letter has up to four shapes, by the sides on which it is joined."""
    bare = [bare_letter(label) for label in labels]
    joins_next, joins_previous = _joining()
    is_joined = [False, *(a in joins_next and b in joins_previous for a, b in pairwise(bare)), False]
    return [letter + "<" * is_joined[place] + ">" * is_joined[place + 1] for place, letter in enumerate(bare)]


def bare_letter(label: str) -> str:
    """Without its marks. Composing again restores a Hangul syllable."""
    parts = unicodedata.normalize("NFD", label)
    return unicodedata.normalize("NFC", "".join(part for part in parts if unicodedata.category(part)[0] != "M"))


@cache
def _joining() -> tuple[set[str], set[str]]:
    """The letters that have an initial form, and those that have a final one."""
    forms: dict[str, set[str]] = {"<initial>": {_TATWEEL}, "<final>": {_TATWEEL}}
    for code in (*range(0xFB50, 0xFC00), *range(0xFE70, 0xFF00)):
        form, *letters = unicodedata.decomposition(chr(code)).split() or [""]
        if form in forms and len(letters) == 1:
            forms[form].add(chr(int(letters[0], 16)))
    return forms["<initial>"], forms["<final>"]


def _from_left_to_right(letters: list[Letter], is_right_to_left: bool | None) -> list[Letter]:
    """A number, or a word of the other direction, keeps its own order within the line."""
    directions = [_direction(letter.label[0]) for letter in letters]
    strong = [each for each, letter in zip(directions, letters, strict=True) if letter.label[0].isalpha()]
    usual = -1 if sum(strong) < 0 else 1
    ordered: list[Letter] = []
    for is_foreign, run in groupby(zip(directions, letters, strict=True), lambda pair: pair[0] == -usual):
        ordered += [letter for _, letter in run][:: -1 if is_foreign else 1]
    # Files say "left to right" by default, whatever the script, so only the opposite claim counts.
    return ordered[::-1] if usual < 0 or is_right_to_left else ordered


def _direction(character: str) -> int:
    return {"R": -1, "AL": -1, "L": 1, "EN": 1, "AN": 1}.get(unicodedata.bidirectional(character), 0)
