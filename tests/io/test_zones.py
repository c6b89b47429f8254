import numpy as np
import pytest

import gpustroke
from gpustroke.errors import UsageError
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
        shape = gpustroke.io.read.images.Image.open(path.with_suffix(".jpg")).size[::-1]
        assert "MainZone" in {zone.kind for zone in read_zones(path.read_bytes(), path.name, shape)}, path
