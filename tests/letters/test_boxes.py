import pytest

from gpustroke.errors import UsageError
from gpustroke.io.read.boxes import read_boxes


def read(tmp_path, text, pages=("a.png", "b.png")):
    (tmp_path / "boxes.csv").write_text(text, encoding="utf-8")
    return read_boxes(tmp_path / "boxes.csv", pages)


def test_boxes_keep_their_order_and_labels_their_case(tmp_path):
    found = read(tmp_path, "\ufeffPage;Label;x0;y0;x1;y1\nA.png;Ⰰ;9;2;1;4,5\na.png;ⰰ;5;6;7;8\nc.png;x;1;1;2;2\n")
    assert found.of_page("a.png").boxes.tolist() == [[1, 2, 9, 4.5], [5, 6, 7, 8]]
    assert found.of_page("a.png").labels.tolist() == ["Ⰰ", "ⰰ"]
    assert found.of_page("b.png").boxes.shape == (0, 4)
    assert len(found.warnings) == 1 and "c.png" in found.warnings[0]


def test_labels_are_optional(tmp_path):
    assert read(tmp_path, "page,x0,y0,x1,y1\n*.png,1,2,3,4\n").of_page("b.png").labels.tolist() == [""]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("page,x,y,w,h\na.png,1,2,3,4", "x0"),
        ("page,x0,y0,x1,y1\n", "no boxes"),
        ("page,x0,y0,x1,y1\na.png,,,,", "line 2"),
        ("page,x0,y0,x1,y1\na.png,1,2,3,", "four numbers"),
        ("page,x0,y0,x1,y1\na,1,2,3,4", "extension"),
    ],
)
def test_bad_files_name_their_fault(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text)
