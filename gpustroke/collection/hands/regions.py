"""Names the hands of boxes, lines and pages from labels that may have boxes, and searches from a box."""

import logging
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.cluster.vq import vq

from gpustroke.collection.hands.index import NOT_ANALYZED, PRINT, TOO_LITTLE
from gpustroke.collection.hands.lines import PartedPages, analyzed_pages, parted_pages, stated
from gpustroke.collection.hands.scribes import UNKNOWN
from gpustroke.collection.hands.searching import NOT_HERE
from gpustroke.collection.hands.specimens import Box, LinedPage, NamedHands
from gpustroke.collection.known_scans import page_made_from
from gpustroke.errors import UsageError
from gpustroke.hands.certainty import chance
from gpustroke.hands.within.model import line_model
from gpustroke.hands.within.naming import Specimens
from gpustroke.hands.within.samples import Sums
from gpustroke.io.names import Location
from gpustroke.io.read.labels import LabelRow, Labels, match_rows, read_label_rows, read_labels
from gpustroke.io.store.reader import Store
from gpustroke.records import CORNERS

log = logging.getLogger("gpustroke")
NO_SUCH_PAGE = "no such page"


def identify_regions(store: Store, labels_file: Location, regions_file: Location, threshold: float) -> pd.DataFrame:
    counts = analyzed_pages(store)
    regions = _read_regions(regions_file, list(counts))
    named = _named_hands(store, read_labels(labels_file, counts), counts)
    by_page = defaultdict(list)
    found: dict[int, Specimens] = {}
    for number, (page, _) in enumerate(regions):
        by_page[page].append(number)
    for name, numbers in by_page.items():
        if counts.get(name) is not None:
            lined = LinedPage(store, name)
            found |= {number: specimen for number in numbers if (specimen := lined.specimen(regions[number][1].box))}
    notes = [
        NO_SUCH_PAGE if page not in counts else NOT_ANALYZED if counts[page] is None else TOO_LITTLE
        for page, _ in regions
    ]
    for number in [number for number, specimen in found.items() if named.is_print(regions[number][0], specimen)]:
        notes[number] = PRINT
        del found[number]
    nearest, confidence = np.full(len(regions), None, object), np.full(len(regions), np.nan)
    if found:
        hands, chances = named.likeliest(Specimens.join(list(found.values())))
        nearest[list(found)], confidence[list(found)] = named.names[hands], stated(chances)
    labelled = {(page, row.box): row.label for page, row in named.rows}
    given = np.array([labelled.get((page, row.box), "") for page, row in regions], object)
    corners = pd.DataFrame([row.box or [np.nan] * 4 for _, row in regions], columns=CORNERS).convert_dtypes()
    table = pd.DataFrame(
        {"page": [page for page, _ in regions], **corners, **_verdicts(nearest, confidence, given, threshold)}
    )
    return table.assign(note=pd.Series(notes, dtype="string").where(table["confidence"].isna()))


def _named_hands(store: Store, labels: Labels, line_counts: dict[str, int | None]) -> NamedHands:
    if named := NamedHands.of(store, labels, line_counts):
        return named
    raise UsageError("The labels name the hand of no page or box that holds writing.")


def _read_regions(path: Location, pages: list[str]) -> list[tuple[str, LabelRow]]:
    """In the file's order, a row for each page that a line of it matches. One that matches none keeps its place."""
    rows = read_label_rows(path, ["page"])
    # Boxes under other headings would otherwise pass for whole pages.
    if rows and rows[0].cells.keys().isdisjoint(CORNERS) and rows[0].cells.keys() - {"page", "label", "group", ""}:
        raise UsageError(
            f"{path} has no columns x0, y0, x1 and y1. To ask about whole pages, keep only the column page."
        )
    matched = match_rows(rows, pages)
    if not matched.by_page:
        first = f", such as {matched.unmatched[0].page!r}" if matched.unmatched else ""
        raise UsageError(
            f"No row of {path} names a page of the store{first}. `gpustroke export STORE pages` lists them."
        )
    for row in matched.unmatched:
        log.warning("Line %d of the regions matches no page: %s", row.line, row.page)
    regions = [(page, row) for page, own in matched.by_page.items() for row in own]
    return sorted(regions + [(row.page, row) for row in matched.unmatched], key=lambda region: region[1].line)


def _verdicts(
    nearest: np.ndarray, confidence: np.ndarray, given: np.ndarray, threshold: float
) -> dict[str, np.ndarray]:
    """What is `given`, where that is not empty, overrules the rest."""
    is_given = given != ""
    nearest, confidence = np.where(is_given, given, nearest), np.where(is_given, 1, confidence)
    label = np.where(confidence >= threshold, nearest, UNKNOWN)
    return {"label": label, "nearest_label": nearest, "confidence": confidence, "given": is_given}


def identify_lines(store: Store, labels_file: Location, threshold: float) -> pd.DataFrame:
    counts = analyzed_pages(store)
    labels, parted = read_labels(labels_file, counts), parted_pages(store)
    parted.report_left_out()
    return named_lines(store, parted, labels, _named_hands(store, labels, counts), threshold)


def named_lines(
    store: Store, parted: PartedPages, labels: Labels, named: NamedHands, threshold: float, lines: slice = slice(None)
) -> pd.DataFrame:
    """Of whole pages. A line is named with the part of its page that one hand wrote."""
    table = parted.table(lines)
    parts, places = np.unique(parted.line_parts[lines], return_inverse=True)
    hands, chances = named.likeliest(_specimens(parted, parts))
    given = np.full(len(table), "", object)
    for page, own in table.groupby("page", sort=False).indices.items():
        if rows := labels.by_page.get(str(page)):
            names = np.array([row.label if row.is_known else "" for row in rows] + [""], object)
            given[own] = names[LinedPage(store, str(page)).owners(rows)]
    confidence = stated(chances[places] * parted.line_chances[lines])
    verdicts = _verdicts(named.names[hands[places]], confidence, given, threshold)
    return table.drop(columns=["label", "confidence"]).assign(**verdicts)


def _specimens(parted: PartedPages, parts: np.ndarray) -> Specimens:
    sums = Sums(parted.part_sums[parts])
    return Specimens(sums, sums.ink)


def with_boxes(by_pages: pd.DataFrame | None, store: Store, labels_file: Location, threshold: float) -> pd.DataFrame:
    """The table of `identify` for pages. Where the labelled pages leave one unknown, the labelled boxes may name it."""
    counts = analyzed_pages(store)
    labels = read_labels(labels_file, counts, quiet=by_pages is not None)
    parted = parted_pages(store)
    found = _largest_hands(parted, _named_hands(store, labels, counts))
    found = found.reindex(list(counts) if by_pages is None else by_pages["page"]).reset_index(drop=True)
    found["label"] = found["nearest_label"].where(found["confidence"] >= threshold, UNKNOWN)
    if by_pages is None:
        notes = pd.Series([NOT_ANALYZED if count is None else TOO_LITTLE for count in counts.values()], dtype="string")
        notes = notes.mask(np.isin(list(counts), parted.printed), PRINT)
        found = found.assign(page=list(counts), given=False, note=notes.where(found["confidence"].isna()))
        return found[["page", "label", "confidence", "given", "nearest_label", "nearest_page", "note"]]
    is_boxed = found["label"].isin([row.label for row in labels.rows if row.box and row.is_known])
    by_pages = by_pages.astype({"confidence": float})
    by_pages.update(found[is_boxed & (by_pages["label"] == UNKNOWN) & by_pages["note"].isna()])
    return by_pages


def _largest_hands(parted: PartedPages, named: NamedHands) -> pd.DataFrame:
    """By page: nearest_label, confidence and nearest_page, for the hand that wrote most of it."""
    order = np.lexsort([-Sums(parted.part_sums).weight, parted.part_pages])
    largest = _specimens(parted, order[np.unique(parted.part_pages, return_index=True)[1]])
    hands, chances = named.likeliest(largest)
    nearest = np.empty(len(hands), object)
    for hand in np.unique(hands):
        examples = np.flatnonzero(named.hands == hand)
        best = vq(largest.sums.style[hands == hand], named.examples.sums.style[examples])[0]
        nearest[hands == hand] = [named.rows[example][0] for example in examples[best]]
    columns = {"nearest_label": named.names[hands], "confidence": stated(chances), "nearest_page": nearest}
    return pd.DataFrame(columns, parted.pages)


def search_box(store: Store, page: str, box: Box, top: int) -> pd.DataFrame:
    """The parts of pages whose hand is nearest to that in the box, less those that the box lies in."""
    parted = parted_pages(store)
    if page not in (pages := np.concatenate([parted.pages, parted.printed, parted.unlined])):
        page = page_made_from(page, store, pages) or page
    if "lines" not in store.record(page).rows:
        raise UsageError(f"The hand of {page} cannot be compared: {NOT_ANALYZED}.")
    lined = LinedPage(store, page)
    if not (query := lined.specimen(box)):
        raise UsageError(f"That box of {page} holds no writing. Its corners are x0, y0, x1, y1, in px of the page.")
    candidates = Sums(parted.part_sums)
    # One page may look like the box by chance, so all that its hand wrote counts as much.
    to_parts, to_hands = (
        line_model().odds_across(query.sums, sums) for sums in (candidates, candidates.by_group(parted.part_hands))
    )
    odds = (to_parts + to_hands[parted.part_hands]) / 2 - np.log1p(parted.part_hands.max() / 2)
    is_print = bool(query.is_main_text[0]) and page in parted.printed
    if query.is_main_text[0] and not is_print:
        odds[parted.line_parts[parted.lines_of(page)][lined.lines_in(box, share=1e-3)]] = -np.inf
    best = np.argsort(-odds, kind="stable")[: min(top, np.isfinite(odds).sum())]
    boxes = [parted.line_boxes[parted.line_parts == part] for part in best]
    corners = np.array([[*each[:, :2].min(axis=0), *each[:, 2:].max(axis=0)] for each in boxes], int).reshape(-1, 4)
    return pd.DataFrame(
        {
            "query_page": page,
            "match_page": parted.pages[parted.part_pages[best]],
            **dict(zip(CORNERS, corners.T, strict=True)),
            "rank": np.arange(len(best)) + 1,
            "distance": np.linalg.norm(candidates[best].style - query.sums.style, axis=1),
            "same_hand": chance(odds[best], not is_print),
            "note": pd.array([PRINT if is_print else NOT_HERE if odds.max() < 0 else None] * len(best), "string"),
        }
    )
