"""Whatever befalls the files and the runs, the store ends as a fresh one would, with each label on its own image.

The variable GPUSTROKE_HISTORIES asks for more histories than the usual few.
"""

import os
import shutil
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gpustroke.collection import remove
from tests.collection.faults import fault
from tests.collection.pages import label, labels, picture, write


@dataclass
class Leaf:
    strokes: int
    label: str = field(default_factory=lambda: uuid.uuid4().hex)


class Scans:
    """Two books of numbered files, and one of frames. `changed` has the pictures that a run has reason to analyze."""

    def __init__(self, root):
        self.root, self.unused, self.changed = root, count(8), set()
        self.books = {"a": [Leaf(1), Leaf(2), Leaf(3)], "b": [Leaf(4), Leaf(5)]}
        self.frames = [Leaf(6), Leaf(7)]
        for name, leaf in self.files().items():
            write(root, {name: leaf.strokes})
        self.write_frames()

    def files(self):
        return {f"{book}/{n}.bmp": leaf for book, leaves in self.books.items() for n, leaf in enumerate(leaves)}

    def pages(self):
        endings = [f"#{n + 1}" * (len(self.frames) > 1) for n in range(len(self.frames))]
        return self.files() | {f"book.tif{end}": leaf for end, leaf in zip(endings, self.frames, strict=True)}

    def write_frames(self):
        write(self.root, {"book.tif": [leaf.strokes for leaf in self.frames]})

    def new_leaf(self, strokes=None):
        self.changed.add((leaf := Leaf(strokes or next(self.unused))).strokes)
        return leaf

    @contextmanager
    def renumbering(self):
        """Files are renamed, never written again, to match the change to the books."""
        for name, leaf in self.files().items():
            (self.root / name).rename(self.root / leaf.label)
        yield
        for name, leaf in self.files().items():
            if not (self.root / leaf.label).exists():
                write(self.root, {name: leaf.strokes})
                continue
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / leaf.label).rename(self.root / name)

    def change(self, action, chance):
        name = chance.choice(list(self.books))
        book, other = self.books[name], chance.choice(list(self.books.values()))
        place = chance.randrange(len(book))
        if action in ("copy", "move"):
            before, self.root = self.root, self.root.with_name(uuid.uuid4().hex)
            shutil.copytree(before, self.root, copy_function=chance.choice([shutil.copy, shutil.copy2]))
            if action == "move":
                shutil.rmtree(before)
        elif action == "touch":
            moment = chance.randrange(10**9)
            for path in self.root.rglob("*.*"):
                os.utime(path, (moment, moment))
        elif action == "save again":
            write(self.root, {f"{name}/{place}.bmp": book[place].strokes}, dpi=(chance.randrange(1, 90),) * 2)
            self.changed.add(book[place].strokes)
        elif action == "frames":
            if len(self.frames) > 1 and chance.random() < 0.6:
                self.frames.pop(chance.randrange(len(self.frames)))
            else:
                self.frames.insert(0, self.new_leaf())
            self.write_frames()
        else:
            with self.renumbering():
                if action == "insert":
                    book.insert(place, self.new_leaf())
                elif action == "duplicate":
                    other.insert(0, self.new_leaf(book[place].strokes))
                elif action == "shuffle":
                    chance.shuffle(book)
                elif action == "rename folder":
                    self.books[f"{name}x"] = self.books.pop(name)
                elif action == "rebind" and len(book) > 1:
                    other.insert(0, book.pop(place))
                elif action == "delete" and len(book) > 1:
                    (self.root / book.pop(place).label).unlink()


IN_PLACE = ["insert", "duplicate", "shuffle", "rename folder", "rebind", "delete", "frames", "touch"]
ACTIONS = st.lists(st.sampled_from(IN_PLACE), min_size=1, max_size=2) | st.sampled_from(
    [["copy"], ["move"], ["move", "insert"], ["save again", "delete"], ["save again", "insert"]]
)
FAULTS = st.lists(st.tuples(st.sampled_from(["kill", "full disk"]), st.integers(0, 45)), max_size=2)


@settings(max_examples=int(os.environ.get("GPUSTROKE_HISTORIES", 12)), phases=[Phase.generate])
@given(st.lists(st.tuples(ACTIONS, FAULTS), min_size=3, max_size=3), st.randoms(use_true_random=True))
def test_the_store_ends_as_a_fresh_one_with_each_label_on_its_image(analyze, tmp_path, history, chance):
    folder = tmp_path / uuid.uuid4().hex
    scans, strokes_of = Scans(folder / "scans"), {}
    store = analyze(scans.root, folder / "store").store
    for actions, faults in history:
        before = scans.pages()
        label(store, {page: leaf.label for page, leaf in before.items()})
        strokes_of |= {leaf.label: leaf.strokes for leaf in before.values()}
        scans.changed.clear()
        for action in actions:
            scans.change(action, chance)
        for kind, after in faults:
            with fault(store, kind, after):
                analyze(scans.root, store.folder.url)
            check_labels(store, strokes_of)

        summary, pages = analyze(scans.root, store.folder.url), scans.pages()
        assert summary.counts["done"] <= sum(leaf.strokes in scans.changed for leaf in pages.values())
        # A page outlives its file until it is removed.
        remove(store, [record.page for record in store.records() if not Path(record.source).exists()])
        check_labels(store, strokes_of)
        found, pictures = labels(store), [leaf.strokes for leaf in (*before.values(), *pages.values())]
        for page, leaf in pages.items():
            # Of two equal files that both moved and got new times, none can tell which is which.
            if leaf in before.values() and pictures.count(leaf.strokes) == 2:
                assert found.get(page) == leaf.label
        assert set(store.pages()) == pages.keys()

    fresh = analyze(scans.root, folder / "fresh").store
    for table in ("pages", "strokes", "endings"):
        pd.testing.assert_frame_equal(store.table(table), fresh.table(table))
    assert not any(store.damaged_files(record) for record in store.records())
    assert len(list(store.folder.names("pages"))) == len(pages)


def check_labels(store, strokes_of):
    found = labels(store)
    assert len(set(found.values())) == len(found)
    for record in (record for record in store.records() if record.page in found):
        assert record.rows["strokes"] == strokes_of[found[record.page]]


def test_the_pictures_have_the_strokes_that_they_are_known_by(analyze, tmp_path):
    store = analyze(write(tmp_path / "in", {"1.png": 1, "13.png": 13})).store
    assert [store.record(page).rows["strokes"] for page in store.pages()] == [1, 13]
    np.testing.assert_array_equal(store.read_image("13.png", "grey"), picture(13))
