import json
import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image

import gpustroke
from gpustroke.cli import main
from gpustroke.collection import initials
from gpustroke.collection.initials import clustering, graph_distances
from gpustroke.collection.initials.index import Initials
from gpustroke.collection.initials.measures import MEASURES, Measure
from gpustroke.errors import UsageError
from gpustroke.io.edits.places import REJECTED, label_row
from gpustroke.io.stored_labels import StoredLabels
from gpustroke.run.cluster import connect
from gpustroke.synthetic.canvas import scan
from gpustroke.synthetic.initials import cut_block, initial_page


def part(pages, separator):
    """The style stands before the slash, and the block before the hyphen."""
    return pages.str.split(separator).str[0]


def run(*words):
    return CliRunner().invoke(main, ["initials", *map(str, words)])


def test_search_by_style_finds_the_style_and_never_the_initial_itself(store):
    found = initials.search(store, 3)
    assert list(found) == ["query_page", "query_initial", "match_page", "match_initial", "rank", "distance"]
    assert len(found) == 72 and (found["query_page"] != found["match_page"]).all()
    assert (part(found["query_page"], "/") == part(found["match_page"], "/")).mean() > 0.95
    assert len(initials.search(store, 1000, "vines/0-worn.png")) == 23


@pytest.mark.parametrize("how", [{"by": "block"}, {"measure": "texture"}, {"measure": "shapes-bipartite"}])
def test_a_page_never_matches_itself(tmp_path, how):
    rng, images, store = np.random.default_rng(0), tmp_path / "in", tmp_path / "store"
    images.mkdir()
    cv2.imwrite(str(images / "two.png"), initial_page("", rng, "vines").image)
    gpustroke.analyze_collection(images, store, analyses="initials", workers=1, device="cpu")
    assert initials.search(store, **how).empty
    cv2.imwrite(str(images / "one.png"), initial_page("", rng, "dotted").image[:860])
    gpustroke.analyze_collection(images, store, analyses="initials", workers=1, device="cpu")
    found = initials.search(store, **how)[["query_page", "match_page", "rank"]].to_numpy().tolist()
    assert found == [["one.png", "two.png", 1], ["one.png", "two.png", 2]] + [["two.png", "one.png", 1]] * 2
    # The nearest in style is on its own page, and must not use up the one place.
    assert initials.search(store, 1, "two.png", **how)["match_page"].tolist() == ["one.png"] * 2


def test_graphs_are_searched_beyond_one_tile_of_distances(store, monkeypatch):
    expected = initials.search(store, 2, measure="shapes-bipartite")
    monkeypatch.setattr("gpustroke.learning.retrieval._TILE_SIDE", 4)
    pd.testing.assert_frame_equal(initials.search(store, 2, measure="shapes-bipartite"), expected)


@pytest.mark.parametrize("verb", ["search", "cluster"])
def test_a_wrong_output_is_refused_before_the_work(tmp_path, verb):
    assert "-o must name" in run(verb, tmp_path / "no-store", "-o", tmp_path / "table.txt").output


def test_search_by_block_verifies_the_other_impression_and_no_other(store):
    found = initials.search(store, 3, by="block")
    is_right = part(found["query_page"], "-") == part(found["match_page"], "-")
    assert (is_right == (found["rank"] == 1)).all() and (is_right == found["same_block"]).all()
    assert found["turn_deg"].notna().equals(is_right) and found["turn_deg"].abs().max() < 5.5


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_block_is_found_when_it_was_set_on_its_side_or_upside_down(store, sheets, quarters):
    for style in ("dotted", "hatched", "outline", "vines"):
        fresh = cv2.imread(str(sheets / f"images/{style}/2-fresh.png"), 0)
        found = initials.search(store, 4, np.rot90(fresh, quarters), by="block")
        assert found["match_page"].is_unique
        assert found.loc[found["same_block"], "match_page"].tolist() == [f"{style}/2-fresh.png", f"{style}/2-worn.png"]
        assert found["turn_deg"][0] % 360 == pytest.approx(360 - 90 * quarters, abs=0.1)


@pytest.mark.parametrize("how", [{"by": "block"}, *({"measure": name} for name in MEASURES)])
def test_an_outside_image_finds_its_stored_copy(store, sheets, how, tmp_path):
    found = initials.search(store, 2, shutil.copy(sheets / "images/dotted/1-worn.png", tmp_path), **how)
    assert found["match_page"][0] == "dotted/1-worn.png"
    assert found["distance"][0] == pytest.approx(0, abs=1e-3)


def test_a_page_as_the_query_asks_for_each_of_its_initials(store):
    found = initials.search(store, 1, initial_page("page", np.random.default_rng(5), "vines").image)
    assert found["query_initial"].tolist() == [0, 1]
    assert (part(found["match_page"], "/") == "vines").all()


def test_a_page_comes_before_a_file_of_its_name(store, sheets, tmp_path, monkeypatch):
    (tmp_path / "vines").mkdir()
    shutil.copy(sheets / "images/dotted/1-worn.png", tmp_path / "vines/0-worn.png")
    expected = initials.search(store, 3, "vines/0-worn.png")
    monkeypatch.chdir(tmp_path)
    assert initials.search(store, 3, "vines/0-worn.png").equals(expected)
    assert initials.search(store, 1, "./vines/0-worn.png")["match_page"][0] == "dotted/1-worn.png"


def test_the_scan_of_a_stored_page_stands_for_that_page(store, sheets):
    page = "vines/0-worn.png"
    for path in (sheets / "images" / page, f"{sheets}/images/{page}#1"):
        assert initials.search(store, 3, path).equals(initials.search(store, 3, page))


def test_a_query_names_one_page_of_a_file_with_several(store, sheets, tmp_path):
    pages, book = ["vines/0-worn.png", "dotted/1-worn.png"], tmp_path / "book.tif"
    first, second = (Image.open(sheets / "images" / page).convert("L") for page in pages)
    first.save(book, save_all=True, append_images=[second])
    assert [initials.search(store, 1, f"{book}#{number}")["match_page"][0] for number in (1, 2)] == pages
    for wrong in ("", "#0", "#3"):
        with pytest.raises(UsageError, match="Name one page"):
            initials.search(store, 1, f"{book}{wrong}")


def test_a_rejected_initial_is_left_out_until_it_is_restored(store, tmp_path):
    store, gone, page = shutil.copytree(store, tmp_path / "store"), "dotted/1-worn.png", "vines/0-worn.png"
    ways = [{"by": "block"}, *({"measure": name} for name in ("texture", "fourier", "shapes-bipartite"))]
    before, saved = [initials.search(store, 24, page, **how) for how in ways], StoredLabels(store)
    change = saved.store.edits.add({"rejected initials": [label_row(gone, REJECTED, box=(0, 0, 999, 999))]})
    for how, found in zip(ways, before, strict=True):
        expected = found.set_index("match_page")["distance"].drop(gone).to_dict()
        found = initials.search(store, 24, page, **how)
        assert found.set_index("match_page")["distance"].to_dict() == pytest.approx(expected, abs=1e-5)
    assert set(initials.cluster(store, 4).table["page"]) == set(saved.store.pages()) - {gone}
    (tmp_path / "labels.csv").write_text("page,label\nvines/*,a\ndotted/*,b\n")
    report = initials.evaluate(store, tmp_path / "labels.csv", measures="texture")
    assert (report["initials"], report["top1"]) == (11, 1)
    with pytest.raises(UsageError, match="only rejected"):
        initials.search(store, query=gone)
    saved.undo(change)
    assert len(Initials(store)) == 24
    saved.store.edits.add({"rejected initials": [label_row(name, REJECTED) for name in saved.store.pages()]})
    with pytest.raises(UsageError, match="All initials"):
        initials.cluster(store)


def test_a_store_of_one_initial_grows(tmp_path):
    rng, images, store = np.random.default_rng(0), tmp_path / "in", tmp_path / "store"
    block = cut_block(rng, "vines")
    images.mkdir()
    for count, name in enumerate(["a.png", "b.png"]):
        cv2.imwrite(str(images / name), scan(block, rng))
        gpustroke.analyze_collection(images, store, analyses="initials", config="crops", workers=1, device="cpu")
        assert [len(initials.search(store, by=by)) for by in ("style", "block")] == [2 * count] * 2
        assert initials.cluster(store).count == 1
        assert initials.evaluate(store, measures="texture")["measures"][0]["dunn"] is None
    assert initials.search(store)["distance"].max() < 0.2


@pytest.mark.parametrize("most", [5000, 16])
def test_clusters_are_the_styles_also_from_a_sample(store, most, monkeypatch):
    monkeypatch.setattr(clustering, "MOST_IN_A_MATRIX", most)
    found = initials.cluster(store, 4)
    assert (pd.crosstab(part(found.table["page"], "/"), found.table["cluster"]).max(axis=1) == 6).all()
    assert found.table.groupby("cluster")["medoid"].sum().tolist() == [1] * 4
    assert found.goodman_kruskal > 0.9


def test_contact_sheets_replace_earlier_ones_and_nothing_else(store, tmp_path):
    for count in (5, 2):
        assert run("cluster", store, "-k", count, "-o", tmp_path / "styles.csv").exit_code == 0
        assert len(list((tmp_path / "styles-sheets").iterdir())) == count
    assert pd.read_csv(tmp_path / "styles.csv")["cluster"].nunique() == 2
    (tmp_path / "cluster-0.png").write_text("mine")
    assert run("cluster", store, "--sheets", tmp_path).exit_code == 2
    assert (tmp_path / "cluster-0.png").read_text() == "mine"


def test_evaluate_fills_every_cell(store, sheets):
    report = json.loads(run("evaluate", store, "--labels", sheets / "labels.csv", "--json").stdout)
    assert [row["measure"] for row in report["measures"]] == list(MEASURES)
    assert all(value is not None for row in report["measures"] for value in row.values())
    assert (report["k"], report["queries"]) == (4, 24) and report["top1"] > 0.9
    assert "regions-bipartite" in run("evaluate", store).stdout


def test_an_initial_is_not_looked_for_in_its_own_group(store, tmp_path):
    (tmp_path / "labels.csv").write_text("page,label,group\nvines/*,a,one\ndotted/*,b,two\n")
    report = initials.evaluate(store, tmp_path / "labels.csv", measures="texture")
    assert (report["initials"], report["queries"], report["top1"]) == (12, 0, None)


def test_blocks_on_dask_equal_one_block_and_a_stopped_run_goes_on(store, tmp_path, monkeypatch):
    own, rows = (
        Initials(shutil.copytree(store, tmp_path / "store", ignore=shutil.ignore_patterns("index"))),
        np.arange(24),
    )
    whole = Measure(Initials(store), "regions-bipartite").distances(rows)
    monkeypatch.setattr(graph_distances, "BLOCK", 7)
    with connect(1) as client:
        assert Measure(own, "regions-bipartite", scheduler=client.cluster).distances(rows) == pytest.approx(whole)
    saved, computed = sorted((tmp_path / "store/index/initial-distances").rglob("*.npy")), []
    assert len(saved) == 10
    saved[0].unlink()
    saved[1].write_bytes(saved[1].read_bytes()[:-4])
    real = graph_distances.distance_block
    monkeypatch.setattr(graph_distances, "distance_block", lambda *task: computed.append(task) or real(*task))
    assert Measure(own, "regions-bipartite").distances(rows) == pytest.approx(whole)
    assert len(computed) == 2


def test_search_and_compare_on_the_command_line(store, sheets, tmp_path):
    assert "24 initials have another impression" in run("search", store, "--by", "block", "--top", 1).stdout
    pair = sorted((sheets / "images/vines").glob("0-*"))
    assert "The same block" in run("compare", *pair, "-o", tmp_path / "a.png", "--table", tmp_path / "a.csv").stdout
    assert pd.read_csv(tmp_path / "a.csv")["only_in"].eq("first").mean() > 0.8


def test_compare_says_that_a_page_is_no_initial(sheets, tmp_path):
    cv2.imwrite(str(tmp_path / "page.png"), initial_page("page", np.random.default_rng(5), "vines").image)
    said = run("compare", sheets / "images/vines/0-worn.png", tmp_path / "page.png", "-o", tmp_path / "a.png").output
    assert "page.png looks like a page" in said and "worn.png looks" not in said


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda store: initials.search(store, query="nowhere.png"), "neither a file nor a page"),
        (lambda store: initials.search(store, query=np.full((40, 40), 200, np.uint8)), "blank"),
        (lambda store: initials.search(store, measure="colour"), "The measures are"),
        (lambda store: initials.search(store, 0), "at least one"),
        (lambda store: initials.cluster(store, 25), "from 1 to 24"),
    ],
)
def test_wrong_calls_say_why(store, call, message):
    with pytest.raises(UsageError, match=message):
        call(store)
