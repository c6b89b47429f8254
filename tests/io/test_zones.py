import numpy as np
import pytest
from PIL import Image

import gpustroke
from gpustroke.errors import UsageError
from gpustroke.io.names import portable_name
from gpustroke.io.read.guidance import find_guidance
from gpustroke.io.read.zones import read_zones
from tests.drawing import bars

# For bars(3), which is 170 x 125 px, at twice its size.
ALTO = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
<Tags><OtherTag ID="a" LABEL="MainZone:column#2"/><OtherTag ID="b" LABEL="MarginTextZone#1"/></Tags>
<Layout><Page WIDTH="340" HEIGHT="250"><PrintSpace>
<TextBlock TAGREFS="a"><Shape><Polygon POINTS="0 0 340 0 340 120 0 120"/></Shape></TextBlock>
<TextBlock TAGREFS="b" HPOS="0" VPOS="120" WIDTH="340" HEIGHT="130"/>
</PrintSpace></Page></Layout></alto>"""
PAGE = """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
<Page imageWidth="340" imageHeight="250">
<TextRegion custom="readingOrder {index:0;} structure {type:MainZone:column#2;}">
<Coords points="0,0 340,0 340,120 0,120"/></TextRegion>
<TextRegion type="marginalia"><Coords points="0,120 340,120 340,250 0,250"/></TextRegion>
</Page></PcGts>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [ALTO, PAGE])
def test_strokes_keep_to_the_main_zone(tmp_path, text, encoding):
    (tmp_path / "a.xml").write_text(text, encoding)
    page = gpustroke.analyze(bars(3), zones=tmp_path / "a.xml")
    assert len(page.strokes) == 2 and page.endings.y.max() < 60


@pytest.mark.parametrize("text", [ALTO, PAGE])
def test_zones_are_scaled_to_the_image(text):
    main, margin = read_zones(text.encode(), "a.xml", (125, 170))
    assert (main.kind, margin.kind) == ("MainZone", "MarginTextZone")
    np.testing.assert_array_equal(margin.polygon, [(0, 60), (170, 60), (170, 125), (0, 125)])


@pytest.mark.parametrize(("text", "cause"), [("<a>", "not an ALTO"), ("<a/>", "no Page"), (ALTO, "340 x 250")])
def test_a_wrong_file_is_named(text, cause):
    with pytest.raises(UsageError, match=cause):
        read_zones(text.encode(), "a.xml", (300, 170))


def test_every_sample_page_has_a_main_zone(data):
    for path in (data / "pages").glob("*.xml"):
        shape = Image.open(path.with_suffix(".jpg")).size[::-1]
        assert "MainZone" in {zone.kind for zone in read_zones(path.read_bytes(), path.name, shape)}, path


def alto(blocks, unit="pixel", size='WIDTH="1200" HEIGHT="1600"'):
    tags = '<OtherTag ID="main" LABEL="MainZone"/><OtherTag ID="note" LABEL="MarginTextZone"/>'
    tags += (
        '<RoleTag ID="who" LABEL="Scribe"/><OtherTag ID="text" LABEL="text"/><StructureTag ID="part" LABEL="article"/>'
    )
    head = f"<Description><MeasurementUnit>{unit}</MeasurementUnit></Description><Tags>{tags}</Tags>"
    box = 'HPOS="127" VPOS="254" WIDTH="1200" HEIGHT="600"'
    return f"<alto>{head}<Layout><Page {size}>{blocks.replace('BOX', box)}</Page></Layout></alto>".encode()


@pytest.mark.parametrize(
    ("blocks", "kinds"),
    [
        ("<TopMargin><TextBlock BOX/></TopMargin><PrintSpace><TextBlock BOX/></PrintSpace>", ["MarginText", "Main"]),
        ("<RightMargin BOX><ComposedBlock BOX><TextBlock BOX/></ComposedBlock></RightMargin>", ["MarginText"]),
        ('<LeftMargin><TextBlock TAGREFS="text who" BOX/></LeftMargin>', ["MarginText"]),
        ('<LeftMargin><TextBlock TAGREFS="main" BOX/></LeftMargin>', ["Main"]),
        ('<ComposedBlock TAGREFS="note" BOX><TextBlock BOX/></ComposedBlock>', ["MarginText"]),
        ('<ComposedBlock TYPE="marginalia"><TextBlock BOX/><TextBlock BOX/></ComposedBlock>', ["MarginText"] * 2),
        ('<ComposedBlock TAGREFS="part"><TextBlock BOX/></ComposedBlock>', ["Main"]),
        ('<TextBlock TAGREFS="who part note" BOX/><TextBlock TAGREFS="who" BOX/>', ["MarginText", "Main"]),
        ('<TextBlock TAGREFS="main note" BOX/>', ["Main", "MarginText"]),
    ],
)
def test_a_block_has_the_kind_of_its_tags_or_of_what_is_around_it(blocks, kinds):
    assert [zone.kind for zone in read_zones(alto(blocks), "a.xml", (1600, 1200))] == [f"{kind}Zone" for kind in kinds]


def test_a_region_within_marginalia_is_no_main_text():
    inner = '<TextRegion type="paragraph"><Coords points="0,130 9,130 9,139"/></TextRegion></TextRegion>\n</Page>'
    zones = read_zones(PAGE.replace("</TextRegion>\n</Page>", inner).encode(), "a.xml", (125, 170))
    assert [zone.kind for zone in zones] == ["MainZone", "MarginTextZone"]


@pytest.mark.parametrize(("unit", "left"), [("mm10", 300), ("inch1200", 63.5)])
def test_units_of_length_need_the_resolution_or_the_page_size(unit, left):
    content = alto("<TextBlock BOX/>", unit, size="")
    assert read_zones(content, "a.xml", (1600, 1200), dpi=600)[0].polygon[0, 0] == pytest.approx(left)
    with pytest.raises(UsageError, match="needs the resolution"):
        read_zones(content, "a.xml", (1600, 1200))
    assert read_zones(alto("<TextBlock BOX/>", unit), "a.xml", (800, 600))[0].polygon[0, 0] == 63.5


def test_a_file_of_several_pages_is_refused():
    with pytest.raises(UsageError, match="holds 2 pages"):
        read_zones(alto("</Page><Page>"), "a.xml", (1600, 1200))


@pytest.mark.parametrize(
    ("page", "file"),
    [
        ("Ms 1/f. 34v", "Ms 1/f. 34v.xml"),
        ("Ms 1/f.34v", "Ms 1/f.34v.xml"),
        ("Ms 1/f. 34v.TIF", "Ms 1/f. 34v.XML"),
        ("Ms 1/f.pdf#3", "Ms 1/f.pdf#3.xml"),
        ("Ms 1/f: 3", f"{portable_name('Ms 1/f: 3')}.xml"),
    ],
)
def test_a_page_finds_its_own_file_and_no_other(tmp_path, page, file):
    (tmp_path / "Ms 1").mkdir()
    (tmp_path / "Ms 1/f.xml").touch()
    assert "has no file for this page" in find_guidance(page, None, tmp_path).missing
    (tmp_path / file).touch()
    assert (tmp_path / file).samefile(find_guidance(page, None, tmp_path).zones)


def test_the_faulty_samples(data):
    main, margin = ("MainZone", [[200, 200], [1000, 1400]]), ("MarginTextZone", [[10, 300], [160, 700]])
    for path in (data / "faults/zones").iterdir():
        zones = read_zones(path.read_bytes(), path.name, (1600, 1200), dpi=400)
        expected = {"composed_margin": [margin], "left_margin": [margin, main]}.get(path.stem, [main])
        assert [(zone.kind, zone.polygon[::2].round().tolist()) for zone in zones] == expected
