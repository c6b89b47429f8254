from pathlib import Path

import pandas as pd
import pytest

import gpustroke
from gpustroke.collection import hands, initials, marks
from gpustroke.io.export.dictionary import dictionary
from tests.share.conftest import MARKUP


def described(table):
    return [row["column"] for row in dictionary() if row["table"] == table]


def test_each_stored_table_has_just_the_described_columns(made):
    tables = {"pages", *made.record(MARKUP).rows}
    assert tables == {row["table"] for row in dictionary() if " " not in row["table"]}
    for table in tables:
        assert sorted(made.table(table).columns) == sorted(described(table)), table


def test_the_answers_of_commands_are_described(made, tmp_path):
    (tmp_path / "labels.csv").write_text("page,label\nprint/*,a\n*x & *,b\n")
    labels, comparison = tmp_path / "labels.csv", marks.compare(made)
    x0, y0, x1, y1 = made.page(MARKUP).initials.loc[0, ["x0", "y0", "x1", "y1"]]
    crop = made.page(MARKUP).grey[y0:y1, x0:x1]
    answers = {
        "hands search": hands.search(made, 1),
        "hands identify": hands.identify(made, labels),
        "hands cluster": hands.cluster(made),
        "hands segment": hands.segment(made),
        "marks cluster": marks.cluster(made, labels=labels).table,
        "marks compare": comparison.ranges,
        "marks attribute": marks.attribute(made, made).table,
        "initials search": initials.search(made, 1, by="block"),
        "initials compare": initials.compare(crop, crop).differences,
        "initials evaluate": pd.DataFrame(initials.evaluate(made, labels=labels)["measures"]),
        "initials cluster": initials.cluster(made).table,
    }
    for command, table in answers.items():
        assert set(table.columns) <= set(described(command)), command


def test_the_manual_has_the_present_dictionary(made, tmp_path):
    gpustroke.export(made, "dictionary", tmp_path / "columns.md")
    manual = Path(__file__).parents[2] / "docs/columns.md"
    assert (tmp_path / "columns.md").read_bytes() == manual.read_bytes(), "export the dictionary to docs/columns.md"


@pytest.mark.parametrize(("suffix", "read"), [(".csv", pd.read_csv), (".xlsx", pd.read_excel)])
def test_lengths_have_their_units(made, tmp_path, suffix, read):
    gpustroke.export(made, "dictionary", tmp_path / f"d{suffix}")
    table = read(tmp_path / f"d{suffix}")
    units = table.set_index(["table", "column"])["unit"]
    assert units["strokes"][["length_px", "length_mm", "area_mm2"]].tolist() == ["px", "mm", "mm²"]
    assert table["meaning"].notna().all() and units.index.is_unique
