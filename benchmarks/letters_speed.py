"""What `--with letters` costs beside `strokes`, and how long the questions take over 1,000 pages."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd

import gpustroke
from benchmarks.common import best_seconds, use_one_core
from benchmarks.letters_data import DATA, alto_of, manuscripts, medieval_store
from gpustroke.collection import letters
from gpustroke.io.read.guidance import GuidanceFiles
from gpustroke.io.read.reading import read_source
from gpustroke.io.store.writer import new_revision, write_record
from gpustroke.pipeline.work import PageWork, run_analysis
from gpustroke.records import CORNERS
from gpustroke.tables import analyses

PAGES = 1000


def seconds_of(function):
    start = time.process_time()
    function()
    return time.process_time() - start


def page_row(image):
    """From the decoded image, without saving."""
    scan = read_source(str(image))
    work = PageWork(scan, gpustroke.load_settings(), "cpu", GuidanceFiles(zones=str(alto_of(image))).read(scan))
    return {name: seconds_of(lambda: run_analysis(analyses()[name], work)) for name in ("strokes", "letters")}  # noqa: B023


def cost():
    books = manuscripts(is_held_out=True) | manuscripts(is_held_out=False)
    sets = {
        "pages": sorted(DATA.glob("pages/*.jpg")),
        "medieval": [images[0] for (kind, _), images in books.items() if kind == "medieval"],
        "blocks": [images[0] for (kind, _), images in books.items() if kind == "blocks"][::4],
    }
    page_row(sets["pages"][0])
    for name, images in sets.items():
        table = pd.DataFrame(map(page_row, images))
        shares = table["letters"] / table["strokes"]
        mean = (
            f"{table['letters'].mean():.2f} s a page, {table['letters'].sum() / table['strokes'].sum():.0%} of strokes"
        )
        print(f"{name}, {len(table)} pages: {mean}, and at most {shares.max():.0%}")


def multiplied(store, count):
    """Its pages again and again under other names, with their files linked."""
    records = list(store.records())
    for number in range(count - len(records)):
        record = records[number % len(records)]
        name = f"copy {number // len(records)}/{record.page}"
        folders = [store.folder.path(store.page_folder(each)) for each in (record.page, name)]
        shutil.copytree(*folders, copy_function=os.link, ignore=shutil.ignore_patterns("page.json"))
        write_record(store, replace(record, page=name))
    new_revision(store)


def command_seconds(*arguments):
    """CPU time, which is the wall time on an idle core."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "gpustroke", *map(str, arguments)], check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def questions(folder):
    store = medieval_store(folder)
    page, root = "bnf-nal-632/btv1b525060135-f75.jpg", store.folder.root
    words, found = (
        store.table(name).query("page == @page", local_dict={"page": page}) for name in ("words", "letters")
    )
    boxes = {"letter": found[found["label"] == "d"].iloc[3], "word": words[words["text"].str.len() == 7].iloc[3]}
    plate = ["-o", folder / "plate.png"]
    print(f"show, 3 pages: {command_seconds('letters', 'show', root, '--pages', 'bnf-nal-632', *plate):.1f} s")
    print(f"show, 12 folders: {command_seconds('letters', 'show', root, *plate):.1f} s")
    print(f"compare: {command_seconds('letters', 'compare', root, 'bnf-nal-632', 'bnf-it-1534', *plate):.1f} s")
    multiplied(store, PAGES)
    first = seconds_of(lambda: letters.search(store, page, boxes["word"][CORNERS]))
    print(f"The first search of {PAGES:,} pages: {first:.1f} s")
    size = sum(path.stat().st_size for path in Path(root, "index/letters").rglob("*.npy"))
    print(f"Its index: {size / 1e6:.0f} MB")
    for kind, row in boxes.items():
        box = row[CORNERS].tolist()
        in_python = best_seconds(lambda box=box: letters.search(store, page, box), 2, time.process_time)
        in_shell = command_seconds("letters", "search", root, "--query", page, "--box", ",".join(map(str, box)))
        print(f"A {kind}: {in_python:.2f} s in Python, {in_shell:.2f} s as a command")


def main():
    use_one_core()
    cost()
    with tempfile.TemporaryDirectory() as folder:
        questions(Path(folder))


if __name__ == "__main__":
    main()
