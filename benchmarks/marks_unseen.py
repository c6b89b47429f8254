"""Marks in books that neither network has seen: python -m benchmarks.marks_unseen [PART]...

The parts are pencil, unmarked, chapbooks and manuscripts.
"""

import sys
from collections import Counter, defaultdict

import cv2
import numpy as np
import pandas as pd
from scipy.signal import find_peaks

from benchmarks.common import use_one_core
from benchmarks.marks import DATA, find, matched, report
from benchmarks.zones import true_boxes
from gpustroke.geometry.mark_boxes import overlaps, shared_areas
from gpustroke.io.read.zones import read_zones
from gpustroke.layout.classes import NOTE
from gpustroke.records import CORNERS
from gpustroke.synthetic.marks import READERS, marked_sheet
from gpustroke.synthetic.marks_print import PrintedPage
from training.marks.books import TEST, TEST_CHAPBOOK
from training.marks.pages import dark_ink, measured_letter, read_rgb
from training.zones import books
from training.zones.gathering import full_pages, layout_zones

_SHEETS_A_PAGE = 4
_PADDING = 4  # px around a mark's box, for its blurred rim


def is_unseen(path):
    return path.stem.split("_")[0] in TEST


def unseen_prints():
    patterns = ("marks/unmarked/*", "marks/early-unmarked/*", "initials/pages/*.jpg")
    paths = [path for pattern in patterns for path in sorted(DATA.glob(pattern)) if is_unseen(path)]
    return [*paths, DATA / "faults/pages/stranger-print-1762.webp"]


def blank_twin(image):
    """A white page with the letter height, the margins and the baselines of a real one."""
    letter, ink = measured_letter(image), dark_ink(image).view(np.uint8)
    side = round(2 * letter)
    block = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    block = cv2.morphologyEx(block, cv2.MORPH_OPEN, np.ones((2 * side, 3 * side), np.uint8))
    block[:, : 2 * side] = block[:, -2 * side :] = 0
    left, right = np.flatnonzero(block.sum(axis=0) > 0.3 * block.sum(axis=0).max())[[0, -1]]
    left, right = np.clip([left, right], 2 * side + letter, block.shape[1] - 2 * side - letter).astype(int)
    falls = -np.gradient(cv2.blur(ink[:, left:right].mean(axis=1)[:, None], (1, 5))[:, 0])
    baselines = find_peaks(falls * block.any(axis=1), 0.4 * falls.max(), distance=1.5 * letter)[0]
    return PrintedPage(np.full(image.shape, 250, np.float32), letter, left, right, baselines)


def with_pencil(image, twin, rng):
    """The page with simulated marks, and their table. Those that would miss the bare margin are left out."""
    sheet = marked_sheet("", twin, rng, list(READERS))
    marked, kept, grey = image.copy(), [], image[..., 1]
    for mark in sheet.truth["marks"]:
        x0, y0, x1, y1 = np.array([mark[corner] for corner in CORNERS]) + _PADDING * np.array([-1, -1, 1, 1])
        box = np.s_[y0:y1, x0:x1]
        if x0 < 0 or x1 > grey.shape[1]:
            continue
        if mark["kind"] == "horizontal" or np.mean(grey[box] < 0.7 * np.median(grey)) < 0.02:
            marked[box] = (image[box] * (sheet.image[box] / 250)).clip(0, 255)
            kept.append(mark)
    return marked, pd.DataFrame(kept)


def pencilled_pages():
    rng = np.random.default_rng(0)
    for path in unseen_prints():
        image = read_rgb(path)
        twin = blank_twin(image)
        for _ in range(_SHEETS_A_PAGE):
            yield path.stem, *with_pencil(image, twin, rng)


def pencil():
    found, truths = [], []
    for _, image, truth in pencilled_pages():
        found.append(matched(find(image), truth))
        truths.append(truth)
    report(f"simulated pencil on {len(unseen_prints())} real pages", pd.concat(found), pd.concat(truths))


def unmarked():
    for pattern in ("marks/unmarked/*", "marks/early-unmarked/*", "initials/pages/*.jpg"):
        counts = {path: len(find(path)) for path in sorted(DATA.glob(pattern))}
        unseen = [count for path, count in counts.items() if is_unseen(path)]
        print(f"{pattern}: {sum(counts.values())} marks on {len(counts)} pages, {sum(unseen)} on {len(unseen)} unseen")
    paths = [path for book in TEST if books.is_print(book) for path in (DATA / "layout/images" / book).iterdir()]
    print(f"layout: {sum(len(find(path)) for path in paths)} marks on {len(paths)} unseen printed pages")


def note_counts(marks, notes):
    """A mark is on a note if half of its box is. Drawn boxes are loose, so that few overlap a mark's by half."""
    boxes = marks[CORNERS].to_numpy(float)
    is_on = shared_areas(boxes, notes) > (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)[:, None] / 2
    is_on |= shared_areas(boxes, notes) > (notes[:, 2:] - notes[:, :2]).prod(axis=1) / 2
    whole = (overlaps(boxes, notes) > 0.5).any(axis=0)
    return Counter(
        pages=1, notes=len(notes), found=is_on.any(axis=0).sum(), whole=whole.sum(), others=(~is_on.any(axis=1)).sum()
    )


def report_notes(name, counts):
    print(
        f"{name}: {counts['found']}/{counts['notes']} notes found, {counts['whole']} at an overlap of a half; "
        f"{counts['others']} other marks on {counts['pages']} pages"
    )


def chapbooks():
    """Their underlines are mostly without boxes, and are counted apart."""
    truth, counts = pd.read_csv(DATA / "marks/chapbooks/marks.csv"), defaultdict(Counter)
    for path in sorted(DATA.glob("marks/chapbooks/*.webp")):
        marks = find(path)
        is_underline = (marks["kind"] == "horizontal") & (marks["margin"] == "text")
        name = "unseen" if TEST_CHAPBOOK in path.name else "trained on"
        counts[name] += note_counts(marks[~is_underline], truth[truth["page"] == path.name][CORNERS].to_numpy(float))
        counts[name]["underlines"] += is_underline.sum()
    for name in counts:
        report_notes(f"chapbooks, {name}, besides {counts[name]['underlines']} underlines", counts[name])


def unseen_manuscripts():
    """The set, the image and the true boxes of the notes of each page."""
    for page, zones in layout_zones(DATA).items():
        if (book := page.split("/")[0]) in books.TEST and not books.is_print(book):
            yield "reduced", read_rgb(DATA / "layout/images" / page), true_boxes(zones, NOTE)
    for book, path, alto in full_pages(DATA):
        if book in books.TEST:
            image = read_rgb(path)
            yield "full size", image, true_boxes(read_zones(alto.read_bytes(), alto.name, image.shape[:2]), NOTE)


def manuscripts():
    counts = defaultdict(Counter)
    for name, image, notes in unseen_manuscripts():
        counts[name] += note_counts(find(image), notes)
    for name in counts:
        report_notes(f"manuscripts, {name}", counts[name])


if __name__ == "__main__":
    use_one_core()
    for part in (pencil, unmarked, chapbooks, manuscripts):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
