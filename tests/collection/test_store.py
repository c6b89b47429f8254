import errno
import json
import threading

import dask.array
import numpy as np
import pandas as pd
import pytest
import zarr
from distributed import as_completed, get_worker

import gpustroke
from gpustroke.errors import StoreError, UsageError
from gpustroke.io.folder import Folder
from gpustroke.io.store.lease import Lease
from gpustroke.run import job
from gpustroke.synthetic.sheets import hatch_sheet, stroke_sheet
from gpustroke.tables import analyses
from tests.conftest import wait_until
from tests.drawing import bars, distances_to_ring, line, save, scanned, strokes_by_page


@pytest.fixture
def source(tmp_path):
    return save(tmp_path / "in/a.png", bars(2), dpi=(254, 254))


def page_folder(tmp_path):
    return next((tmp_path / "store/pages").iterdir())


def test_the_store_gives_back_what_analyze_gives(run, source, tmp_path):
    store, page = run(source).store, gpustroke.analyze(source)
    assert isinstance(store.image("a.png"), dask.array.Array)
    np.testing.assert_array_equal(store.image("a.png"), bars(2))
    for table in ("formations", "strokes", "knots", "endings"):
        pd.testing.assert_frame_equal(store.table(table), page.table(table), check_dtype=False)
    np.testing.assert_array_equal(store.page("a.png").landmarks, page.landmarks)

    group = zarr.open_group(page_folder(tmp_path), mode="r")
    assert group.attrs["ome"]["version"] == "0.5"
    assert group.attrs["ome"]["multiscales"][0]["datasets"][0]["coordinateTransformations"][0]["scale"] == [100, 100]
    np.testing.assert_array_equal(group["labels/ink/0"][...], page.ink)


def test_a_page_with_every_analysis_has_at_most_25_files(run, source, tmp_path):
    run(source, analyses=analyses())
    assert sum(path.is_file() for path in page_folder(tmp_path).rglob("*")) <= 25


def test_only_what_is_missing_or_changed_is_done(run, source, tmp_path):
    store = run(source).store
    written = (page_folder(tmp_path) / "endings.parquet").stat().st_mtime_ns
    assert run(source).already_done == 1
    assert run(source, analyses="strokes,hands").counts == {"done": 1}
    assert (page_folder(tmp_path) / "endings.parquet").stat().st_mtime_ns == written
    save(source, bars(3))
    run(source)
    assert strokes_by_page(store) == {"a.png": 3}
    assert set(store.record("a.png").analyses) == {"strokes", "hands"}


def test_changed_settings_and_forgotten_options_are_refused(run, source):
    run(source, dpi=600)
    with pytest.raises(UsageError, match=r"snake.iterations=4 \(now 2\)"):
        run(source, dpi=600, analyses="initials", overrides={"snake.iterations": 2})
    with pytest.raises(UsageError, match="was analyzed with `dpi`"):
        run(source, analyses="hands")
    assert run(source, overrides={"run.time_limit": 60}).already_done == 1


def test_a_folder_that_is_not_a_store_is_left_alone(run, source):
    for place in (source.parent, source):
        with pytest.raises(UsageError, match="not a gpustroke store"):
            run(source, place)
    assert list(source.parent.iterdir()) == [source]


def test_a_newer_format_is_refused(run, source, tmp_path):
    run(source)
    root = json.loads((tmp_path / "store/zarr.json").read_text())
    root["attributes"]["gpustroke"]["format_version"] += 1
    (tmp_path / "store/zarr.json").write_text(json.dumps(root))
    with pytest.raises(StoreError, match="newer gpustroke"):
        gpustroke.open_store(tmp_path / "store")


@pytest.mark.parametrize("harm", ["lost", "flipped"])
@pytest.mark.parametrize("file", ["0/c/0/0", "labels/ink/0/c/0/0", "contours.parquet"])
def test_damage_is_reported_and_repaired(run, source, tmp_path, file, harm):
    store = run(source).store
    path = page_folder(tmp_path) / file
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 255
    path.unlink() if harm == "lost" else path.write_bytes(content)
    with pytest.raises(StoreError, match="damaged"):
        store.page("a.png")
    assert run(source, repair=True).counts == {"done": 1}
    np.testing.assert_array_equal(store.page("a.png").grey, bars(2))


def test_a_second_run_is_refused_while_one_writes(run, source):
    store = run(source).store
    with Lease(store) as lease:
        lease.begin(10)
        with pytest.raises(UsageError, match="Another run is writing"):
            run(source)
        assert "has done 0 of 10 pages" in str(gpustroke.status(store))
    assert run(source).already_done == 1


def test_a_full_disk_ends_the_run_and_the_next_one_finishes(run, source, monkeypatch):
    write = Folder.write

    def full(folder, name, content):
        if name.endswith("endings.parquet"):
            raise OSError(errno.ENOSPC, "No space left on device")
        write(folder, name, content)

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "write", full)
        with pytest.raises(OSError, match="No space left"):
            run(source)
    assert strokes_by_page(run(source).store) == {"a.png": 2}


def test_a_task_that_outlives_its_run_writes_nothing(run, source, tmp_path, monkeypatch):
    """On a standing cluster, it would land in the next run's store with the old run's settings."""
    measure, started, go_on, tasks = job._measure, threading.Event(), threading.Event(), []

    def slow(*arguments):
        tasks.append(get_worker().state.tasks[get_worker().get_current_task()])
        started.set()
        go_on.wait(60)
        return measure(*arguments)

    def interrupted(_):
        started.wait(60)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(job, "_measure", slow)
        patch.setattr(as_completed, "__next__", interrupted)
        with pytest.raises(KeyboardInterrupt):
            run(source, overrides={"snake.iterations": 0})
    store = run(source).store
    written = {path: path.read_bytes() for path in page_folder(tmp_path).glob("*.*")}
    go_on.set()
    wait_until(lambda: tasks[0].state == "forgotten", 20)
    assert {path: path.read_bytes() for path in page_folder(tmp_path).glob("*.*")} == written
    assert strokes_by_page(store) == {"a.png": 2}


def test_a_gpu_without_memory_hands_the_page_to_the_cpu(device, run, source, monkeypatch):
    if device == "cpu":
        monkeypatch.setattr(job, "is_out_of_gpu_memory", lambda error: isinstance(error, MemoryError))
    measure, tried = job._measure, []

    def greedy(work, record, on):
        tried.append(on)
        if len(tried) == 1:
            gpustroke.backend.arrays.namespace(gpustroke.backend.arrays.to_device([0], on)).empty(1 << 50, "u1")
        return measure(work, record, on)

    monkeypatch.setattr(job, "_measure", greedy)
    assert run(source, device=device).counts == {"done": 1}
    assert tried == [device, "cpu"]


def test_without_the_image_the_store_refers_to_the_master_file(run, source):
    store = run(source, overrides={"store.keep_image": False}).store
    with pytest.raises(UsageError, match="its master file is"):
        store.image("a.png")
    with pytest.raises(UsageError, match="its master file is"):
        store.read_image("a.png", "grey")
    assert store.page("a.png").overlay().shape == (100, 170, 3)


@pytest.mark.parametrize("keep_image", [True, False])
def test_tiles_give_the_tables_of_one_piece(device, run, tmp_path, keep_image):
    rng = np.random.default_rng(0)
    image = stroke_sheet("", rng, ["pointed2", "dovetail", "round", "angular"] * 4).image
    hatch = hatch_sheet("", rng, 60, "wide").image
    image[400 : 400 + len(hatch), 300 : 300 + len(hatch)] = np.minimum(hatch, 230)
    image = np.minimum(image, scanned([line(10, 560, 1100, 570, 20)], image.shape))
    path = save(tmp_path / "a.png", image)
    settings = {"run.largest_task": 0.2, "store.keep_image": keep_image}
    tiled, whole = run(path, overrides=settings, device=device).store.page("a.png"), gpustroke.analyze(path)
    for table, columns in whole.tables.items():
        for name, column in columns.items():
            found = tiled.tables[table][name]
            order = np.argsort(columns["zone" if table == "zones" else "formation"], kind="stable")
            column = column.take(order)
            if name in ("formation", "stroke", "knot", "ending", "kind", "start_knot", "end_knot", "x0", "holes"):
                np.testing.assert_array_equal(found, column, name)
            elif name in ("x", "y", "width_px"):
                np.testing.assert_allclose(found, column, atol=0.05, err_msg=name)
            elif name == "contour":  # Each side may have kept other points.
                assert max(distances_to_ring(*pair).max() for pair in zip(found, column, strict=True)) < 0.25
    assert not (page_folder(tmp_path) / "scratch").exists()


def test_status_names_a_suspect_page(run, tmp_path):
    y, x = np.indices((100, 100))
    status = gpustroke.status(run(save(tmp_path / "dot.png", np.hypot(x - 50, y - 50) > 9)).store)
    assert status.suspects == {"dot.png": "it has ink, but no stroke endings"}


def test_a_negative_is_analyzed_and_says_so(run, tmp_path):
    status = gpustroke.status(run(save(tmp_path / "a.png", 230 - bars(1).clip(0, 230))).store)
    assert status.rows["strokes"] == 1 and "negative" in status.suspects["a.png"]
