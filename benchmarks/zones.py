"""The layout of books that the network has not seen: python -m benchmarks.zones [--tuning] [PART]...

The parts are endings, initials, notes, columns, glosses, turns, others and speed. `--tuning` scores the books on
which settings are chosen, instead of the test books.
"""

import sys
import time
from collections import Counter, defaultdict
from functools import partial

import cv2
import numpy as np

from benchmarks.common import SHARED, best_seconds, use_one_core
from gpustroke import load_settings
from gpustroke.geometry.mark_boxes import overlaps
from gpustroke.initials.finding import find_initials
from gpustroke.io.read.images import scan_from_array
from gpustroke.io.read.reading import read_source
from gpustroke.io.read.zones import read_zones
from gpustroke.layout.classes import INITIAL, NOTE, PICTURE, STAMP, TEXT, class_of_zone
from gpustroke.layout.maps import map_page
from gpustroke.layout.page_layout import lay_out
from gpustroke.pipeline.work import PageWork
from gpustroke.records import CORNERS, Zone
from training.zones.books import TEST, TEST_GLOSSES, TEST_LATER_PRINTS, TUNING, is_print
from training.zones.gathering import full_pages, gloss_outlines, layout_zones, split_folders
from training.zones.sources import box_of

DATA = SHARED / "data"
BOOKS = TUNING if "--tuning" in sys.argv else TEST
# The roles that are right for an ending in each sort of zone.
RIGHT = {"main": ["main"], "margin": ["margin"], "neither": ["initial", "picture", "stamp", "other"]}
SORTS = {TEXT: "main", NOTE: "margin", INITIAL: "neither", PICTURE: "neither", STAMP: "neither"}


def work_on(path):
    return PageWork(read_source(str(path)), load_settings(), "cpu")


def annotated_pages():
    """The set, the book, the work and the true zones of each page."""
    for page, zones in layout_zones(DATA).items():
        if (book := page.split("/")[0]) in BOOKS:
            yield "prints" if is_print(book) else "manuscripts", book, work_on(DATA / "layout/images" / page), zones
    for book, image, alto in full_pages(DATA):
        if book in BOOKS:
            work = work_on(image)
            yield "full size", book, work, read_zones(alto.read_bytes(), alto.name, work.scan.grey.shape)


def true_boxes(zones, kind):
    return np.reshape([box_of(zone.polygon) for zone in zones if class_of_zone(zone.kind) == kind], (-1, 4))


def true_classes(zones, shape):
    """Where zones overlap, the smaller one holds."""
    classes = np.zeros(shape, np.uint8)
    for zone in sorted(zones, key=lambda zone: -cv2.contourArea(np.float32(zone.polygon))):
        cv2.fillPoly(classes, [np.int32(zone.polygon.round())], class_of_zone(zone.kind))
    return classes


def shares(counts):
    """From the right ones and all, by name."""
    return ", ".join(f"{name} {right / max(total, 1):.1%} of {total}" for name, (right, total) in counts.items())


def tally():
    return defaultdict(lambda: defaultdict(lambda: np.zeros(2, int)))


def count_roles(counts, work, zones):
    found, shape = work.layout.with_roles(work.traced)["endings"], work.scan.grey.shape
    ys, xs = (found[axis].clip(0, side - 1).astype(int) for axis, side in zip("yx", shape, strict=True))
    truth = true_classes(zones, shape)[ys, xs]
    for kind, sort in SORTS.items():
        counts[sort] += np.isin(found["role"][truth == kind], RIGHT[sort]).sum(), (truth == kind).sum()


def endings():
    counts = tally()
    for name, _, work, zones in annotated_pages():
        count_roles(counts[name], work, zones)
    for name in counts:
        print(f"endings, {name}: {shares(counts[name])}")


def glosses():
    """Pages of the one book whose glosses are marked. Its other pages were trained on."""
    counts = tally()["glosses"]
    for page in TEST_GLOSSES:
        alto = DATA / f"hands/codex/{page}.xml"
        work = work_on(alto.with_suffix(".webp"))
        zones = read_zones(alto.read_bytes(), alto.name, work.scan.grey.shape)
        between = [Zone("MarginTextZone", outline) for outline in gloss_outlines(alto, len(work.scan.grey))]
        count_roles(counts, work, [zone for zone in zones if zone.kind == "MainZone"] + between)
    print(f"endings in the text and in the glosses between its lines: {shares(counts)}")


def score_boxes(title, kind, find, least_overlap):
    counts = tally()
    for name, _, work, zones in annotated_pages():
        table = overlaps(find(work), true_boxes(zones, kind), padding=0)
        counts[name]["found"] += (table >= least_overlap).any(axis=0).sum(), table.shape[1]
        counts[name]["right"] += (table >= least_overlap).any(axis=1).sum(), len(table)
        counts[name]["touching"] += (table > 0.1).any(axis=1).sum(), len(table)
    for name in counts:
        print(f"{title} at an overlap of {least_overlap}, {name}: {shares(counts[name])}")


def initials():
    def find(work):
        return find_initials(work.maps, work.settings.initials.min_lines)

    score_boxes("initials", INITIAL, find, 0.5)


def zone_boxes(kind, work):
    zones = work.layout.zones
    return np.column_stack([zones[side] for side in CORNERS])[zones["kind"] == kind]


def notes():
    score_boxes("notes", NOTE, partial(zone_boxes, "note"), 0.25)


def columns():
    score_boxes("blocks of main text", TEXT, partial(zone_boxes, "text"), 0.7)


def other_images():
    """By set: images that are no annotated pages, and that were not trained on."""

    def left_out(folder):
        return [path for each in split_folders(DATA / folder)[1] for path in sorted(each.iterdir())[:8]]

    return {
        "blocks of lines": [path for book in BOOKS for path in sorted(DATA.glob(f"hands/blocks/{book}/*.webp"))],
        "modern hands": left_out("hands/icdar2013")[::3],
        "modern Arabic": left_out("hands/arabic-modern")[::2],
        "Arabic manuscripts": left_out("hands/arabic-manuscripts"),
        "DIBCO fragments": left_out("ink/images") + left_out("ink-more/images"),
        "Glagolitic": sorted(DATA.glob("glagolitic/*.png")),
        "later prints": [path for book in TEST_LATER_PRINTS for path in DATA.glob(f"marks/unmarked/{book}*")]
        + sorted(DATA.glob("marks/chapbooks/*Jockey*"))[::2],
        "drawings": sorted(DATA.glob("drawings/*")),
        "test sheets": sorted(DATA.glob("sheets/*/images/**/*.png"))[::3],
        "single strokes": sorted(DATA.glob("tools/images/*/*"))[6::12],
    }


def others():
    for name, paths in other_images().items():
        kinds, roles = Counter(), Counter()
        for work in map(work_on, paths):
            kinds[work.layout.kind] += 1
            areas = work.formations.areas / max(work.formations.areas.sum(), 1) / len(paths)
            for role in set(work.layout.formation_roles):
                roles[role] += areas[work.layout.formation_roles == role].sum()
        print(f"{name}: {dict(kinds)}; ink", ", ".join(f"{role} {share:.1%}" for role, share in roles.most_common()))


def turns():
    scans = defaultdict(list)
    for name, book, work, _ in annotated_pages():
        scans[name].append((work.maps.picture, "print" if is_print(book) else "handwriting"))
    for name, paths in list(other_images().items())[:7]:
        scans[name] = [(work_on(path).maps.picture, None) for path in paths]
    for name, pictures in scans.items():
        counts = tally()[name]
        for number, (picture, script) in enumerate(pictures):
            turn = 1 + number % 3
            upright, turned = (map_page(scan_from_array(np.rot90(picture, each))) for each in (0, turn))
            counts["upright kept"] += upright.quarter_turns == 0, 1
            counts["turn found"] += turned.quarter_turns == turn, 1
            counts["wrong turn"] += turned.quarter_turns not in (0, turn), 1
            if script:
                counts["script"] += upright.script == script, 1
        print(f"turns, {name}: {shares(counts)}")


def speed():
    for path in sorted(DATA.glob("pages/*.jpg")):
        work = work_on(path)
        network = best_seconds(lambda work=work: map_page(work.scan), 5, time.process_time)
        fitting = best_seconds(lambda work=work: lay_out(work.maps, work.formations), 5, time.process_time)
        print(f"{work.scan.grey.size / 1e6:.0f} MP: network {1e3 * network:.0f} ms, fitting {1e3 * fitting:.0f} ms")


if __name__ == "__main__":
    use_one_core()
    parts = [endings, initials, notes, columns, glosses, turns, others, speed]
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        part()
