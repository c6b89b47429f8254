"""How well hands are told apart: python -m benchmarks.hands [retrieval|clutter|decisions|traits|thesis]..."""

import io
import sys
from functools import cache
from itertools import combinations, product

import numpy as np

from benchmarks import hands_scores as scores
from benchmarks.common import use_one_core
from benchmarks.hands_data import disguised, letter, sample_files
from gpustroke.config import load_settings
from gpustroke.hands.descriptor import describe_hand
from gpustroke.hands.skew import line_angle
from gpustroke.hands.texture import describe_texture, four_directions
from gpustroke.hands.traits import TRAITS
from gpustroke.io.read.images import read_scan, scan_from_array
from gpustroke.learning.retrieval import manhattan
from gpustroke.pipeline.hands import run
from gpustroke.pipeline.work import PageWork

MODERN, MANUSCRIPTS = ("icdar2013", "arabic-modern"), ("medieval", "arabic-manuscripts")
PLAIN, DISGUISED = [(name, False) for name in MODERN + MANUSCRIPTS], [(name, True) for name in MANUSCRIPTS]


def scans(name, is_disguised=False):
    for path in sample_files(name):
        yield scan_from_array(disguised(path), False) if is_disguised else read_scan(io.BytesIO(path.read_bytes()))


def hands_of(name):
    return np.array([path.parent.name for path in sample_files(name)])


@cache
def sample(name, is_disguised=False):
    """Every sample has enough writing, so none is left out."""
    rows = [run(PageWork(scan, load_settings(), "cpu"))["hands"] for scan in scans(name, is_disguised)]
    assert all(row["enough_writing"][0] for row in rows)
    return rows, hands_of(name)


def plain(values, hands):
    return scores.ranking(values / (values.std(axis=0) + 1e-6), hands, manhattan)


def retrieval():
    print("top-1 and mAP: default, without re-ranking, colour and size")
    for name, is_disguised in [*PLAIN, *DISGUISED, ("icdar2013", True)]:
        rows, hands = sample(name, True) if is_disguised else sample(name)
        atlas, looks = scores.atlas_of(rows), np.concatenate([row["appearance"] for row in rows])
        found = [scores.ranking(vectors, hands) for vectors in (atlas.vectors, np.float32(atlas.stages[0]))]
        print(f"  {name:20}{'disguised' * is_disguised:10}", np.round([*found, plain(looks, hands)], 1).tolist())


def clutter():
    """Two samples by each of 50 writers, among notes by the other 50."""
    files, found = sample_files("icdar2013"), {}
    letters = [path for path in files[:200] if path.stem in ("1", "2")]
    for path, is_cluttered in product(letters, (False, True)):
        work = PageWork(scan_from_array(letter(path, files[200:], is_cluttered), False), load_settings(), "cpu")
        row = describe_hand(work.strokes, work.scan.grey, line_angle(work.strokes, work.layout.quarter_turns), "cpu")
        found.setdefault("cluttered" if is_cluttered else "clean", []).append(row)
        if is_cluttered:
            tables = {
                name: table | {"role": np.full(len(table["role"]), "main")} if "role" in table else table
                for name, table in work.strokes.items()
            }
            row = describe_hand(tables, work.scan.grey, line_angle(tables, 0), "cpu")
            found.setdefault("cluttered, without the roles", []).append(row)
    for name, rows in found.items():
        kept = [number for number, row in enumerate(rows) if row["enough_writing"][0]]
        atlas, hands = scores.atlas_of([rows[n] for n in kept]), np.array([letters[n].parent.name for n in kept])
        print(f"  {name:30}{len(kept)} letters, top-1 and mAP", scores.ranking(atlas.vectors, hands).round(1))


def decisions():
    print("segment: found, true, false; cluster: adjusted Rand; identify: right, wrong, strangers unknown")
    runs = [("icdar2013", size, max(1, min(30, 200 // size)), False) for size in (1, 3, 10, 25)]
    runs += [("icdar2013", 100, 3, False), ("icdar2013", 8, 20, True), ("arabic-modern", 102, 1, False)]
    for name, size, count, shuffled in [*runs, ("medieval", 12, 1, False), ("arabic-manuscripts", 14, 1, False)]:
        stores = list(scores.collections(*sample(name), size, count, shuffled))
        figures = scores.changes(stores), f"{scores.agreement(stores):.2f}", np.round(scores.identification(stores))
        print(f"  {name:20}{count:3} x {size:3} hands{', shuffled' * shuffled:10}", *figures)


def traits():
    print("the difference that 5% of the pairs of one hand exceed, in each set; then the tolerance")
    for trait in TRAITS:
        limits = []
        for rows, hands in map(sample, MODERN + MANUSCRIPTS):
            values = [row[trait.column][0] for row in rows]
            pairs = (pair for pair in combinations(range(len(rows)), 2) if hands[pair[0]] == hands[pair[1]])
            limits.append(np.nanquantile([abs(trait.change(values[a], values[b])) for a, b in pairs], 0.95))
        print(f"  {trait.name:20}", np.round(limits, 2), trait.tolerance)


def thesis():
    print("top-1 and mAP: Zipf area, area and slope, Haralick's measures")
    for name, is_disguised in PLAIN + DISGUISED:
        tables = (describe_texture(scan.grey, four_directions(1, 0)) for scan in scans(name, is_disguised))
        values = np.array([[column.mean() for column in list(table.values())[2:18]] for table in tables])
        found = [plain(values[:, part], hands_of(name)) for part in (slice(1), slice(2), slice(2, None))]
        print(f"  {name:20}{'disguised' * is_disguised:10}", np.round(found, 1).tolist())


if __name__ == "__main__":
    use_one_core()
    for part in (retrieval, clutter, decisions, traits, thesis):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
