import pytest
import xlsxwriter
from openpyxl import Workbook

from gpustroke.errors import UsageError
from gpustroke.io.read.boxes import read_boxes
from gpustroke.io.read.labels import read_label_rows

HEADER = ["page", "label", "group"]


def saved(path, rows, *merged):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def labelled(path):
    return [(row.page, row.label, row.group) for row in read_label_rows(path)]


def test_a_merged_cell_holds_for_its_rows_and_a_heading_for_none(tmp_path):
    rows = [["Hands"], HEADER, ["1r", "A", "Ms 1"], ["1v"], ["2r", "B"], ["Second part"]]
    path = saved(tmp_path / "a.xlsx", rows, "A1:C1", "B3:B4", "C3:C5", "A6:C6")
    assert labelled(path) == [("1r", "A", "Ms 1"), ("1v", "A", "Ms 1"), ("2r", "B", "Ms 1"), ("Second part", "", "")]


def test_a_merged_page_holds_for_its_boxes(tmp_path):
    rows = [["page", "x0", "y0", "x1", "y1"], ["1r", 0, 0, 5, 5], [None, 5, 0, 9, 5]]
    assert len(read_boxes(saved(tmp_path / "a.xlsx", rows, "A2:A3"), ["1r"]).of_page("1r").boxes) == 2


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#NV", "#¡VALOR!", "Err:502", "=B2"])
def test_a_formulas_error_is_no_label_and_its_rows_are_named(tmp_path, caplog, error):
    path = saved(tmp_path / "a.xlsx", [HEADER, ["1r", "#1", "#why?"], ["1v", error], ["2r", error]])
    assert labelled(path) == [("1r", "#1", "#why?"), ("1v", "", ""), ("2r", "", "")]
    assert "lines 3, 4" in caplog.text


def test_a_formula_gives_its_result_and_a_hidden_sheet_comes_last(tmp_path, caplog):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        hidden, shown = book.add_worksheet(), book.add_worksheet()
        for sheet in (hidden, shown):
            sheet.write_row(0, 0, HEADER)
        shown.write(1, 0, "1r")
        shown.write_formula(1, 1, '="A"', None, "A")
        shown.activate()
        hidden.hide()
    assert (labelled(tmp_path / "a.xlsx"), caplog.text) == ([("1r", "A", "")], "")


def test_a_file_that_is_no_workbook_is_named(tmp_path):
    (tmp_path / "a.xlsx").write_text("page,label")
    with pytest.raises(UsageError, match="Save it as an Excel Workbook"):
        read_label_rows(tmp_path / "a.xlsx")


def test_the_faulty_samples(data, caplog):
    folder = data / "faults/labels"
    assert [label for _, label, _ in labelled(folder / "merged_label.xlsx")] == ["Hand A"] * 3
    assert [group for _, _, group in labelled(folder / "merged_group.xlsx")] == ["Ms 12"] * 3
    assert [label for _, label, _ in labelled(folder / "error_value.xlsx")] == ["A", "", ""]
    assert "lines 3, 4: #N/A is no label" in caplog.text
    with pytest.raises(UsageError, match="ordinary workbook"):
        read_label_rows(folder / "strict.xlsx")


def test_accents_and_numbers_as_they_are_typed(tmp_path):
    row = "1r;Cafe\u0301;\uff11\uff10\uff0e\uff15;2;1\u00a0230;1 440,5"
    (tmp_path / "a.csv").write_text(f"page;label;x0;y0;x1;y1\n{row}", "utf-8")
    (row,) = read_label_rows(tmp_path / "a.csv")
    assert (row.label, row.box) == ("Caf\u00e9", (10.5, 2, 1230, 1440.5))
