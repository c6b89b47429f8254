"""One file among the declarations is all that a new analysis needs."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lxml import etree
from PIL import Image

import gpustroke
from gpustroke import tables
from tests.conftest import wait_until
from tests.drawing import bars, save
from tests.share.toy_analysis import BLOTS
from tests.viewer.browser import colour_at, on_screen, wait_for_pictures
from tests.viewer.conftest import Api, browser, visit  # noqa: F401


@pytest.fixture
def store(run, tmp_path, monkeypatch, request):
    """The file is added as if it lay in gpustroke/tables."""
    (folder := tmp_path / "added").mkdir()
    shutil.copy(Path(__file__).with_name(getattr(request, "param", "toy_analysis.py")), folder / "blots.py")
    monkeypatch.setattr(tables, "__path__", [*tables.__path__, str(folder)])
    forget_declarations()
    yield run(save(tmp_path / "a.png", bars(2)), analyses="blots", dpi=254).store
    del sys.modules["gpustroke.tables.blots"]
    forget_declarations()


def forget_declarations():
    tables.analyses.cache_clear()
    tables.declared_tables.cache_clear()


def test_it_is_stored_described_and_exported_in_every_format(store, tmp_path, page_schema):
    stored = store.table("blots")
    assert stored["area_px"].sum() == store.page("a.png").ink.sum()
    assert list(stored["area_mm2"]) == pytest.approx(list(stored["area_px"] / 100))
    for suffix, read in ((".csv", pd.read_csv), (".xlsx", pd.read_excel), (".parquet", pd.read_parquet)):
        assert gpustroke.export(store, "blots", tmp_path / f"t{suffix}") == 2
        pd.testing.assert_frame_equal(read(tmp_path / f"t{suffix}"), stored, check_dtype=False)
    gpustroke.export(store, "dictionary", tmp_path / "d.csv")
    assert list(pd.read_csv(tmp_path / "d.csv").query("table == 'blots'")["column"]) == list(stored)

    for what in ("svg", "iiif", "page-xml", "overlay"):
        gpustroke.export(store, what, tmp_path / "out")
    assert [each.get("id") for each in etree.parse(tmp_path / "out/a.png.svg").find("*[@id='blots']")] == [
        "blot-0",
        "blot-1",
    ]
    annotations = json.loads((tmp_path / "out/a.png.json").read_text())["items"]
    assert annotations[1]["body"][0]["value"].startswith(f"blot 1, area {stored['area_px'][1]:g} px")
    page_schema.assertValid(regions := etree.parse(tmp_path / "out/a.png.xml"))
    assert len(regions.findall(".//{*}CustomRegion[@type='blot']")) == 2
    assert (np.asarray(Image.open(tmp_path / "out/a.png.png")) == BLOTS.colour).all(axis=2).any()
    assert "blots" in gpustroke.report(store, tmp_path / "report").read_text("utf-8")


def test_the_viewer_draws_it_and_takes_its_rejection(store, visit):  # noqa: F811
    tab = visit(store, "#page?page=a.png")
    wait_for_pictures(tab)
    assert tab.is_checked("[name=blots]")
    x0, y0, x1, y1 = store.table("blots").loc[1, ["x0", "y0", "x1", "y1"]]
    left, middle = on_screen(tab, store.record("a.png"), x0 - 0.5, (y0 + y1) / 2)
    wait_until(lambda: any(np.allclose(colour_at(tab, left - n, middle), BLOTS.colour, atol=60) for n in range(5)), 30)
    tab.mouse.click(*on_screen(tab, store.record("a.png"), (x0 + x1) / 2, (y0 + y1) / 2))
    tab.locator(".details h2", has_text="Blot 1").wait_for()
    tab.click("text=Reject as wrong")
    tab.locator(".details .chip", has_text="rejected").wait_for()
    assert list(store.table("blots")["blot"]) == [0]


@pytest.mark.parametrize("store", ["toy_shapes.py"], indirect=True)
@pytest.mark.parametrize(("name", "x", "y"), [("pricks", 60, 30), ("rulings", 40, 70), ("stains", 70, 15)])
def test_each_geometry_is_picked_rejected_and_exported(store, tmp_path, page_schema, name, x, y):
    api, noun = Api(store), name[:-1]
    item = api.get("pick", page="a.png", x=x, y=y, reach=2, tables=name)["item"]
    assert item["number"] == 1
    assert api.get("crop", page="a.png", table=name, number=1).startswith(b"\xff\xd8")
    targets = [{"page": "a.png", "table": name, "number": 1}]
    for is_rejected, left in ((True, [0]), (False, [0, 1])):
        api.post("reject", table=name, rejected=is_rejected, targets=targets)
        assert api.get("layer", page="a.png", table=name)["rejected"] == [False, is_rejected]
        assert list(store.table(name)[noun]) == left
        for what in ("svg", "iiif", "page-xml"):
            gpustroke.export(store, what, tmp_path / "out", tables=name)
        assert len(etree.parse(tmp_path / "out/a.png.svg").find(f"*[@id='{name}']")) == len(left)
        assert len(json.loads((tmp_path / "out/a.png.json").read_text())["items"]) == len(left)
        page_schema.assertValid(regions := etree.parse(tmp_path / "out/a.png.xml"))
        assert len(regions.findall(".//{*}CustomRegion")) == len(left)
