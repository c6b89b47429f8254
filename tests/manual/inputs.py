"""The files and stores that the manual's examples name. All but the tutorial's manuscript are simulated, and tiny."""

import re
import shutil
from functools import partial

import numpy as np
from PIL import Image

import gpustroke
from gpustroke.collection import remove
from gpustroke.synthetic.canvas import scan
from gpustroke.synthetic.implements import IMPLEMENTS
from gpustroke.synthetic.initials import STYLES, cut_block, initial_page, reprint
from gpustroke.synthetic.marks import marked_sheet
from gpustroke.synthetic.marks_print import printed_page
from gpustroke.synthetic.scribes import SCRIBES
from gpustroke.synthetic.tool_sheets import tool_sheet
from tests.drawing import save
from tests.letters.pages import ANNA, BEDE, write_page

SCRIBE_OF_PAGE = {
    "ms12/001r.tif": "anna",
    "ms12/001v.tif": "anna",
    "ms12/090v.tif": "anna",
    "ms13/001r.tif": "cuno",
    "ms14/001r.tif": "dodo",
    "ms31/003r.tif": "bede",
    "ms31/004v.tif": "bede",
}


class Inputs:
    """Makes each input once, when the first page of the manual needs it."""

    def __init__(self, folder, scheduler):
        self.folder, self.scheduler = folder, scheduler

    def __getitem__(self, name):
        if not (path := self.folder / name).exists():
            MAKERS[name](path, self)
        return path

    def provide(self, code, folder):
        """Copy those that the code names, unless it makes them itself."""
        for name in MAKERS:
            first = re.search(rf"(-o )?(?<![\w.-]){re.escape(name)}(?![\w.-])", code)
            if first and not first[1] and not (folder / name).exists():
                (shutil.copytree if self[name].is_dir() else shutil.copy)(self[name], folder / name)


def _handwriting(path, _inputs, scribe="anna", seed=99):
    save(path, SCRIBES[scribe].write(seed))


def _scans(path, inputs):
    for seed, (page, scribe) in enumerate(SCRIBE_OF_PAGE.items()):
        _handwriting(path / page, inputs, scribe, seed)
    save(path / "ms12/cover.tif", np.full((200, 200), 210, np.uint8))


def _transcribed(path, _inputs):
    for name, scribe in (("ms12/001r.png", ANNA), ("ms13/001r.png", BEDE)):
        write_page(path, name, scribe.write(0, lines=6, length=24))


def _book(path, _inputs):
    first, *others = (Image.fromarray(SCRIBES["anna"].write(seed, lines=2)) for seed in range(3))
    first.save(path, save_all=True, append_images=others, resolution=300)


def _analyzed(path, inputs, scans, analyses):
    gpustroke.analyze_collection(inputs[scans], path, analyses=analyses, scheduler=inputs.scheduler, device="cpu")


def _part_of_scans(path, inputs, without):
    remove(shutil.copytree(inputs["scans.store"], path), without)


def _sheets(path, _inputs):
    rng = np.random.default_rng(0)
    for tool in ("quill", "reed"):
        for specimen in ("first", "second"):
            image, _ = tool_sheet([IMPLEMENTS[tool].specimen(rng)] * 3, rng)
            save(path / f"{tool}/{specimen}-1.tif", image, dpi=(600, 600))


def _drawings(path, _inputs):
    rng = np.random.default_rng(1)
    image, _ = tool_sheet([IMPLEMENTS[tool].specimen(rng) for tool in ("quill", "reed")], rng, columns=2)
    save(path / "study.tif", image, dpi=(600, 600))


def _marked_pages(path, _inputs, readers, pages):
    rng = np.random.default_rng(len(readers))
    printed = printed_page(rng, 13)
    for page in pages:
        save(path / page, marked_sheet(page, printed, rng, readers).image)


def _prints(path, _inputs):
    for seed, year in enumerate((1538, 1560)):
        save(path / f"{year}/a2r.jpg", initial_page("", np.random.default_rng(seed), "vines").image[:860])


def _cuttings(path, _inputs):
    rng = np.random.default_rng(0)
    for style in STYLES:
        for number in range(2):
            save(path / f"{style}/{number}.png", scan(cut_block(rng, style), rng))


def _impression(path, _inputs, is_worn=False):
    rng = np.random.default_rng(0)
    block = cut_block(rng, "vines")
    save(path, scan(reprint(block, rng) if is_worn else block, rng))


def _demo_files(path, _inputs):
    shutil.copytree(gpustroke.sample_folder(), path / "manuscript")


def _table(path, _inputs, rows):
    path.write_text("\n".join(rows), "utf-8")


MAKERS = {
    "demo.store-files": _demo_files,
    "scans": _scans,
    "scans.store": partial(_analyzed, scans="scans", analyses="strokes,hands,marks,initials"),
    "paris.store": partial(_part_of_scans, without=["ms1[34]/*"]),
    "rome.store": partial(_part_of_scans, without=["ms12/*", "ms31/*"]),
    "transcribed": _transcribed,
    "book.pdf": _book,
    "fragment.jpg": _handwriting,
    "sheets": _sheets,
    "drawings": _drawings,
    "known-scans": partial(_marked_pages, readers=["plain"], pages=["001.tif", "002.tif"]),
    "other-scans": partial(_marked_pages, readers=["plain", "bracket"], pages=["012.tif"]),
    "prints": _prints,
    "cuttings": _cuttings,
    "known-styles.csv": partial(_table, rows=["page,label", *(f"{style}/*,{style}" for style in STYLES)]),
    "q.jpg": _impression,
    "1538.jpg": _impression,
    "1560.jpg": partial(_impression, is_worn=True),
}
