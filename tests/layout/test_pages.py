"""The network itself, on simulated pages and on real ones that it was not trained on."""

import numpy as np
import pandas as pd
import pytest

import gpustroke
from gpustroke.config import load_settings
from gpustroke.geometry.mark_boxes import overlaps
from gpustroke.io.read.images import scan_from_array
from gpustroke.io.read.reading import read_source
from gpustroke.io.read.zones import read_zones
from gpustroke.layout.classes import ROLES
from gpustroke.pipeline.work import PageWork
from gpustroke.records import CORNERS, box_corners
from gpustroke.synthetic.initials import initial_page
from gpustroke.synthetic.scribes import SCRIBES
from gpustroke.synthetic.sheets import hatch_sheet, stroke_sheet
from gpustroke.synthetic.tool_sheets import mixed_drawing
from tests.drawing import bars, save


def work_on(image):
    scan = scan_from_array(image) if isinstance(image, np.ndarray) else read_source(str(image))
    return PageWork(scan, load_settings(), "cpu")


def ink_share(work, role):
    return work.formations.areas[work.layout.formation_roles == role].sum() / work.formations.areas.sum()


def within(table, x0, y0, x1, y1):
    return table[table["x"].between(x0, x1) & table["y"].between(y0, y1)]


@pytest.fixture(scope="module")
def printed():
    return initial_page("page", np.random.default_rng(77), "vines")


def test_the_parts_of_a_simulated_print_have_their_roles(printed):
    page = gpustroke.analyze(printed.image)
    parts = {
        "picture": (140, 80, 860, 200),
        "initial": printed.truth["initials"][0].values(),
        "main": (420, 360, 880, 1380),
    }
    for role, box in parts.items():
        assert (within(page.endings, *box)["role"] == role).mean() > 0.95, role
    assert page.endings["role"].tolist() == page.strokes["role"][page.endings["stroke"]].tolist()
    assert set(page.formations["role"]) <= set(ROLES)


@pytest.mark.parametrize("turns", range(4))
def test_a_turned_page_is_known_and_its_initials_stay_in_the_image_s_coordinates(data, turns):
    name, expected = "btv1b8626243d.jpg", []
    image = read_source(str(data / "initials/pages" / name)).grey
    for x0, y0, x1, y1 in pd.read_csv(data / "initials/zones.csv").query("page == @name")[CORNERS].to_numpy():
        inside = np.zeros(image.shape, bool)
        inside[y0:y1, x0:x1] = True
        places = np.argwhere(np.rot90(inside, turns))[:, ::-1]
        expected.append([*places.min(axis=0), *places.max(axis=0)])
    layout = work_on(np.rot90(image, turns)).layout
    found = box_corners(layout.zones)[layout.zones["role"] == "initial"]
    assert (layout.quarter_turns, layout.kind) == (turns, "print")
    assert overlaps(found, np.array(expected), padding=0).max(axis=0).min() > 0.8


@pytest.mark.parametrize("name", SCRIBES)
def test_a_simulated_scribe_writes_main_text(name):
    work = work_on(SCRIBES[name].write(5))
    assert (work.layout.kind, work.layout.quarter_turns) == ("handwriting", 0)
    assert ink_share(work, "main") > 0.99


def test_the_ink_of_a_test_sheet_is_a_picture():
    rng = np.random.default_rng(77)
    sheets = (
        hatch_sheet("", rng, 40, "wide"),
        stroke_sheet("", rng, ["round"] * 4),
        mixed_drawing("", ["brush", "quill"], rng),
    )
    for image in (bars(3), *(sheet.image for sheet in sheets)):
        layout = work_on(image).layout
        assert (layout.kind, set(layout.formation_roles), set(layout.zones["role"])) == (
            "none",
            {"picture"},
            {"picture"},
        )


@pytest.mark.parametrize("shape", [(1, 1), (3, 9000), (9000, 2), (159, 161), (700, 500)])
def test_a_blank_image_of_any_shape_has_no_zone(shape):
    layout = work_on(np.full(shape, 220, np.uint8)).layout
    assert (layout.kind, layout.quarter_turns, len(layout.zones["zone"])) == ("none", 0, 0)


def test_exported_zones_come_back_as_zones(printed, run, tmp_path):
    store = run(save(tmp_path / "a.png", printed.image)).store
    gpustroke.export(store, "page-xml", tmp_path / "zones", tables="zones")
    (file,) = (tmp_path / "zones").iterdir()
    assert {zone.kind for zone in read_zones(file.read_bytes(), "", printed.image.shape)} >= {"MainZone", "GraphicZone"}
    columns = ["role", *CORNERS]
    assert gpustroke.analyze(printed.image, zones=file).zones[columns].equals(store.page("a.png").zones[columns])


def test_a_miniature_is_no_writing_and_the_letter_below_it_is_an_initial(data):
    page = gpustroke.analyze(data / "faults/pages/miniature.webp", analyses="strokes,initials")
    assert (within(page.endings, 220, 200, 1900, 1080)["role"] == "picture").mean() > 0.97
    assert (within(page.endings, 1130, 1150, 1950, 1580)["role"] == "main").mean() > 0.97
    assert overlaps(page.initials[CORNERS].to_numpy(), np.array([[120, 1130, 480, 1500]]), padding=0).max() > 0.5


def test_ruling_is_no_writing(data):
    page = gpustroke.analyze(data / "faults/pages/ruling-as-ink.webp")
    strokes = page.tables["strokes"]
    is_writing = np.isin(strokes["role"], ["main", "margin"])
    sides = np.sort(
        [np.ptp(line[:, :2], axis=0) for line in map(strokes["centreline"].__getitem__, range(len(is_writing)))]
    )
    # The lines of text are 50 px apart, and no stroke of a letter runs straight for so long.
    assert not (is_writing & (sides[:, 1] > 50) & (sides[:, 1] > 10 * sides[:, 0])).any()
    assert strokes["area_px"][is_writing].sum() > 0.85 * strokes["area_px"].sum()


def test_plain_cursive_gives_no_initials(data):
    page = gpustroke.analyze(data / "faults/pages/false-initials-cursive.webp", analyses="initials")
    assert page.initials.empty


def test_six_notes_in_the_outer_margin_are_margin_zones(data):
    zones = work_on(data / "faults/pages/marginalia-missed.webp").layout.zones
    x0, y0, x1, y1 = box_corners(zones)[zones["kind"] == "note"].T
    # The middle of each note, model-labelled.
    for x, y in [(1660, 690), (1620, 950), (1660, 1110), (1560, 1620), (1590, 1850), (1590, 2100)]:
        assert ((x0 - 30 < x) & (x < x1 + 30) & (y0 - 30 < y) & (y < y1 + 30)).sum() == 1, (x, y)
    assert len(x0) == 6


@pytest.mark.parametrize(
    "path",
    [
        "hands/icdar2013/e027/1.tif",
        "hands/arabic-modern/*/*_1.png",
        "hands/blocks/PalLat373/*.webp",
        "ink/images/2009/2009-H03.png",
        "glagolitic/vrbnik-statute-1.png",
    ],
)
def test_writing_that_is_no_whole_latin_page_is_upright_main_text(data, path):
    work = work_on(min(data.glob(path)))
    assert (work.layout.kind, work.layout.quarter_turns) == ("handwriting", 0)
    assert ink_share(work, "main") > 0.8


def test_a_framed_arabic_page_has_main_text_below_a_painted_headpiece(data):
    page = gpustroke.analyze(min(data.glob("hands/arabic-manuscripts/columbia_ms_or_150/*")))
    size = np.tile(page.scan.grey.shape[::-1], 2)
    headpiece, text = (within(page.endings, *size * box) for box in [(0.1, 0, 0.66, 0.2), (0.1, 0.32, 0.66, 0.82)])
    assert headpiece["role"].isin(["picture", "initial"]).mean() > 0.97
    assert (text["role"] == "main").mean() > 0.97


@pytest.mark.parametrize("name", ["end-pencil-heads.png", "fig06_pepper.png"])
def test_a_sketch_is_a_picture(data, name):
    assert ink_share(work_on(data / "drawings" / name), "picture") == 1


@pytest.mark.parametrize("path", ["hands/icdar2013/e027/1.tif", "faults/pages/stranger-fragment.webp"])
def test_a_few_lines_of_large_writing_are_one_zone(data, path):
    assert work_on(data / path).layout.zones["role"].tolist() == ["main"]


def test_a_large_woodcut_does_not_spread_over_the_initial_and_the_lines_below_it(data):
    (path,) = data.glob("layout/images/btv1b8626772v/*f27.*")
    work = work_on(path)
    zones = work.layout.zones
    height, width = work.scan.grey.shape
    # Model-labelled, in shares of the page.
    initial = np.array([[0.083, 0.76, 0.155, 0.815]]) * [width, height, width, height]
    assert overlaps(box_corners(zones)[zones["role"] == "initial"], initial, padding=0).max() > 0.5
    lines = np.column_stack([np.linspace(0.2, 0.4, 9) * width, np.full(9, 0.775 * height)])
    assert set(work.layout.roles_at(lines)) == {"main"}
