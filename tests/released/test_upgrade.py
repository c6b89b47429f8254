"""A store of the earlier method is never mixed with the present one, and keeps its edits when it is upgraded."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import gpustroke
from gpustroke.collection import hands, marks, merge, tools
from gpustroke.errors import UsageError
from tests.drawing import bars, save
from tests.released.test_released_files import ARCHIVE
from tests.released.write_archive import MARKED, SHEET

ZIPF = {"overrides": {"hands.method": "zipf"}}


@pytest.fixture
def old(tmp_path):
    """With its records pointing to where the scans are now, and with their present times."""
    shutil.unpack_archive(ARCHIVE, tmp_path)
    for path in tmp_path.glob("store/pages/*/page.json"):
        record = json.loads(path.read_text())
        facts = (source := tmp_path / "scans" / record["page"]).stat()
        path.write_text(json.dumps(record | {"source": str(source), "stamp": f"{facts.st_size}-{facts.st_mtime_ns}"}))
    return gpustroke.open_store(tmp_path / "store")


def methods(store):
    return store.table("pages").query("status != 'failed'").groupby("method")["page"].agg(set).to_dict()


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_nothing_is_added_without_an_upgrade(old, run, tmp_path, caplog):
    before = files(tmp_path / "store")
    for inputs, analyses in ((save(tmp_path / "new.png", bars(1)), "strokes"), (tmp_path / "scans/tools", "hands")):
        with pytest.raises(UsageError, match=r"earlier method.*upgrade"):
            run(inputs, analyses=analyses, **ZIPF)
    assert run(tmp_path / "scans/tools", **ZIPF).already_done == 4
    assert "earlier method" in caplog.text and "earlier method analyzed 12 pages" in str(gpustroke.status(old))
    assert files(tmp_path / "store") == before


def test_an_upgrade_redoes_every_page_with_its_analyses_and_keeps_the_edits(old, run, tmp_path, caplog):
    analyses = {record.page: set(record.analyses) for record in old.records()}
    edits, corrected = files(tmp_path / "store/edits"), marks.corrections(old)
    rejected_tip = [old.columns(SHEET, "endings")[axis][1] for axis in "xy"]

    run(tmp_path / "scans/tools", upgrade=True, **ZIPF)
    waiting = {"blank.png", *(f"codex/{number}.png" for number in range(1, 5))}
    assert methods(old)[1] == waiting and "analyzed with `boxes`" in caplog.text
    assert not waiting & set(old.table("endings")["page"]) and "5 pages, such as blank.png, are left" in caplog.text
    assert len(old.page("codex/1.png").endings)

    run(tmp_path / "scans/[bc]*", boxes=tmp_path / "boxes.csv", **ZIPF)
    assert list(methods(old)) == [2] and old.attributes["format_version"] == 2
    assert {record.page: set(record.analyses) for record in old.records()} == analyses
    assert files(tmp_path / "store/edits") == edits
    assert marks.corrections(old)[["page", "kind"]].equals(corrected[["page", "kind"]])
    assert np.abs(marks.corrections(old)["y0"] - corrected["y0"]).max() < 20
    assert list(marks.read_marks(old).query("page == @MARKED")["kind"][:2]) == ["symbol"] * 2
    assert old.table("initials").query("page == 'print/dotted.png'")["y0"].min() > 800
    tips = old.table("endings").query("page == @SHEET")[["x", "y"]]
    assert np.hypot(*(tips - rejected_tip).T.values).min() > 30
    in_corner = "x < 200 and y < 200"
    left = old.table("endings").query(f"page == 'codex/1.png' and {in_corner}")
    assert len(left) <= 0.2 * len(old.page("codex/1.png").endings.query(in_corner))

    answers = tools.predict(old, tmp_path / "tools.model", "cpu", per="page", pages="tools")
    assert list(answers["label"]) == ["charcoal"] * 2 + ["metal-nib"] * 2 and "trained again" in caplog.text


def test_a_page_whose_source_is_gone_or_changed_keeps_its_results(old, run, tmp_path, caplog):
    before = old.page(MARKED).marks
    (tmp_path / "scans" / MARKED).unlink()
    save(tmp_path / "scans/print/dotted.png", bars(1))
    assert run(tmp_path / "scans/tools", upgrade=True, **ZIPF).failed == 1
    assert old.record("print/dotted.png").is_outdated and "1 pages whose files have changed" in caplog.text
    assert old.page(MARKED).marks.equals(before) and MARKED not in old.pages("marks")


def test_edits_follow_a_renumbering_before_any_upgrade(old, run, tmp_path):
    scans, named, corrected = tmp_path / "scans", gpustroke.StoredLabels(old).rows("hand"), marks.corrections(old)
    (scans / MARKED).rename(scans / "waiting")
    (scans / "print/dotted.png").rename(scans / MARKED)
    (scans / "waiting").rename(scans / "print/z.png")
    copy = shutil.copytree(scans / "print", tmp_path / "copy/print", copy_function=shutil.copy)
    assert run(copy, analyses="marks", **ZIPF).already_done == 3
    assert marks.corrections(old).equals(corrected.assign(page="print/z.png"))
    assert old.table("initials").query("page == @MARKED")["y0"].min() > 800
    assert gpustroke.StoredLabels(old).rows("hand") == named and old.attributes["format_version"] == 2


def test_a_merge_carries_the_edits_and_keeps_the_methods_apart(old, run, tmp_path):
    merged = merge(old, tmp_path / "merged")
    assert marks.corrections(merged).equals(marks.corrections(old)) and merged.is_outdated()
    assert merged.table("endings").equals(old.table("endings"))
    with pytest.raises(UsageError, match=r"earlier method.*upgrade"):
        merge([old, run(save(tmp_path / "a.png", bars(1)), tmp_path / "new", **ZIPF).store], tmp_path / "mixed")


def test_repair_rebuilds_the_root_file(old, run, tmp_path, caplog):
    (tmp_path / "store/zarr.json").write_text("")
    assert run(tmp_path / "scans/tools", repair=True, **ZIPF).already_done == 4 and "lost its settings" in caplog.text
    assert old.settings["hands.method"] == "zipf"


def test_questions_about_lines_say_what_to_run(old, tmp_path, caplog):
    (labels := tmp_path / "boxed.csv").write_text(
        "page,label,x0,y0,x1,y1\ncodex/1.png,A,,,,\ncodex/3.png,B,0,0,500,200"
    )
    for ask in (
        lambda: hands.segment(old, per="line"),
        lambda: hands.identify(old, labels, regions=labels),
        lambda: hands.search(old, query="codex/1.png", box=(0, 0, 500, 200)),
    ):
        with pytest.raises(UsageError, match=r"earlier version.*upgrade=True"):
            ask()
    assert hands.identify(old, labels, device="cpu")["given"].sum() == 1 and "with a box are not used" in caplog.text
