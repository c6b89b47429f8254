"""Figures show any name, keep a group's colour, and say what they leave out."""

import io

import numpy as np
import pandas as pd
import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex
from PIL import Image

from gpustroke.pictures import marks_plots
from gpustroke.pictures.initials import contact_sheet
from gpustroke.pictures.legends import Key, with_legend
from gpustroke.pictures.ranges import usual_range
from gpustroke.pictures.tools import confusion_figure
from gpustroke.viewer.report import plots
from gpustroke.viewer.report.content import Section

BLANK = np.full((20, 20, 3), 255, np.uint8)


def pixels(figure):
    figure.savefig(file := io.BytesIO(), format="png", dpi=50)
    return np.asarray(Image.open(file))


def one_page(name):
    names = pd.Series([name])
    return plots.along_pages(names, names, pd.Series([1.0]), plots.group_styles(names))


PICTURES = {
    "legend": lambda name: with_legend(BLANK, [Key(name, (0, 0, 0))], []),
    "contact sheet": lambda name: contact_sheet([BLANK], [name], ""),
    "confusion": lambda name: pixels(confusion_figure(pd.DataFrame([[1]], [name], ["a"]), [])),
    "hands": lambda name: pixels(one_page(name)),
}


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("names", [("é 王羲之 かな 한", "é 颜真卿 きの 글"), ("ꝯ q\u0365 क", "ꝰ q\u0363 ख")])
@pytest.mark.parametrize("kind", PICTURES)
def test_names_in_rarer_scripts_are_told_apart_which_boxes_would_not_be(kind, names):
    first, second = map(PICTURES[kind], names)
    assert not np.array_equal(first, second)


def test_a_letter_of_no_font_is_named(caplog, monkeypatch):
    monkeypatch.setattr("gpustroke.pictures.lettering._installed_fonts", list)
    with_legend(BLANK, [], ["\U00012000"])
    assert "has the Cuneiform letters" in caplog.text


def test_a_pdf_with_a_chinese_name_embeds_only_truetype(tmp_path):
    """Matplotlib would put an OpenType font where PDF allows only TrueType, and Acrobat would refuse it."""
    Section(tmp_path, "a", "A").figure("b", one_page("王羲之 a"), "")
    with pikepdf.open(tmp_path / "figures/a-b.pdf") as pdf:
        fonts = [
            each.FontFile2 for each in pdf.objects if isinstance(each, pikepdf.Dictionary) and "/FontFile2" in each
        ]
        assert b"OTTO" not in {font.read_bytes()[:4] for font in fonts}


@given(st.integers(0, 99), st.integers(8, 500), st.floats(200, 1e9), st.sampled_from([-1, 1]))
def test_a_far_value_does_not_flatten_the_others_but_a_far_group_is_shown(seed, count, far, side):
    usual = np.random.default_rng(seed).permutation(np.linspace(0, 1, count))
    assert usual_range([np.append(usual, [side * far, np.nan])]) == usual_range([usual]) == (0, 1)
    low, high = usual_range([usual, side * far + usual[:3]])
    assert low <= min(0, side * far + 1) and high >= max(1, side * far)


def test_a_panel_accounts_for_each_value_also_for_those_of_0_or_less():
    values = np.append(np.linspace(-1, 1, 50), [1e6, np.nan, np.nan])
    table = pd.DataFrame({"a": values, "b": values[::-1].clip(-1, 1)})
    groups = pd.Series(["one"] * len(table))
    for figure in (plots.histograms(table, {"a": "a"}, "n"), marks_plots.histograms({"one": values[:, None]}, ["a"])):
        assert figure.axes[0].patches[0].get_data().values.sum() == 50
        assert figure.axes[0].get_title("right") == "1 off the scale, 2 not measured"
    for figure in (
        plots.scatter_plots(table, {"a": "a", "b": "b"}, groups, plots.group_styles(groups)),
        marks_plots.scatter_plots({"one": table.to_numpy()}, ["a", "b"], {(0, 1): [([-1, -1], np.array([1e6, 1]))]}),
    ):
        (axes,) = figure.axes
        assert axes.get_xlim()[1] < 2 and sum(len(line.get_xdata()) for line in axes.lines) == 49
        assert axes.get_title("right") == "1 off the scale ▲, 4 not measured"


def test_a_group_has_one_colour_in_each_plot_whichever_others_it_shows():
    groups = pd.Series([f"hand {n}" for n in range(1, 11) for _ in range(n)] + ["unknown"] * 20)
    table, styles = pd.DataFrame({"a": groups.index, "b": groups.index}), plots.group_styles(groups)
    bars = plots.along_pages(groups, groups, groups.map(lambda _: 1), styles).axes[0].collections[0].get_facecolor()
    colours = dict(zip(groups, map(to_hex, bars), strict=True))
    assert len(set(colours.values())) == 7 and colours["unknown"] == colours["hand 1"] != colours["hand 10"]
    for rows in (groups.index, groups.index[groups.isin(["hand 7", "hand 10"])]):
        figure = plots.scatter_plots(table.loc[rows], {"a": "a", "b": "b"}, groups[rows], styles)
        shown = {groups[x]: to_hex(line.get_color()) for line in figure.axes[0].lines for x in line.get_xdata()}
        assert shown.items() <= colours.items() and len(shown) > 1
