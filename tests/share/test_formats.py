import json
from urllib.parse import unquote

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image, ImageDraw

import gpustroke
from gpustroke.cli import main
from gpustroke.collection import marks
from gpustroke.errors import UsageError
from gpustroke.io.edits.places import REJECTED, label_row
from gpustroke.io.export.markup import json_text, point_lists, xml_text
from gpustroke.io.names import portable_name
from gpustroke.io.read.zones import read_zones
from gpustroke.io.stored_labels import StoredLabels
from gpustroke.records import Curves
from gpustroke.tables.initials import INITIALS
from gpustroke.tables.marks import MARK_STROKES, MARKS
from gpustroke.tables.strokes import LETTERS, ZONES
from tests.drawing import bars
from tests.io.test_iiif import QUICK, canvas_2, server  # noqa: F401
from tests.share.conftest import FORMULA, LABEL, MARKUP

CORNERS = ["x0", "y0", "x1", "y1"]
MARKED = "print/marked.png"


def points(text):
    return np.array(text.replace(",", " ").split(), float).reshape(-1, 2)


def colours(picture):
    return {colour for _, colour in Image.fromarray(picture).getcolors(1 << 24)}


def test_svg_has_each_table_as_a_layer_and_its_ink_covers_the_mask(made, tmp_path):
    assert gpustroke.export(made, "svg", tmp_path) == 6
    for name in (MARKUP, MARKED, FORMULA, "blank.png"):
        layers = {g.get("id"): len(g) for g in etree.parse(tmp_path / f"{portable_name(name)}.svg").iterfind("{*}g")}
        rows = made.record(name).rows
        expected = {table: rows.get(table) for table in ("strokes", "knots", "endings", "letters", "initials", "marks")}
        expected |= {"ink": rows["formations"], "mark_strokes": rows["mark_strokes"], "zones": rows["zones"]}
        assert layers == {table: count for table, count in expected.items() if count}
    drawing, page = etree.parse(tmp_path / f"{FORMULA}.svg"), made.page(FORMULA)
    canvas = Image.new("1", [8 * side for side in page.ink.shape[::-1]])
    for path in drawing.iterfind(".//{*}path"):
        ImageDraw.Draw(canvas).polygon(((points(path.get("d").strip("MZ")) + 0.5) * 8).ravel().tolist(), 1)
    ink = np.array(canvas)[4::8, 4::8]
    assert (ink & page.ink).sum() / (ink | page.ink).sum() > 0.9
    line = points(drawing.find(".//*[@id='stroke-0']").get("points"))
    assert np.hypot(*np.diff(line, axis=0).T).sum() == pytest.approx(page.strokes.length_px[0], abs=0.3)


def test_page_xml_validates_and_serves_as_zones(made, tmp_path, page_schema):
    gpustroke.export(made, "page-xml", tmp_path, tables="formations,strokes,knots,endings,letters,initials,marks")
    files = list(tmp_path.rglob("*.xml"))
    assert len(files) == 6
    for file in files:
        page_schema.assertValid(etree.parse(file))
    for name, table, kind in ((MARKUP, "initials", "DropCapitalZone"), (MARKED, "marks", "MarginTextZone")):
        page = made.page(name)
        zones = read_zones((tmp_path / f"{portable_name(name)}.xml").read_bytes(), name, page.ink.shape)
        boxes = [[*zone.polygon.min(axis=0), *zone.polygon.max(axis=0) - 1] for zone in zones if zone.kind == kind]
        assert len(boxes) > 1
        np.testing.assert_array_equal(boxes, page.table(table)[CORNERS])


def test_exported_initials_come_back_as_zones(made, run, tmp_path):
    gpustroke.export(made, "page-xml", tmp_path / "zones", tables="initials")
    again = run(made.record(MARKUP).source, analyses="initials", zones=tmp_path / "zones").store
    assert "zones" in again.record(MARKUP).inputs
    np.testing.assert_allclose(again.table("initials")[CORNERS], made.page(MARKUP).initials[CORNERS], atol=1)


def test_names_and_labels_stay_text(made, tmp_path):
    for kind in ("svg", "page-xml", "iiif"):
        gpustroke.export(made, kind, tmp_path)
    svg, page = (etree.parse(tmp_path / f"{portable_name(MARKUP)}.{suffix}") for suffix in ("svg", "xml"))
    legal = LABEL.replace("\x01", "\ufffd")
    assert svg.findtext("{*}title") == page.find("{*}Page").get("imageFilename") == MARKUP
    assert {text.text for text in page.iterfind(".//{*}Unicode")} == {legal}
    assert legal in svg.findtext(".//*[@id='letter-0']/{*}title")
    assert svg.find(".//{*}b") is None and page.find(".//{*}b") is None
    assert "simulated" in svg.findtext("{*}desc") and "simulated" in page.findtext(".//{*}Comments")
    annotations = json.loads((tmp_path / f"{portable_name(MARKUP)}.json").read_text())
    body = next(item for item in annotations["items"] if item["id"].endswith("#letter-0"))["body"][0]
    assert LABEL in body["value"] and body["format"] == "text/plain"


@given(st.text())
def test_any_text_survives_escaping(text):
    assert json.loads(f'"{json_text(text)}"') == text
    element = etree.fromstring(f'<a b="{xml_text(text)}">{xml_text(text)}</a>')
    legal = "".join(c if c in "\t\n\r" or (c >= " " and c not in "\ufffe\uffff") else "\ufffd" for c in text)
    assert element.get("b") == (element.text or "") == legal


@given(st.floats(1, 300), st.integers(1, 60))
def test_a_written_arc_keeps_its_ends_and_stays_on_its_circle(radius, count):
    arc = radius * np.exp(1j * np.arange(count) / radius / 2)
    line = np.column_stack([arc.real, arc.imag])
    for text in point_lists(Curves.from_counts(np.vstack([line, line]), np.array([count, count]))).to_pylist():
        written = points(text)
        np.testing.assert_allclose(written[[0, -1]], line[[0, -1]], atol=0.006)
        assert (radius - np.hypot(*(written[1:] + written[:-1]).T) / 2 < 0.25).all()


def test_annotations_are_scaled_to_the_library_canvas(run, server, tmp_path):  # noqa: F811
    server.serve("/1/full/full/0/default.jpg", bars(2))
    sequences = [{"canvases": [canvas_2(server, 1, "1r", (510, 300))]}]
    book = {"@id": "m", "@type": "sc:Manifest", "label": "A", "attribution": "The library", "sequences": sequences}
    store = run(server.serve("/manifest", book), overrides=QUICK).store
    gpustroke.export(store, "iiif", tmp_path / "out", tables="endings,formations")
    page, annotations = store.page("A/1r"), json.loads((tmp_path / "out/A/1r.json").read_text())
    assert annotations["requiredStatement"]["value"] == {"none": ["The library"]}
    targets = [item["target"] for item in annotations["items"]]
    assert {(t["source"]["id"], t["source"]["partOf"][0]["id"]) for t in targets} == {("canvas-1", "m")}
    boxes = np.array([t["selector"][0]["value"].removeprefix("xywh=").split(",") for t in targets], int)
    x0, y0, x1, y1 = page.formations[CORNERS].to_numpy().T
    np.testing.assert_array_equal(boxes[:2], 3 * np.column_stack([x0, y0, x1 - x0 + 1, y1 - y0 + 1]))
    for target, outline in zip(targets[2:], page.tables["endings"]["outline"], strict=True):
        written = points(etree.fromstring(target["selector"][1]["value"])[0].get("d")[1:])
        np.testing.assert_allclose(written[[0, -1]], 3 * (outline[[0, -1]] + 0.5), atol=0.01)
    canvas = json.loads((tmp_path / "out/manifest.json").read_text())["items"][0]
    assert (canvas["id"], canvas["width"], canvas["height"]) == ("canvas-1", 510, 300)


def test_two_images_on_one_canvas_are_annotated_where_they_lie(run, server, tmp_path):  # noqa: F811
    halves = [{"resource": server.serve(f"/{x}.jpg", bars(2)), "on": f"c#xywh={x},0,170,100"} for x in (0, 170)]
    canvas = {"@id": "c", "label": "1", "width": 340, "height": 100, "images": halves}
    book = {"@type": "sc:Manifest", "label": "A", "sequences": [{"canvases": [canvas]}]}
    gpustroke.export(
        run(server.serve("/manifest", book), overrides=QUICK).store, "iiif", tmp_path / "out", tables="formations"
    )
    firsts = (json.loads((tmp_path / f"out/A/{name}.json").read_text())["items"][0] for name in ("1", "1#2"))
    left, right = (np.array(each["target"]["selector"][0]["value"][5:].split(","), int) for each in firsts)
    assert (right - left).tolist() == [170, 0, 0, 0]
    (canvas,) = json.loads((tmp_path / "out/manifest.json").read_text())["items"]
    assert [page["items"][0]["target"] for page in canvas["items"]] == [half["on"] for half in halves]


def test_every_address_in_a_manifest_is_a_file_of_the_folder(made, tmp_path):
    base = "https://example.org/a"
    gpustroke.export(made, "iiif", tmp_path, base_url=f"{base}/")
    canvases = json.loads((tmp_path / "manifest.json").read_text())["items"]
    assert len(canvases) == 6
    for canvas in canvases:
        urls = canvas["items"][0]["items"][0]["body"]["id"], canvas["annotations"][0]["id"]
        image, listed = (tmp_path / unquote(url.removeprefix(f"{base}/")) for url in urls)
        assert Image.open(image).format == "JPEG"
        items = json.loads(listed.read_text())["items"]
        assert len({item["id"] for item in items}) == len(items)
        for target in (item["target"] for item in items):
            x, y, w, h = map(int, target["selector"][0]["value"][5:].split(","))
            assert target["source"]["id"] == canvas["id"]
            assert 0 <= x < x + w <= canvas["width"] and 0 <= y < y + h <= canvas["height"]


def test_rejected_finds_are_left_out(made, editable, tmp_path):
    marks.correct(editable, MARKED, 0, "rejected")
    marks.correct(editable, MARKED, 1, "writing")
    labels = StoredLabels(editable)
    labels.store.edits.add({"rejected initials": [label_row(MARKUP, REJECTED, box=(0, 0, 1000, 750))]})
    labels.store.edits.add({"rejected endings": [label_row(FORMULA, REJECTED, box=(0, 0, 80, 100))]})
    for kind in ("svg", "overlay"):
        gpustroke.export(editable, kind, tmp_path)
    for table, column, rejected in (("endings", "width_px", 2), ("initials", "initial", 1), ("marks", "mark", 1)):
        left = len(made.table(table)) - rejected
        assert gpustroke.export(editable, table, tmp_path / "e.csv") == left
        assert [len(labels.store.table(table, names)) for names in (None, column, ["page"])] == [left] * 3
    marked, printed, drawn = (
        etree.parse(tmp_path / f"{portable_name(name)}.svg") for name in (MARKED, MARKUP, FORMULA)
    )
    assert marked.find(".//*[@id='mark-0']") is None
    assert "kind writing" in marked.findtext(".//*[@id='mark-1']/{*}title")
    assert MARKS.kinds["writing"] in colours(np.array(Image.open(tmp_path / f"{MARKED}.png")))
    assert [each.get("id") for each in printed.find("*[@id='initials']")] == ["initial-1"]
    assert [points(each.get("points"))[0, 0] > 80 for each in drawn.find("*[@id='endings']")] == [True, True]


def test_the_exported_overlay_is_the_pages_own(made, run, tmp_path):
    light = run(made.record(FORMULA).source, overrides={"store.keep_image": False}).store
    for store, names in ((made, (MARKUP, MARKED, "blank.png")), (light, (FORMULA,))):
        gpustroke.export(store, "overlay", tmp_path / "out", legend=False)
        for name in names:
            np.testing.assert_array_equal(
                Image.open(tmp_path / f"out/{portable_name(name)}.png"), store.page(name).overlay()
            )


def test_an_overlay_has_the_chosen_pages_and_tables_and_a_legend_of_those_below_it(made, tmp_path):
    options = ["--pages", "print/mark*", "--pages", FORMULA, "--tables", "marks", "-o", str(tmp_path)]
    assert "Wrote 3 pages" in CliRunner().invoke(main, ["export", made.folder.root, "overlay", *options]).output
    assert len(list(tmp_path.rglob("*.png"))) == 3
    picture, record = np.array(Image.open(tmp_path / f"{MARKED}.png")), made.record(MARKED)
    page, legend = colours(picture[: record.height]), colours(picture[record.height :])
    drawn = {MARKS.kinds[kind] for kind in made.page(MARKED).marks["kind"]}
    assert drawn <= page and {colour for colour in legend if len(set(colour)) > 1} == drawn | {MARK_STROKES.colour}
    assert (255, 226, 150) not in page and ZONES.kinds["margin"] not in page - drawn


def test_the_overlay_shows_each_analysis(made):
    page = made.page(MARKUP)
    picture, (x0, y0, _, y1) = page.overlay(), page.initials[CORNERS].iloc[0]
    assert (picture[(y0 + y1) // 2, x0 - 12 : x0] == INITIALS.colour).all(axis=1).any()
    np.testing.assert_allclose(picture[240, 290], LETTERS.colour, atol=20)


@pytest.mark.parametrize(
    ("analysis", "name", "colour"), [("initials", MARKUP, INITIALS.colour), ("marks", MARKED, (0, 114, 178))]
)
def test_a_page_without_strokes_is_exported(made, run, tmp_path, page_schema, analysis, name, colour):
    store = run(made.record(name).source, analyses=analysis).store
    for kind in ("ink", "svg", "iiif", "page-xml", "overlay"):
        assert gpustroke.export(store, kind, tmp_path / "out") == 1
    page = store.page(store.pages()[0])
    count = len(page.table(analysis))
    assert colour in colours(page.overlay()) and page._repr_png_().startswith(b"\x89PNG")
    assert len(json.loads((tmp_path / f"out/{portable_name(page.name)}.json").read_text())["items"]) == count > 0
    page_schema.assertValid(etree.parse(tmp_path / f"out/{portable_name(page.name)}.xml"))
    with pytest.raises(UsageError, match="No page of the store has strokes"):
        gpustroke.export(store, "svg", tmp_path / "out", tables="strokes")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["svg", "--tables", "stroke"], "The tables with places are"),
        (["pagexml"], "iiif, page-xml"),
        (["ink", "--tables", "strokes"], "not to ink"),
        (["overlay", "--pages", "f. 9*"], "No page matches 'f. 9*'"),
        (["svg", "--zones", "."], "--zones applies to page-xml, alto"),
        (["iiif", "--base-url", "example.org"], "such as https://"),
        (["svg", "--base-url", "https://example.org"], "applies to iiif"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(made, tmp_path, arguments, cause):
    result = CliRunner().invoke(main, ["export", made.folder.root, *arguments, "-o", str(tmp_path / "out")])
    assert result.exit_code == 2 and cause in result.output
    assert not (tmp_path / "out").exists()
