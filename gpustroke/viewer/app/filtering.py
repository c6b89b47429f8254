"""Chooses pages by name, status and label."""

import unicodedata
from collections.abc import Iterable, Mapping

from gpustroke.io.stored_labels import QUESTIONS, StoredLabels
from gpustroke.viewer.app.catalogue import Entry

# Letters that Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "æ": "ae", "œ": "oe", "\u0131": "i"})


def filtered(entries: list[Entry], wanted: Mapping[str, str], saved: StoredLabels) -> list[Entry]:
    """By the words to `find`, the status to `show`, and a `label` or a `group` of one `question`."""
    entries, show = named(entries, wanted.get("find", "")), wanted.get("show", "")
    for column in (column for column in ("label", "group") if wanted.get(column)):
        rows = saved.labels(wanted.get("question", "")).rows
        pages = {row.page for row in rows if getattr(row, column) == wanted[column]}
        entries = [entry for entry in entries if entry.page in pages]
    if show in ("labelled", "unlabelled"):
        labelled = {page for question in QUESTIONS for page in saved.labels(question).by_page}
        return [entry for entry in entries if (entry.page in labelled) == (show == "labelled")]
    return [entry for entry in entries if show in ("", entry.status) or (show == "suspect" and entry.suspect)]


def named(entries: Iterable[Entry], text: str) -> list[Entry]:
    """Those whose names or shelfmarks hold every word of `text`, in any letter case and with or without accents."""
    if not (words := _plain(text).split()):
        return list(entries)
    return [entry for entry in entries if all(map(_plain(f"{entry.page} {entry.shelfmark}").__contains__, words))]


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).translate(_PLAIN_LETTERS)
