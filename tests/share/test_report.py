import errno
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from lxml import html
from PIL import Image

from gpustroke import export, load_settings
from gpustroke.cli import main
from gpustroke.collection import marks, tools
from gpustroke.collection.synth import synthesize
from gpustroke.errors import UsageError
from gpustroke.io.edits.places import REJECTED, label_row
from gpustroke.io.export.dictionary import dictionary
from gpustroke.io.store.lease import Lease
from gpustroke.io.stored_labels import StoredLabels
from gpustroke.viewer.report import report
from gpustroke.viewer.report.content import Section
from gpustroke.viewer.report.subject import Subject
from tests.conftest import require
from tests.drawing import bars, save
from tests.share.conftest import FORMULA, MARKUP
from tests.viewer.browser import CHROMIUM, chromium, new_context

TITLE = "</title><b>x 王"


@pytest.fixture(scope="module")
def written(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "hands.csv").write_text("page,label\nprint/2.png,<b>x $a_$\nprint/marked.png,=1+1\n")
    options = ["-o", str(folder / "out"), "--title", TITLE, "--hand-labels", str(folder / "hands.csv")]
    result = CliRunner().invoke(main, ["report", made.folder.root, *options], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return folder / "out"


@pytest.fixture
def small(run, tmp_path):
    return run(save(tmp_path / "in/a.png", bars(2))).store


def sections(index):
    return {each.get("id"): " ".join(each.text_content().split()) for each in html.parse(index).iter("section")}


def test_each_analysis_has_a_section_that_says_what_is_simulated(written, made):
    found = sections(written / "index.html")
    assert list(found) == ["overview", "pages", "strokes", "hands", "letters", "marks", "initials", "methods"]
    assert all("simulated" in text.lower() for text in found.values())
    assert f"{len(made.table('endings')):,} endings" in found["overview"] and "broken.pngfailed:" in found["overview"]
    kinds = pd.read_csv(written / "tables/strokes-kinds.csv").set_index("kind")
    assert kinds["strokes"].to_dict() == made.table("strokes").value_counts("kind").to_dict()


def test_the_folder_is_whole_and_tells_nothing_of_this_machine(written, made):
    links = [link for _, _, link, _ in html.parse(written / "index.html").getroot().iterlinks() if link[0] != "#"]
    links = [link for link in links if not link.startswith("data:font/")]
    files = {path.relative_to(written).as_posix() for path in written.rglob("*.*")}
    assert {*links, "index.html"} == files
    assert not any(str(Path(made.folder.root).parent).encode() in (written / name).read_bytes() for name in files)


def test_names_and_labels_stay_text(written):
    page = html.parse(written / "index.html")
    assert page.findtext(".//title") == page.findtext(".//h1") == TITLE
    assert {MARKUP, FORMULA, "<b>x $a_$"} <= {cell.text for cell in page.iter("td")}
    assert not [bold for bold in page.iter("b") if bold.text_content().startswith("x")]
    assert "'=1+1" in pd.read_csv(written / "tables/hands-pages.csv")["label"].tolist()


def test_figures_are_fit_for_print(written):
    figures = list(written.glob("figures/*.png"))
    assert len(figures) >= 4
    for figure in figures:
        assert Image.open(figure).info["dpi"] == pytest.approx((300, 300), abs=0.1)
        # A plate is only as wide as its letters need.
        assert Image.open(figure).width >= (1500 if figure.name.startswith("letters-") else 2100)
        assert b"/Type3" not in (vector := figure.with_suffix(".pdf").read_bytes()) and b"/FontFile2" in vector


def test_the_methods_give_the_settings_and_versions(written, made):
    assert load_settings(written / "settings.toml") == load_settings(overrides={"hands.method": "zipf"})
    facts, text = json.loads((written / "report.json").read_text()), sections(written / "index.html")["methods"]
    assert facts["settings"] == made.settings and {run["pages"] for run in facts["analyses"]} == {6}
    assert f"numpy {np.__version__}" in text and 'hands.method"zipf""strokes"' in text


def test_the_methods_paragraph_tells_what_was_done_to_these_pages(written, made):
    text, *sources = (each.text for each in html.parse(written / "index.html").iterfind(".//blockquote/p"))
    assert text.startswith("We analyzed 6 images, 4 of them simulated, with gpustroke") and "1 further image" in text
    assert f"{len(made.table('strokes')):,} strokes and {len(made.table('endings')):,} endings" in text
    assert "2 labelled pages of 2 hands" in text and text.endswith("except for hands.method = zipf.")
    assert [source.split(",")[0] for source in sources] == ["Abd Al-Aziz", "Burdin", "Vill"]
    assert not {"adaptive", "guo-hall", "masks", "ALTO"} & set(text.split())


def test_misleading_names_are_in_plain_words_and_the_files_keep_them(written):
    cells = {cell.text for cell in html.parse(written / "index.html").iter("td", "th")}
    assert {"no free end", "upright line", "open hollows"} <= cells and not {"closed", "writing", "ligature"} & cells
    assert "closed" in set(pd.read_csv(written / "tables/strokes-kinds.csv")["kind"])


def test_the_table_of_hands_and_its_figure_are_one_grouping(run, data, tmp_path, monkeypatch):
    store = run(sorted(data.glob("hands/medieval/bnf-arsenal-*")), analyses="hands").store
    figures = {}
    monkeypatch.setattr(Section, "figure", lambda _, name, figure, *others: figures.update({name: figure}))
    table = pd.read_csv(report(store, tmp_path / "out", pictures=0).parent / "tables/hands-pages.csv")
    (axes,) = figures["codex"].axes
    rows = [round(bar.vertices[:4, 1].mean()) for bar in axes.collections[0].get_paths()]
    assert [axes.get_yticklabels()[row].get_text() for row in rows] == list(table["label"]) and len(table) == 6


def test_counts_leave_rejected_items_out_and_only_a_sample_is_called_one(run, tmp_path, monkeypatch):
    store = run([save(tmp_path / f"in/{count}.png", bars(count)) for count in (1, 2, 3)]).store
    everything, first_bar = (0, 0, 999, 999), (0, 0, 80, 100)
    store.edits.add({"rejected endings": [label_row("1.png", REJECTED, box=everything)]})
    store.edits.add({"rejected endings": [label_row("2.png", REJECTED, box=first_bar)]})
    found = sections(report(store, tmp_path / "out"))
    assert list(pd.read_csv(tmp_path / "out/tables/overview-pages.csv")["endings"]) == [0, 2, 6]
    assert "8 endings" in found["overview"] and "figures: 4 endings." in found["overview"]
    assert "The shapes of 8 endings." in found["strokes"] and "sample" not in found["strokes"]
    assert "8 endings" in found["methods"] and "we rejected 4 endings" in found["methods"]
    monkeypatch.setattr("gpustroke.viewer.report.subject.SAMPLED_PAGES", 1)
    found = sections(report(store, tmp_path / "out", pictures=0))
    assert "a sample of 2 endings, on 1 page taken at even steps from 2" in found["strokes"]


def test_the_methods_own_up_to_a_corrected_kind(made, run, tmp_path):
    store = run(made.record("print/marked.png").source, analyses="marks").store
    marks.correct(store, "marked.png", 0, "symbol" if store.table("marks")["kind"][0] != "symbol" else "writing")
    assert "We corrected the kind of 1 mark." in sections(report(store, tmp_path / "out", pictures=0))["methods"]


def test_a_stopped_run_and_a_damaged_image_are_said_first(small, tmp_path, caplog):
    with pytest.raises(KeyboardInterrupt), Lease(small) as lease:
        lease.begin(40)
        assert "while a run was going on" in sections(report(small, tmp_path / "out", pictures=0))["overview"]
        raise KeyboardInterrupt
    small.folder.remove(f"{small.page_folder('a.png')}/0/c")
    text = sections(report(small, tmp_path / "out"))["overview"]
    assert text.startswith("Overview This report is incomplete. The last run was stopped after 0 of 40 pages.")
    assert "images of a.png are damaged" in text
    export(small, "endings", tmp_path / "endings.csv")
    assert "The export is incomplete" in caplog.text


def test_a_browser_shows_it_from_a_copy(written, tmp_path):
    require(CHROMIUM, "needs Chromium")
    with chromium() as browser:
        tab = new_context(browser, viewport={"width": 700, "height": 900}).new_page()
        tab.goto((shutil.copytree(written, tmp_path / "sent") / "index.html").as_uri())
        assert tab.title() == TITLE
        assert tab.evaluate("document.images.length > 30 && [...document.images].every((i) => i.naturalWidth)")
        assert tab.evaluate("document.fonts.load('1em Names', '王').then((fonts) => fonts.length)") == 1
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_tools_are_evaluated_from_saved_labels_and_named_by_a_model(run, tmp_path):
    synthesize("endings", tmp_path / "in", count=3)
    shapes = sorted(path.name for path in (tmp_path / "in/images").iterdir())[:2]
    store = run([tmp_path / "in/images" / f"{shape}" for shape in shapes]).store
    saved, pages = StoredLabels(store), store.pages()
    saved.add(
        "tool",
        [
            label_row(page, ("<b>x", "$a_$")[n // 3])
            for n, page in enumerate(sorted(pages, key=lambda p: store.record(p).source))
        ],
    )
    saved.export("tool", labels := tmp_path / "labels.csv")
    model, evaluation = tools.train(store, labels), tools.evaluate(store, labels)
    text = sections(report(store, tmp_path / "out", model=model, pictures=2))["tools"]
    assert f"balanced accuracy {evaluation.figures['balanced_accuracy']:.1%}" in text
    assert "Trained on simulated sheets" in text and "<b>x" in text
    assert pd.read_csv(tmp_path / "out/tables/tools-pages.csv")["trained_on"].all()
    assert "outdated" not in text
    model.facts["method"] = 1
    assert "These answers are outdated" in sections(report(store, tmp_path / "out", model=model, pictures=0))["tools"]
    answers = {"tools evaluate": [evaluation.cases]}
    answers["tools predict"] = [tools.predict(store, model, per=per) for per in ("ending", "stroke", "formation")]
    for command, tables in answers.items():
        described = {row["column"] for row in dictionary() if row["table"] == command}
        assert {column for table in tables for column in table} == described


def test_a_store_with_nothing_found_has_a_report(run, tmp_path):
    save(tmp_path / "in/a.png", np.full((40, 40), 230, np.uint8))
    store = run(tmp_path / "in", analyses="strokes,hands,marks,initials").store
    found = sections(report(store, tmp_path / "out"))
    assert "No marks were found" in found["marks"] and "too little writing" in found["hands"]
    assert "simulated" not in " ".join(found.values()).lower()


def test_a_new_report_replaces_the_old_one_and_nothing_else(small, tmp_path):
    folder = report(small, tmp_path / "out").parent
    (folder / "pictures/mine.jpg").write_text("kept")
    assert list(folder.glob("pictures/pages-*"))
    with pytest.raises(UsageError, match="No analyzed page matches"):
        report(small, folder, pages="b*")
    assert "pages" not in sections(report(small, folder, pictures=0))
    assert not list(folder.glob("pictures/pages-*")) and (folder / "pictures/mine.jpg").read_text() == "kept"


def test_another_index_is_not_overwritten(small, tmp_path):
    (tmp_path / "index.html").write_text("kept")
    with pytest.raises(UsageError, match="not from a report"):
        report(small, tmp_path)
    assert (tmp_path / "index.html").read_text() == "kept"


def test_a_failure_does_not_give_away_a_folder(run, tmp_path):
    save(tmp_path / "in/a.png", bars(2))
    save(tmp_path / "private place/a.png", bars(1))
    store = run(tmp_path / "in", masks=tmp_path / "private place").store
    assert "private place" in store.record("a.png").error
    text = sections(report(store, tmp_path / "out"))["overview"]
    assert "failed: " in text and "private" not in text and tmp_path.name not in text


def test_a_full_disk_leaves_the_earlier_report_whole(small, tmp_path, monkeypatch):
    folder, copy = report(small, tmp_path / "out", pictures=0).parent, shutil.copyfile
    earlier = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    def fill_up(source, target):
        copy(source, target)
        if source.name == "report.json":
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", fill_up)
    with pytest.raises(OSError, match="No space left"):
        report(small, folder, title="Another", pictures=0)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == earlier


def test_pages_are_chosen_by_their_folder_as_in_an_export(made):
    pictured = Subject(made).pictured(["print"], 0)
    assert pictured and pictured == Subject(made).pictured(["print/*"], 0)
