"""`letters show`, `compare` and `search`, on scribes whose letters are known."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gpustroke
from gpustroke.cli import main
from gpustroke.collection import letters
from gpustroke.collection.letters.drawing import printed_label
from gpustroke.collection.letters.groups import StoredLetters
from gpustroke.errors import UsageError
from gpustroke.io.edits.places import REJECTED, label_row
from gpustroke.io.export.dictionary import dictionary
from gpustroke.letters.forms import SIDE, describe, difference, find_forms
from gpustroke.records import CORNERS
from gpustroke.viewer.report.content import Section
from gpustroke.viewer.report.letters import letters as report_letters
from gpustroke.viewer.report.subject import Subject
from tests.drawing import save
from tests.letters.pages import ANNA, LABELS, true_labels, write_page


def command(*arguments):
    return CliRunner().invoke(main, ["letters", *map(str, arguments)])


def described(table):
    return [row["column"] for row in dictionary() if row["table"] == table]


def test_a_letter_with_two_forms_has_their_shares_and_the_others_have_one(lettered, tmp_path):
    store, pages = lettered
    result = command(
        "show", store.folder.root, "--pages", "anna", "-o", tmp_path / "p.png", "--table", tmp_path / "t.csv"
    )
    table = pd.read_csv(tmp_path / "t.csv")
    assert result.exit_code == 0 and cv2.imread(str(tmp_path / "p.png")).std() > 10
    assert table.columns.tolist() == described("letters show")
    assert table["label"].tolist() == sorted(LABELS + "a")
    assert table["share"][1] == pytest.approx(0.3, abs=0.1)
    for row in table.itertuples():
        assert true_labels(pages[row.page], [row.x0, row.y0, row.x1, row.y1]) == row.label


def test_the_letter_that_differs_comes_first_and_one_hand_hardly_differs_from_itself(lettered, tmp_path):
    store = lettered[0]
    result = command(
        "compare", store.folder.root, "anna", "bede", "-o", tmp_path / "p.pdf", "--table", tmp_path / "t.csv"
    )
    table = pd.read_csv(tmp_path / "t.csv")
    assert result.exit_code == 0 and (tmp_path / "p.pdf").read_bytes().startswith(b"%PDF")
    assert b"/Type3" not in (tmp_path / "p.pdf").read_bytes()
    assert table.columns.tolist() == described("letters compare")
    assert table["label"][0] == "t" and table["difference"][0] > 1 and table["difference"][1] < 0.5
    assert letters.compare(store, "anna/1.png", "anna/2.png", label=["t", "e"]).table["difference"].max() < 0.5


def test_hands_are_those_of_a_labels_file_or_of_the_viewer_and_rejected_letters_are_left_out(lettered, tmp_path):
    store = gpustroke.open_store(shutil.copytree(lettered[0].folder.root, tmp_path / "store"))
    counts = {name: int((page.labels == "e").sum()) for name, page in lettered[1].items()}
    with pytest.raises(UsageError, match="named hand"):
        letters.show(store, by="hand")
    (tmp_path / "hands.csv").write_text("page,label\n*/1.png,$x$\nanna/2.png,unknown\n")
    (entry,) = letters.show(store, tmp_path / "p.svg", label="e", by="hand", labels=tmp_path / "hands.csv").entries
    assert (entry.group, entry.count) == ("$x$", counts["anna/1.png"] + counts["bede/1.png"])

    wrong = next(each for each in entry.forms[0].typical if each.page == "bede/1.png")
    hands = [label_row("anna/2.png", "A"), label_row("bede/1.png", "B")]
    store.edits.add({"hand": hands, "rejected letters": [label_row(wrong.page, REJECTED, box=wrong.box)]})
    row = letters.compare(store, "a", "B", label="e").table.iloc[0]
    assert (row["first_instances"], row["second_instances"]) == (counts["anna/2.png"], counts["bede/1.png"] - 1)


def test_the_report_has_the_plates(lettered, tmp_path):
    html = gpustroke.report(lettered[0], tmp_path / "report").read_text("utf-8")
    assert "The letters of anna, from 2 pages" in html and "anna beside bede" in html
    assert pd.read_csv(tmp_path / "report/tables/letters-comparison.csv")["label"][0] == "t"


def test_a_hand_of_the_margin_alone_is_not_offered_and_unnamed_pages_are_owned_up_to(lettered, tmp_path):
    store = gpustroke.open_store(shutil.copytree(lettered[0].folder.root, tmp_path / "store"))
    store.edits.add({"hand": [label_row("anna/1.png", "gloss", box=(0, 0, 3, 3))]})
    assert StoredLetters(store).names["hand"] == []
    store.edits.add({"hand": [label_row("anna/1.png", "A")]})
    assert StoredLetters(store).names["hand"] == ["A"]
    report_letters(section := Section(tmp_path, "letters", "Letters"), Subject(store), None)
    assert "No plate shows the 2 pages whose hand is not named" in section.blocks[1]["text"]


def test_the_mean_is_sharper_than_the_plain_mean_of_wavering_strokes():
    random, pictures = np.random.default_rng(0), np.zeros((30, SIDE, SIDE), np.uint8)
    for picture in pictures:
        cv2.ellipse(picture, ((40, 40), tuple(random.normal(44, 3, 2)), 0), 255, 4, cv2.LINE_AA)
    both = np.stack([pictures, pictures], axis=-1)
    (form,) = find_forms(both, describe(both))
    assert np.square(form.mean / 255).sum() > 1.1 * np.square(pictures.mean(axis=0) / 255).sum()


@pytest.mark.parametrize("count", [8, 200])
def test_the_difference_is_in_units_of_the_spread_whatever_the_sample_size(count):
    first, second = np.random.default_rng(0).normal(0, 0.05, (2, count, 400))
    assert difference(first, second) < 0.25
    assert difference(first, second + 0.1) == pytest.approx(2, abs=0.1)


def test_a_sign_that_no_font_has_is_printed_as_its_code():
    assert [printed_label(each) for each in ("ẽ", "\uf1ac", "ꝯ", "")] == ["ẽ", "U+F1AC", "ꝯ", "?"]


def test_a_search_finds_the_letter_and_leaves_out_its_own_place(lettered, tmp_path):
    store, pages = lettered
    box = pages["anna/1.png"].boxes[pages["anna/1.png"].labels == "s"][0].round()
    options = ["--query", "anna/1.png", "--box", ",".join(map(str, box)), "--top", 30, "-o", tmp_path / "found.csv"]
    assert command("search", store.folder.root, *options).exit_code == 0
    found = pd.read_csv(tmp_path / "found.csv")
    assert found.columns.tolist() == described("letters search") and found["rank"].tolist() == list(range(1, 31))
    assert found["distance"].is_monotonic_increasing and found["page"].nunique() == 3
    assert (
        np.mean([true_labels(pages[row[0]], row[1:]) == "s" for row in found[["page", *CORNERS]].to_numpy().tolist()])
        > 0.9
    )
    assert np.abs(found[found["page"] == "anna/1.png"][CORNERS] - box).max(axis=1).min() > ANNA.height / 2


def test_a_word_is_found_at_other_resolutions_and_sizes_without_a_transcription(run, tmp_path):
    page = ANNA.write(4, lines=5, length=24)
    first, last = page.boxes[10], page.boxes[13]
    box = np.array([first[0], page.boxes[10:14, 1].min(), last[2], page.boxes[10:14, 3].max()])
    (tmp_path / "in").mkdir()
    save(tmp_path / "in/query.png", page.grey)
    save(tmp_path / "in/fine.png", cv2.resize(page.grey, None, fx=2.7, fy=2.7))
    heading = cv2.resize(page.grey[:110], None, fx=1.6, fy=1.6)[:, : page.grey.shape[1]]
    save(
        tmp_path / "in/headed.png", np.vstack([heading, cv2.resize(ANNA.write(5, 8, 24).grey, (heading.shape[1], 620))])
    )
    save(tmp_path / "in/blank.png", np.full((50, 50), 230, np.uint8))
    store = run(tmp_path / "in", analyses="letters").store
    found = letters.search(store, "query.png", box, top=2).set_index("page")[CORNERS]
    assert found.loc["fine.png"].tolist() == pytest.approx(2.7 * box, abs=12)
    assert found.loc["headed.png"].tolist() == pytest.approx(1.6 * box, abs=12)

    gpustroke.collection.remove(store, "fine.png")
    assert "fine.png" not in letters.search(store, "query.png", box)["page"].tolist()
    with pytest.raises(UsageError, match="no letters"):
        letters.show(store)
    with pytest.raises(UsageError, match="holds no ink"):
        letters.search(store, "blank.png", (5, 5, 30, 30))


def test_a_negative_that_is_traced_in_tiles_gives_black_letters_on_white(run, tmp_path):
    page = ANNA.write(0, lines=5, length=24)
    write_page(tmp_path / "in", "a.png", replace(page, grey=255 - page.grey))
    store = run(tmp_path / "in", analyses="letters", zones=tmp_path / "in", overrides={"run.largest_task": 0.2}).store
    (entry,) = letters.show(store, label="e").entries
    assert entry.count == (page.labels == "e").sum()
    assert np.median(entry.forms[0].typical[0].picture) > 200 and entry.forms[0].mean.min() < 80


def test_given_boxes_make_a_plate_without_the_stored_image_and_a_wrong_transcription_is_named(run, tmp_path, caplog):
    page = ANNA.write(0, lines=10)
    write_page(tmp_path / "in", "a.png", replace(page, lines=ANNA.write(1, lines=10).lines))
    rows = pd.DataFrame(page.boxes.round(), columns=CORNERS).assign(page="a.png", label=page.labels)
    rows[rows["label"] == "o"][:3].to_csv(tmp_path / "boxes.csv", index=False)
    options = {"zones": tmp_path / "in", "boxes": tmp_path / "boxes.csv", "overrides": {"store.keep_image": False}}
    (entry,) = letters.show(run(tmp_path / "in", analyses="letters", **options).store).entries
    assert (entry.label, entry.count) == ("o", 3) and entry.forms[0].mean.min() < 80
    assert "does not fit a.png" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search --query anna/1.png --box 1,2,3", "--box takes four numbers"),
        ("search --query anna/1.png --box 9,9,5,nan", "x0 less than x1"),
        ("search --query anna/1.png --box 5000,1,5010,9", "lies outside anna/1.png"),
        ("search --query anna/1.png --box 0,0,9,9", "holds no ink"),
        ("search --query anna/1.png --box 0,0,90,90 --top 0", "--top must be"),
        ("search --query anna/* --box 0,0,90,90", "matches 2 pages"),
        ("search --query cuno.png --box 0,0,90,90", "no page 'cuno.png'"),
        ("show -o p.doc", ".png, .pdf or .svg"),
        ("show -o p.png --label z", "No letter has the label 'z'"),
        ("compare anna cuno -o p.png", "It has anna, bede"),
        ("compare anna anna/1.png -o p.png", "in common"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(lettered, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    verb, *options = arguments.split()
    result = command(verb, lettered[0].folder.root, *options)
    assert result.exit_code == 2 and message in result.output and not list(tmp_path.glob("p.*"))
