"""Which of a store's letters belong together: those of a folder, of a page or of a named hand."""

import logging

import numpy as np
import pandas as pd

from gpustroke.errors import UsageError
from gpustroke.io.names import Location, natural_key, some_names
from gpustroke.io.read.labels import Labels, PageNames, read_labels, spelling
from gpustroke.io.store.page_record import PageRecord
from gpustroke.io.store.reader import Store
from gpustroke.letters.boxing import whole_boxes
from gpustroke.records import CORNERS

log = logging.getLogger("gpustroke")
GROUPINGS = ("folder", "hand", "page")
_LEAST_CONFIDENCE = 0.5
_FEW_LETTERS = 200
_NEEDS = "A plate needs boxes, or a transcription of several lines that fits the page."
_OF_GIVEN_BOXES = {"line": -1, "role": "main", "confidence": 1.0, "own_cells": whole_boxes(1).tobytes()}


class StoredLetters:
    """Without the rejected and the doubtful ones. `labels` is a file that names hands, in place of the viewer."""

    def __init__(self, store: Store, labels: Location | None = None) -> None:
        self.store, self._corrections = store, store.corrections()
        records = list(store.comparable_records())
        self.all_pages = [record.page for record in sorted(records, key=lambda record: record.order)]
        self._lettered = {record.page for record in records if record.rows.get("letters")}
        if unfit := [record.page for record in records if _is_unfit(store, record)]:
            log.warning("The transcription does not fit %s. Is it of another page?", some_names(sorted(unfit), 5))
        if not self._lettered:
            raise UsageError(
                "The store has no letters. Analyze with `analyses='letters'` and `zones` that hold a transcription, "
                "or with `boxes`."
            )
        self._hands: Labels = store.edits.labels("hand") if labels is None else read_labels(labels, self.all_pages)

    @property
    def names(self) -> dict[str, list[str]]:
        """Of the hands, folders and pages that `named` takes."""
        pages = [page for page in self.all_pages if page in self._lettered]
        hands = sorted({hand for page in pages for hand in self._hands_on(page)}, key=natural_key)
        folders = dict.fromkeys(page.rpartition("/")[0] for page in pages if "/" in page)
        return {"hand": hands, "folder": list(folders), "page": pages}

    def by(self, grouping: str, pages: str | None = None) -> dict[str, pd.DataFrame]:
        """The letters of each group, of all pages or of the folder, glob or page that `pages` names."""
        if grouping not in GROUPINGS:
            raise UsageError(f"`by` is one of {', '.join(GROUPINGS)}, not {grouping!r}.")
        letters = self._of_pages(set(self.all_pages) if pages is None else self._chosen(pages))
        if letters.empty:
            raise UsageError(f"No letters were found in the main text of {pages or 'the store'}. {_NEEDS}")
        if grouping == "hand":
            letters = letters[letters["hand"] != ""]
            if letters.empty:
                raise UsageError("No page with letters has a named hand. Name them in the viewer, or give `labels`.")
        groups = {str(name): group for name, group in letters.groupby(grouping, sort=False)}
        return dict(sorted(groups.items(), key=lambda item: natural_key(item[0]))) if grouping == "hand" else groups

    def named(self, name: str) -> pd.DataFrame:
        """Those of a page, or else of a hand, or else of a folder or glob."""
        named = {row.label for row in self._hands.rows if spelling(row.label) == spelling(name)}
        if named and name not in self.all_pages:
            rows = self._hands.by_page.items()
            letters = self._of_pages({page for page, own in rows if any(row.label in named for row in own)})
            letters = letters[letters["hand"].isin(named)]
        else:
            letters = self._of_pages(self._chosen(name))
        if letters.empty:
            raise UsageError(f"{name} has no letters in its main text. {_NEEDS}")
        return letters

    def _hands_on(self, page: str) -> set[str]:
        """Those that wrote some of its letters, which that of a gloss has not. Only a box makes it read the page."""
        rows = self._hands.by_page.get(page, ())
        if any(row.box for row in rows):
            return set(self._of_page(page)["hand"]) - {""}
        return {row.label for row in rows[-1:] if row.is_known}

    def _chosen(self, pattern: str) -> set[str]:
        if chosen := PageNames(self.all_pages).choose(pattern):
            return chosen
        known = [name for names in self.names.values() for name in names]
        raise UsageError(f"{pattern!r} is no page, folder or named hand of the store. It has {some_names(known, 8)}.")

    def _of_pages(self, pages: set[str]) -> pd.DataFrame:
        frames = [self._of_page(page) for page in self.all_pages if page in pages and page in self._lettered]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame({"hand": []})

    def _of_page(self, page: str) -> pd.DataFrame:
        """`size` is the usual height of the page's letters. Glosses and running titles are often by other hands."""
        names = ["letter", "label", *CORNERS, "role", "line", "confidence", "own_cells"]
        letters = pd.DataFrame(_OF_GIVEN_BOXES | self._read(page, names))
        is_text = (letters["role"] == "main") | (letters["line"] < 0)
        letters = letters[is_text & (letters["confidence"] >= _LEAST_CONFIDENCE)]
        x, y = (letters[["x0", "y0"]].to_numpy() + letters[["x1", "y1"]].to_numpy()).T / 2
        hands = self._hands.at(page, x, y)[0]
        for unknown in {row.label for row in self._hands.by_page.get(page, ()) if not row.is_known}:
            hands[hands == unknown] = ""
        sides = np.sort(letters[["x1", "y1"]].to_numpy() - letters[["x0", "y0"]].to_numpy() + 1)
        size = np.median(sides[:, 1]) if len(sides) else np.nan
        return letters.assign(page=page, folder=page.rpartition("/")[0], hand=hands, size=size)

    def _read(self, page: str, names: list[str]) -> dict[str, np.ndarray]:
        columns = self._corrections.columns(page, "letters", names)
        if "own_cells" in columns:
            columns["own_cells"] = np.array([row.tobytes() for row in columns["own_cells"]], object)
        return columns


def _is_unfit(store: Store, record: PageRecord) -> bool:
    """Whether under half of a page's transcription was found. Only a page with few letters is looked at."""
    if "search_maps" not in record.rows or "zones" not in record.inputs or record.rows["letters"] > _FEW_LETTERS:
        return False
    return bool(
        store.columns(record.page, "search_maps", ["transcribed"])["transcribed"][0] > 2 * record.rows["letters"]
    )
