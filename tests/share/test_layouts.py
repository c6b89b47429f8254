"""PAGE and ALTO keep what the user gave, add to it, and stay valid."""

import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import gpustroke
from gpustroke.errors import StoreError, UsageError
from gpustroke.io.edits.places import REJECTED, label_row
from gpustroke.io.export.layouts.alto import Alto
from gpustroke.io.export.layouts.glyphs import add_letters
from gpustroke.io.export.layouts.page_xml import PageXml
from gpustroke.io.export.layouts.parts import Part, rectangle
from gpustroke.io.names import portable_name
from gpustroke.io.read.zones import read_zones
from tests.drawing import bars, save
from tests.share.conftest import FORMULA, LABEL, MARKUP, SAMPLE
from tests.share.escriptorium import imported

FORMATS = ("page-xml", "alto")
TITLE = "{http://www.w3.org/1999/xlink}title"
# As Transkribus saves it, but for the prefix, which OCR-D writes. The page of `bars(2)` has 170 x 100 px.
TRANSKRIBUS = """<?xml version="1.0" encoding="UTF-16"?>
<pc:PcGts xmlns:pc="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15"><pc:Metadata>
<pc:Creator>Mme Ü</pc:Creator><pc:Created>2020-01-01T00:00:00</pc:Created>
<pc:LastChange>2020-01-01T00:00:00</pc:LastChange><pc:TranskribusMetadata docId="7"/></pc:Metadata>
<pc:Page imageFilename="theirs.jpg" imageWidth="170" imageHeight="100">
<pc:ReadingOrder><pc:OrderedGroup id="g"><pc:RegionRefIndexed index="1" regionRef="stroke_0"/>
<pc:RegionRefIndexed index="0" regionRef="first"/></pc:OrderedGroup></pc:ReadingOrder>
<pc:TextRegion id="stroke_0" type="paragraph"><pc:Coords points="-2,0 170,0 170,100.4 0,100"/><!-- checked -->
<pc:TextLine id="l" custom="abbrev {offset:0;}"><pc:Coords points="5,5 90,5 90,40 5,40"/>
<pc:Baseline points="5,35 90,35"/>
<pc:Word id="w"><pc:Coords points="5,5 40,5 40,40 5,40"/>
<pc:TextEquiv><pc:Unicode>ꝑ&lt;</pc:Unicode></pc:TextEquiv></pc:Word>
<pc:TextEquiv><pc:Unicode>ꝑ&lt;</pc:Unicode></pc:TextEquiv><pc:TextStyle bold="true"/></pc:TextLine></pc:TextRegion>
<pc:TextRegion id="first" custom="structure {type:MarginTextZone:note;}">
<pc:Coords points="0,0 9,0 9,9"/></pc:TextRegion>
</pc:Page></pc:PcGts>"""


def exported(store, what, folder, schemas, page="86r.webp", **options):
    gpustroke.export(store, what, folder, pages=page, **options)
    path = folder / f"{portable_name(page)}.xml"
    schemas[what].assertValid(etree.parse(path))
    return path


def as_zones(path, folder, name="86r.xml"):
    folder.mkdir()
    shutil.copy(path, folder / name)
    return folder


@pytest.mark.parametrize("what", FORMATS)
def test_escriptorium_reads_the_same_zones_lines_and_text_as_from_the_given_file(transcribed, tmp_path, schemas, what):
    given_file = imported(SAMPLE / "86r.xml")
    assert len(given_file[2]) > 25
    path = exported(transcribed, what, tmp_path / "out", schemas)
    assert imported(path) == given_file
    other = FORMATS[what == "page-xml"]
    there_and_back = exported(transcribed, other, tmp_path / "back", schemas, zones=as_zones(path, tmp_path / "in"))
    assert imported(there_and_back) == given_file


@pytest.mark.parametrize("what", FORMATS)
def test_each_letter_that_was_found_is_a_glyph_of_its_word_in_its_line(transcribed, tmp_path, schemas, what):
    written = etree.parse(exported(transcribed, what, tmp_path, schemas, tables="letters")).getroot()
    lines = [line for region in (Alto if what == "alto" else PageXml)(written).regions() for line in region.parts]
    glyphs = {
        glyph.name: (number, word.text.strip(), *glyph.box)
        for number, line in enumerate(lines)
        for word in line.parts
        for glyph in word.parts
    }
    letters, words = transcribed.table("letters"), transcribed.table("words")["text"]
    assert len(letters) > 500 and glyphs == {
        f"letter_{row.letter}": (row.line, words[row.word], 2 * row.x0, 2 * row.y0, 2 * row.x1 + 2, 2 * row.y1 + 2)
        for row in letters.itertuples()
    }


def test_zones_that_were_drawn_on_oblong_pixels_keep_their_coordinates(run, tmp_path, schemas):
    (tmp_path / "a.xml").write_text(TRANSKRIBUS, "utf-16")
    store = run(save(tmp_path / "a.tif", bars(2), dpi=(600, 300)), zones=tmp_path).store
    assert store.record("a.tif").height == 200
    written = etree.parse(exported(store, "alto", tmp_path / "out", schemas, "a.tif", tables="formations"))
    tops = [int(each.get("VPOS")) for each in written.iter("{*}GraphicalElement")]
    assert tops == pytest.approx(list(store.table("formations")["y0"] / 2), abs=0.5) and tops


def test_alto_is_the_given_file_with_more_in_it(transcribed, tmp_path, schemas):
    written = etree.parse(exported(transcribed, "alto", tmp_path, schemas, tables="strokes,initials"))
    elements = iter(written.iter("{*}*"))
    for given_element in etree.parse(SAMPLE / "86r.xml").iter("{*}*"):
        facts = (given_element.tag, (given_element.text or "").strip())
        same = (each for each in elements if (each.tag, (each.text or "").strip()) == facts)
        assert any(set(given_element.items()) <= set(each.items()) for each in same)
    (described,) = [block for block in written.iter("{*}TextBlock") if block.get(TITLE)]
    assert described.get("ID") == "eSc_textblock_81531d1c" and described.get(TITLE).startswith("initial 0, width")


@pytest.mark.parametrize("what", FORMATS)
def test_finds_are_in_the_files_own_coordinates_and_replace_those_of_an_earlier_export(
    transcribed, tmp_path, schemas, what
):
    first = exported(transcribed, what, tmp_path / "first", schemas, tables="formations")
    zones = as_zones(first, tmp_path / "in")
    again = etree.parse(exported(transcribed, what, tmp_path / "again", schemas, tables="formations", zones=zones))
    corners = [[each.get("HPOS"), each.get("VPOS")] for each in again.iter("{*}GraphicalElement")]
    corners += [each[0].get("points").split()[0].split(",") for each in again.iter("{*}CustomRegion")]
    np.testing.assert_array_equal(np.array(corners, int), 2 * transcribed.table("formations")[["x0", "y0"]])
    kinds = [
        [zone.kind for zone in read_zones(file.read_bytes(), "", (445, 350))] for file in (first, SAMPLE / "86r.xml")
    ]
    assert kinds[0] == kinds[1]


@pytest.mark.parametrize("what", FORMATS)
def test_without_a_given_file_each_find_is_one_zone_of_its_segmonto_type(made, editable, tmp_path, schemas, what):
    store = gpustroke.open_store(editable)
    store.edits.add({"rejected initials": [label_row(MARKUP, REJECTED, box=(0, 0, 1000, 750))]})
    image, blocks, lines = imported(exported(store, what, tmp_path, schemas, MARKUP))
    assert image == MARKUP and "MainZone" in {kind for kind, _ in blocks.values()}
    assert [name for name, (kind, _) in blocks.items() if kind == "DropCapitalZone"] == ["initial_1"]
    x0, y0, x1, y1 = made.page(MARKUP).initials.loc[1, ["x0", "y0", "x1", "y1"]]
    assert blocks["initial_1"][1] == [(x0, y0), (x1 + 1, y0), (x1 + 1, y1 + 1), (x0, y1 + 1)]
    assert [(line[0], line[-1]) for line in lines.values()] == [("letter_0", LABEL.replace("\x01", "\ufffd"))]
    zones = as_zones(tmp_path / f"{portable_name(MARKUP)}.xml", tmp_path / "in", f"{portable_name(MARKUP)}.xml")
    assert imported(exported(store, what, tmp_path / "again", schemas, MARKUP, zones=zones)) == (image, blocks, lines)
    for page in made.pages("strokes"):
        exported(made, what, tmp_path, schemas, page, tables="zones,formations,strokes,knots,endings,letters,marks")


def test_a_file_of_another_editor_and_version_is_kept_and_becomes_valid(made, tmp_path, schemas):
    (zones := tmp_path / "in").mkdir()
    (zones / f"{FORMULA}.xml").write_text(TRANSKRIBUS, "utf-16")
    page, alto = (exported(made, what, tmp_path / what, schemas, FORMULA, zones=zones) for what in FORMATS)
    assert imported(page) == imported(alto) and imported(page)[0] == "theirs.jpg"
    assert list(imported(alto)[1]) == ["first", "stroke_0"] and imported(alto)[2]["l"][-1] == "ꝑ<"
    for kept in (
        "Mme Ü",
        "<!-- checked -->",
        'bold="true"',
        "abbrev {offset:0;}",
        'name="Transkribus docId" value="7"',
    ):
        assert kept in page.read_text("utf-8")
    assert len(etree.parse(page).findall(".//{*}CustomRegion[@type='stroke']")) == 2


@pytest.mark.parametrize("what", FORMATS)
def test_each_kind_of_alto_file_gives_the_same_zones_again(run, data, tmp_path, schemas, what):
    files = sorted((data / "faults/zones").glob("*.xml"))
    store = run(save(tmp_path / "a.png", np.full((1600, 1200), 230, np.uint8)), dpi=400).store
    for file in files:
        zones = as_zones(file, tmp_path / file.stem, "a.xml")
        gpustroke.export(store, what, tmp_path / "out", zones=zones)
        schemas[what].assertValid(etree.parse(written := tmp_path / "out/a.png.xml"))
        before, after = (
            {
                (zone.kind, *zone.polygon.ravel().round())
                for zone in read_zones(each.read_bytes(), "", (1600, 1200), 400)
            }
            for each in (file, written)
        )
        assert before == after != set()


@pytest.mark.parametrize("what", FORMATS)
@given(text=st.text("ab \u00a0é\u0303<", min_size=1, max_size=14).filter(str.split), data=st.data())
def test_letters_become_glyphs_of_their_words_and_leave_the_text_as_it_is(tmp_path, schemas, what, text, data):
    document = (Alto if what == "alto" else PageXml).blank("a.png", (200, 50), None)
    outline = rectangle(np.array([0, 0, 200, 50]))
    document.add_region(Part("r", outline=outline, parts=[Part("l", outline=outline, text=text)]))
    places = [(number, letter) for number, word in enumerate(text.split()) for letter in word]
    chosen = sorted(data.draw(st.sets(st.integers(0, len(places) - 1), min_size=1)))
    letters = {}
    for place in chosen:
        box = rectangle(np.array([10 * place, 5, 10 * place + 9, 40]))
        letters.setdefault(places[place][0], []).append(Part(f"g{place}", outline=box, text=places[place][1]))
    lines = document.regions()[0].parts
    assert add_letters(document, lines, [{0: [Part(outline=outline, text="z")]}, letters]) == 1
    document.sign([])
    (path := tmp_path / "a.xml").write_bytes(document.written())
    schemas[what].assertValid(etree.parse(path))
    assert imported(path)[2]["l"][-1] == text
    words = document.regions()[0].parts[0].parts
    assert [glyph.name for word in words for glyph in word.parts] == [f"g{place}" for place in chosen]
    for word, glyph in ((each, own) for each in words for own in each.parts):
        assert glyph.text in word.text and word.box[0] <= glyph.box[0] < glyph.box[2] <= word.box[2]


def test_a_users_own_file_is_never_replaced(run, tmp_path):
    (zones := tmp_path / "zones").mkdir()
    (zones / "a.png.xml").write_text(TRANSKRIBUS, "utf-16")
    store = run(save(tmp_path / "a.png", bars(2)), zones=zones).store
    with pytest.raises(UsageError, match="not written by gpustroke"):
        gpustroke.export(store, "alto", zones)
    with pytest.raises(UsageError, match="no zones file for any page"):
        gpustroke.export(store, "alto", tmp_path / "out", zones=tmp_path)
    assert (zones / "a.png.xml").read_text("utf-16") == TRANSKRIBUS
    (tmp_path / "a.xml").touch()
    with pytest.raises(UsageError, match="not an ALTO or PAGE file"):
        gpustroke.export(store, "alto", tmp_path / "out", zones=tmp_path)
    store.folder.remove(f"{store.page_folder('a.png')}/zones.xml")
    with pytest.raises(StoreError, match=r"zones\.xml of a\.png is missing"):
        gpustroke.export(store, "alto", tmp_path / "out")


@pytest.mark.parametrize("what", ["page-xml", "alto"])
def test_an_export_is_replaced_only_until_it_is_corrected(run, tmp_path, what):
    store, out = run(save(tmp_path / "a.png", bars(2))).store, tmp_path / "out"
    gpustroke.export(store, what, out)
    gpustroke.export(store, what, out, zones=out)
    corrected = (out / "a.png.xml").read_bytes().replace(b"stroke_0", b"my_own_0")
    (out / "a.png.xml").write_bytes(corrected)
    with pytest.raises(UsageError, match="has been changed since"):
        gpustroke.export(store, what, out)
    assert (out / "a.png.xml").read_bytes() == corrected


def test_a_users_own_manifest_is_never_replaced(run, tmp_path):
    store, out = run(save(tmp_path / "a.png", bars(2))).store, tmp_path / "out"
    assert gpustroke.export(store, "iiif", out) == gpustroke.export(store, "iiif", out) == 1
    (out / "manifest.json").write_text('{"type": "Manifest"}')
    with pytest.raises(UsageError, match="not written by gpustroke"):
        gpustroke.export(store, "iiif", out)
