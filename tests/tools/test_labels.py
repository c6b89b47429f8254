from fnmatch import fnmatchcase

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpustroke.errors import UsageError
from gpustroke.io.export.table_files import write_table
from gpustroke.io.read.labels import LabelRow, PageNames, match_rows, read_labels

PAGES = ["a/1.png", "a/2.png", "b/Rötel.tif", "scan[1].png"]
EXPECTED = {"a/1.png": "brush", "a/2.png": "brush", "b/Rötel.tif": "red chalk"}


def by_page(path):
    labels = read_labels(path, PAGES)
    return {page: row.label for page in PAGES if (row := labels.of_page(page))}


@pytest.mark.parametrize(
    "text",
    [
        "page,label\na/1.png,brush\na/2.png,brush\nb/Rötel.tif,red chalk\n",
        "\ufeffPage;LABEL\r\na\\1.png;brush\r\n;\r\n\r\nA\\2.PNG;Brush.\r\nb\\rötel.tif;red chalk\r\n",
        "label\tnote\tpage\n brush \tx\t./a/*\nred chalk\t\tb/Ro\u0308tel.tif",
        'My sheets,,\n,,\npage,label,\n"a/?.png", "brush",\nb/*,red chalk,\n',
        "sep=;\npage;label\n*;brush\nb/*;red chalk\nscan[1].png;\n",
    ],
)
def test_every_way_of_saving_gives_the_same_labels(text, tmp_path):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    assert by_page(tmp_path / "labels.csv") == EXPECTED


def test_a_workbook_with_numbers_and_a_cover_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Page", "Label", "Group"], ["a/*", "brush", 1], [], ["b\\*", "red chalk", 2]):
        sheet.append(row)
    book.save(tmp_path / "labels.xlsx")
    assert by_page(tmp_path / "labels.xlsx") == EXPECTED
    assert read_labels(tmp_path / "labels.xlsx", PAGES).group_of("a/2.png") == "1"


def test_a_row_that_matches_no_page_is_named(write_labels):
    labels = read_labels(write_labels("page,label", "a/1.png,brush", "", "c/9.png,reed"), PAGES)
    assert labels.warnings() == ["Line 4 of the labels matches no page: c/9.png"]


def test_the_last_row_wins_and_a_box_keeps_its_page_s_group(write_labels):
    rows = ("a/1.png;brush;g;;;;", "a/1.png;reed;;20,5;20;10;10", "a/1.png;;;14;14;16;16")
    labels = read_labels(write_labels("page;label;group;x0;y0;x1;y1", *rows), PAGES)
    found, groups = labels.at("a/1.png", np.array([5, 20.4, 15]), np.array([5, 12, 15]))
    assert (list(found), list(groups)) == (["brush", "reed", ""], ["g"] * 3)


def test_a_group_holds_whatever_the_order_of_the_rows(write_labels):
    labels = read_labels(write_labels("page,label,group", "a/*,brush,day 1", "a/2.png,reed,"), PAGES)
    assert labels.group_of("a/2.png") == labels.at("a/2.png", np.zeros(1), np.zeros(1))[1][0] == "day 1"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header row"),
        (b"file,label\na/1.png,x", "no header row with the columns page and label"),
        (b"page,label\nz.png,x", "such as 'z.png'"),
        (b"page,label,label\na/1.png,x,y", "two columns named 'label'"),
        (b"page,label\na/1.png,chalk, red", "line 2: more cells"),
        (b"page,label,x0,y0,x1,y1\na/1.png,x,1,2,3,", "line 2: a box needs four numbers"),
        (b"page,label,X,Y,W,H\na/1.png,x,1,2,3,4", "no columns x0, y0, x1 and y1, but x, y, w, h"),
        (b"page,label,x_min,y_min,x_max,y_max\na/1.png,x,1,2,3,4", "but xmin"),
        (b"page;label;x0;y0;x1;y1\na/1.png;x;1,200;2;3;4", "thousands separator"),
        (b"page;label;x0;y0;x1;y1\na/1.png;x;10;20;1.200;400", "x1 is '1.200'"),
        (b'page,label\na/1.png,"brush\na/2.png,reed\n', "line 2: .* quot"),
        ("page,label\nb/Rötel.tif,x".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_file_that_cannot_be_understood_says_why(content, message, tmp_path):
    (tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_labels(tmp_path / "labels.csv", PAGES)


@given(st.text('ab=+-@,;"ö$', min_size=1, max_size=8), st.sampled_from([".csv", ".xlsx"]))
def test_an_exported_table_reads_back_as_labels(tmp_path, label, suffix):
    write_table(pd.DataFrame({"page": ["a/1.png"], "label": [label]}), tmp_path / f"labels{suffix}")
    assert by_page(tmp_path / f"labels{suffix}") == {"a/1.png": label}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("ms1", [0]), ("./MS1/", [0]), ("ms1\\1r.tif", [0]), ("ms1*", [0, 1]), ("ms [2]", [2]), ("ms", [])],
)
def test_pages_are_chosen_by_folder_name_or_glob(pattern, expected):
    pages = ["ms1/1r.tif", "ms12/1r.tif", "ms [2]/1r.tif"]
    assert PageNames(pages).choose(pattern) == {pages[number] for number in expected}


@given(st.lists(st.text("ab/", min_size=1, max_size=4), unique=True, min_size=20), st.text("ab/?", max_size=2))
def test_a_glob_finds_what_fnmatch_does_in_the_order_of_the_pages(pages, start):
    for pattern in (f"{start}*", f"{start}*b", f"{start}[!a]"):
        assert PageNames(pages).match(pattern) == [page for page in pages if fnmatchcase(page, pattern)]


def test_a_name_that_fits_two_pages_has_a_line_only_in_a_file():
    pages = ["Ab.png", "aB.png"]
    with pytest.raises(UsageError, match=r"^'ab.png' could be Ab.png or aB.png"):
        PageNames(pages).choose("ab.png")
    with pytest.raises(UsageError, match=r"^Line 7: 'ab.png' could be"):
        match_rows([LabelRow(7, "ab.png", "reed", "", None, {})], pages)
