import errno
import re
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image

import gpustroke
from gpustroke.errors import UsageError
from gpustroke.io.export.table_files import write_batches
from gpustroke.io.folder import write_whole
from gpustroke.io.names import export_path
from gpustroke.tables.strokes import ENDINGS
from tests.drawing import bars, save


@pytest.fixture
def store(run, tmp_path):
    save(tmp_path / "in/=1+1.png", bars(1))
    save(tmp_path / "in/sub/b.png", bars(2), dpi=(300, 300))
    return run(tmp_path / "in").store


@pytest.mark.parametrize(
    ("suffix", "read"), [(".csv", pd.read_csv), (".parquet", pd.read_parquet), (".xlsx", pd.read_excel)]
)
def test_a_table_reads_back_and_unknown_values_are_empty(store, tmp_path, suffix, read):
    assert gpustroke.export(store, "endings", tmp_path / f"e{suffix}") == 6
    table = read(tmp_path / f"e{suffix}")
    np.testing.assert_allclose(table.x, store.table("endings").x, rtol=1e-6)
    assert table.width_mm.isna().tolist() == [True] * 2 + [False] * 4


@pytest.mark.parametrize(("table", "column"), [("pages", "dpi"), ("endings", "width_px")])
def test_a_table_has_the_named_columns_and_refuses_an_unknown_one(store, table, column):
    pd.testing.assert_frame_equal(store.table(table, column), store.table(table)[["page", column]])
    with pytest.raises(UsageError, match="no column 'wdith'"):
        store.table(table, [column, "wdith"])


def test_a_name_like_a_formula_stays_text(store, tmp_path):
    gpustroke.export(store, "pages", tmp_path / "p.csv")
    gpustroke.export(store, "pages", tmp_path / "p.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "p.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1.png", "s")
    assert pd.read_csv(tmp_path / "p.csv").page[0] == "'=1+1.png"


def test_a_workbook_names_its_sheet_explains_its_columns_and_has_no_noise_in_its_digits(store, tmp_path):
    assert gpustroke.export(store, "endings", tmp_path / "e.xlsx", pages="sub") == 4
    sheets, stored = pd.read_excel(tmp_path / "e.xlsx", sheet_name=None), store.table("endings")[2:]
    assert list(sheets) == ["endings", "columns"]
    meanings = sheets["columns"].dropna(subset="column").set_index("column")
    assert list(meanings.index) == list(stored) and meanings["meaning"].notna().all()
    assert meanings.loc["width_mm", "unit"] == "mm"
    assert list(sheets["endings"]["width_mm"]) == [float(str(value)) for value in stored["width_mm"].to_numpy()]
    cell = openpyxl.load_workbook(tmp_path / "e.xlsx").active.cell(2, list(stored).index("width_mm") + 1)
    assert 0.1 < cell.value < 10 and re.search(r"]0\.0{2,3};", cell.number_format)
    answer = pd.DataFrame({"page": ["a"], "label": ["hand 1"], "confidence": [0.5], "note": [None]})
    gpustroke.write_table(answer, tmp_path / "h.xlsx")
    assert openpyxl.load_workbook(tmp_path / "h.xlsx").sheetnames == ["hands cluster", "columns"]


def test_ink_is_black_and_the_overlay_marks_the_tips(store, tmp_path):
    for kind in ("ink", "overlay"):
        assert gpustroke.export(store, kind, tmp_path / kind) == 2
    page = store.page("sub/b.png")
    np.testing.assert_array_equal(np.array(Image.open(tmp_path / "ink/sub/b.png.png")) == 0, page.ink)
    x, y = page.endings[["x", "y"]].round().astype(int).iloc[0]
    assert Image.open(tmp_path / "overlay/sub/b.png.png").getpixel((x, y)) == ENDINGS.colour
    assert page._repr_png_().startswith(b"\x89PNG")


def test_a_table_too_long_for_a_worksheet_is_refused_before_any_of_it_is_written(tmp_path, monkeypatch):
    monkeypatch.delattr("xlsxwriter.Workbook")
    with pytest.raises(UsageError, match="A worksheet holds"):
        write_batches([pa.table({"n": np.zeros(2**17, np.int8)})] * 8, tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_wrong_export_leaves_the_old_file(store, tmp_path):
    (tmp_path / "old.csv").write_text("kept")
    with pytest.raises(UsageError, match="no_such"):
        gpustroke.export(store, "no_such", tmp_path / "old.csv")
    assert (tmp_path / "old.csv").read_text() == "kept"


@pytest.mark.parametrize("name", ["../../a", "/etc/a", "a/../../b"])
def test_no_page_name_leads_out_of_the_folder(tmp_path, name):
    assert export_path(tmp_path / "out", name, ".png").resolve().is_relative_to(tmp_path / "out")


@pytest.mark.parametrize("text", ["<b>x", "=1+1", "{=1+1}", "@A1", "-1", "https://example.org"])
def test_any_label_is_a_text_cell(tmp_path, text):
    gpustroke.write_table(pd.DataFrame({text: [text]}), tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in cells] == [(text, "s", None)] * 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_is_named_and_costs_no_earlier_file(store, tmp_path):
    """The system refuses to let a file grow, as on a full disk: at once, or when a workbook is put together."""
    script = """
import resource, sys
from click.testing import CliRunner
from gpustroke.cli import main
for limit, what, output in zip(*[iter(sys.argv[2:])] * 3):
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), resource.RLIM_INFINITY))
    result = CliRunner().invoke(main, ["export", sys.argv[1], what, "-o", output], catch_exceptions=False)
    print(result.exit_code, result.output, end="")
"""
    cases = [(100, "dictionary", f"d.{kind}", "") for kind in ("csv", "parquet", "xlsx", "md")]
    cases += [(4000, "pages", "p.xlsx", ""), (100, "svg", "svg", "=1+1.png.svg"), (9, "ink", "ink", "=1+1.png.png")]
    earlier = [tmp_path / "out" / output / name for _, _, output, name in cases]
    for file in earlier:
        write_whole(file, "earlier")
    calls = [str(part) for limit, what, output, _ in cases for part in (limit, what, tmp_path / "out" / output)]
    result = subprocess.run([sys.executable, "-Bc", script, store.folder.root, *calls], capture_output=True, text=True)
    assert result.stderr == ""
    expected = [f"1 Error: [Errno {errno.EFBIG}] File too large, so {file} was left as it was" for file in earlier]
    assert result.stdout.splitlines() == expected
    left = {path: path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file()}
    assert left == dict.fromkeys(earlier, "earlier") and not list((tmp_path / "out").glob(".*"))
