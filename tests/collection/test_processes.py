"""Real processes on loopback: the command line, a `dask scheduler` with two workers, and an S3 server."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import pandas as pd
import psutil
import pytest
from distributed import Client

import gpustroke
from gpustroke.backend.devices import choose_device
from gpustroke.errors import ImageError
from gpustroke.run import job
from gpustroke.tables import analyses
from tests.conftest import require, wait_until
from tests.drawing import bars, save, strokes_by_page

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
TABLES = ("formations", "strokes", "knots", "endings")


@contextmanager
def session(command, **options):
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def running(*arguments, **options):
    return session([sys.executable, "-m", *map(str, arguments)], **options)


def cli(*arguments):
    command = [sys.executable, "-m", "gpustroke", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def written(store):
    """Asked fifty times a second, and so without a look into each page's folder."""
    return len(list((store / "pages").iterdir())) if (store / "pages").is_dir() else 0


def many_pages(folder, count):
    images = [bars(strokes) for strokes in (1, 2, 3)]
    for number in range(count):
        save(folder / f"{number}.png", images[number % 3])
    return {f"{number}.png": number % 3 + 1 for number in range(count)}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    file, quiet = tmp_path_factory.mktemp("dask") / "scheduler.json", {"stderr": subprocess.DEVNULL}
    shared = ("--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with (
        running("dask", "scheduler", "--port", 0, *shared, **quiet),
        running("dask", "worker", "--nworkers", 2, "--nthreads", 1, *shared, **quiet) as nannies,
    ):
        address = wait_until(lambda: file.exists() and file.stat().st_size and json.loads(file.read_text())["address"])

        def workers():
            found = []
            for child in psutil.Process(nannies.pid).children():
                with suppress(psutil.Error):
                    found += [child] * ("spawn_main" in " ".join(child.cmdline()))
            return found

        yield address, workers


def test_a_worker_that_dies_as_the_run_starts_does_not_end_it(cluster, tmp_path):
    address, workers = cluster
    many_pages(tmp_path / "in", 3)
    with Client(address, set_as_default=False) as watcher:
        watcher.wait_for_workers(2)
    (victim := workers()[0]).suspend()
    arguments = ("analyze", tmp_path / "in", "-o", tmp_path / "s", "--scheduler", address, "--device", "cpu")
    with running("gpustroke", *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as client:
        assert any("Dashboard" in line for line in client.stderr)
        time.sleep(0.5)
        victim.kill()
        output, errors = client.communicate(timeout=300)
    assert output == "3 done, 0 blank, 0 failed\n", errors


def test_twenty_kills_lose_and_double_nothing(cluster, run, tmp_path):
    (address, workers), store, chance = cluster, tmp_path / "killed", random.Random(0)
    expected, errors = many_pages(tmp_path / "in", 240), tmp_path / "errors.txt"
    arguments = ("analyze", tmp_path / "in", "-o", store, "--scheduler", address, "--device", "cpu")

    def wait_for_progress(client):
        before = written(store)
        wait_until(lambda: written(store) > before or client.poll() is not None)
        time.sleep(chance.uniform(0, 0.05))

    for round_ in range(10):
        with errors.open("w") as log, running("gpustroke", *arguments, stderr=log) as client:
            wait_for_progress(client)
            with suppress(psutil.NoSuchProcess):
                chance.choice(wait_until(workers)).kill()
            wait_for_progress(client)
            assert client.poll() in (None, 0), errors.read_text()
            client.send_signal(signal.SIGINT if round_ % 3 == 0 else signal.SIGKILL)
            client.wait(60)
    assert cli(*arguments).returncode == 0

    killed, unbroken = gpustroke.open_store(store), run(tmp_path / "in").store
    assert strokes_by_page(killed) == expected
    for table in ("pages", *TABLES):
        pd.testing.assert_frame_equal(killed.table(table), unbroken.table(table))
    assert not any(killed.damaged_files(record) for record in killed.records())


def harm_page_one(harm, tmp_path, monkeypatch):
    """Returns a file that gets a dot each time that the page is read."""
    runs = tmp_path / "runs.txt"
    (tmp_path / "harm.py").write_text(f"""
import os, time
from gpustroke.io.read.reading import read_source
from gpustroke.run import job, worker

def read(source, *rest):
    if source.endswith("1.png"):
        with open({str(runs)!r}, "a") as runs:
            runs.write(".")
        {harm}
    return read_source(source, *rest)

# On a busy machine the other pages too could pass a short time limit.
def watch(task, *rest, watch=worker._watch):
    if task.record.page == "1.png":
        watch(task, *rest)

job.read_source, worker._watch = read, watch
""")
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PRELOAD", repr([str(tmp_path / "harm.py")]))
    return runs


def assert_only_page_one_failed(store, expected, cause):
    assert cause in gpustroke.status(store).failures["1.png"]
    assert strokes_by_page(gpustroke.open_store(store)) == {page: n for page, n in expected.items() if page != "1.png"}


def test_a_page_that_kills_its_worker_fails_alone(tmp_path, monkeypatch):
    expected, runs = many_pages(tmp_path / "in", 5), harm_page_one("os._exit(1)", tmp_path, monkeypatch)
    # As if the worker were slow to come back.
    monkeypatch.setenv("DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT", "10ms")
    result = cli("analyze", tmp_path / "in", "-o", tmp_path / "s", "--workers", 1)
    assert (result.returncode, result.stdout) == (1, "4 done, 0 blank, 1 failed\n")
    assert_only_page_one_failed(tmp_path / "s", expected, "its worker died")
    assert runs.read_text() == "...."


def test_on_the_cluster_of_the_slurm_recipe_a_page_that_hangs_runs_twice(tmp_path, monkeypatch):
    require(shutil.which("openssl"), "needs openssl")
    expected, runs = many_pages(tmp_path / "scans", 5), harm_page_one("time.sleep(999)", tmp_path, monkeypatch)
    manual = (Path(__file__).parents[2] / "docs/collections.md").read_text("utf-8")
    recipe = manual[manual.index("#!/bin/bash") :].partition("```")[0]
    recipe = recipe.replace("/data", str(tmp_path)).replace("--device cuda", "--device cpu --set run.time_limit=2")
    stand_ins = f"""
        hostname() {{ echo 127.0.0.1; }}
        srun() {{ [ "$1" = --cpus-per-task=1 ] && shift && exec "$@" --host 127.0.0.1; }}
        gpustroke() {{ {sys.executable} -m gpustroke "$@"; }}
    """
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    with session(["bash", "-c", stand_ins + recipe], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as script:
        output, log = script.communicate(timeout=300)
    assert script.returncode == 1 and "4 done, 0 blank, 1 failed\n" in output, log
    assert "tls://127.0.0.1" in log and "tcp://" not in log and "/status?token=" in log
    assert_only_page_one_failed(tmp_path / "scans.store", expected, "time limit")
    assert runs.read_text() == ".."
    assert not list(tmp_path.glob(".gpustroke-*/key"))


def test_a_lone_page_stays_in_the_process_unless_it_failed_before(tmp_path, monkeypatch):
    """Left over from a run, it may be the page that kills whichever process reads it."""

    def refuse(*arguments):
        raise ImageError("read in this process")

    monkeypatch.setattr(job, "read_source", refuse)
    source, threads = save(tmp_path / "a.png", bars(1)), cv2.getNumThreads()
    assert gpustroke.analyze_collection(source, tmp_path / "s").store.record("a.png").error == "read in this process"
    assert gpustroke.analyze_collection(source, tmp_path / "s").counts == {"done": 1}
    assert cv2.getNumThreads() == threads


def test_a_lone_page_that_killed_the_run_gets_a_worker_the_next_time(tmp_path):
    save(tmp_path / "a.png", bars(1))
    script = (
        "import os, gpustroke; from gpustroke.run import job; job.read_source = lambda *_: os._exit(9)\n"
        "print(gpustroke.analyze_collection('a.png', 's', device='cpu'))"
    )
    runs = [subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True) for _ in range(2)]
    assert [(run.returncode, run.stdout) for run in runs] == [(9, b""), (0, b"1 done, 0 blank, 0 failed\n")]


@pytest.mark.parametrize("analysis", analyses())
def test_no_page_compiles_what_the_warm_up_did_not(analysis):
    """Or every worker would compile it at once, in the middle of a run and without a word."""
    script = """
import sys, numba, numpy as np, gpustroke
from gpustroke.run.worker import compile_kernels
from gpustroke.synthetic.initials import initial_page
from gpustroke.synthetic.marks import mark_sheets
from gpustroke.synthetic.sheets import hatch_sheet
from tests.drawing import bars

def signatures():
    found = [f for name in list(sys.modules) if "gpustroke" in name for f in vars(sys.modules[name]).values()]
    return {(f.__name__, each) for f in found if numba.extending.is_jitted(f) for each in f.signatures}

compile_kernels((sys.argv[1],), "cpu")
warm, read_only, rng = signatures(), bars(2) < 128, np.random.default_rng(0)
read_only.flags.writeable = False
noise, hatch = rng.integers(0, 256, (300, 400), "u1"), hatch_sheet("", rng, 30, "wide").image
marked, printed = next(mark_sheets(rng, 1)).image, initial_page("", rng, "vines").image
for image in (read_only, noise, hatch, bars(1), bars(3).T, np.full((1, 1), 220, "u1"), marked, printed):
    gpustroke.analyze(image, analyses=sys.argv[1], device="cpu")
print(signatures() - warm)
"""
    command = [sys.executable, "-c", script, analysis]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    assert result.stdout == b"set()\n", result.stderr


def test_the_command_line_from_scans_to_a_table(tmp_path):
    many_pages(tmp_path / "in", 2)
    result = cli("analyze", tmp_path / "in", "-o", tmp_path / "s")
    assert result.returncode == 0
    assert "Dashboard: http://127.0.0.1:" in result.stderr and f"Device: {choose_device('auto').kind}" in result.stderr
    assert "2 pages: 2 done" in cli("status", tmp_path / "s").stdout
    assert cli("export", tmp_path / "s", "endings", "-o", tmp_path / "e.csv").returncode == 0
    assert len(pd.read_csv(tmp_path / "e.csv")) == 6
    wrong = cli("status", tmp_path / "in")
    assert wrong.returncode == 2 and "Traceback" not in wrong.stderr


def test_a_gpu_that_is_not_there_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = cli("analyze", save(tmp_path / "a.png", bars(1)), "-o", tmp_path / "s", "--device", "cuda")
    assert result.returncode == 2 and "no GPU in use" in result.stderr and not (tmp_path / "s").exists()


def test_a_script_needs_no_main_guard(tmp_path):
    many_pages(tmp_path / "in", 2)
    (tmp_path / "script.py").write_text("import gpustroke\nprint(gpustroke.analyze_collection('in', 's'))\n")
    result = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.stdout == "2 done, 0 blank, 0 failed\n"


def test_sources_and_store_on_s3(tmp_path, monkeypatch):
    try:
        import moto  # noqa: F401
        import s3fs
    except ImportError:
        require(False, "needs moto and s3fs, which the dev extra brings")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        endpoint = f"http://127.0.0.1:{probe.getsockname()[1]}"
    variables = {"ENDPOINT_URL": endpoint, "ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test"}
    for name, value in (variables | {"DEFAULT_REGION": "eu-west-1", "EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)

    def answers():
        with suppress(OSError):
            return urllib.request.urlopen(endpoint).status == 200

    with running("moto.server", "-H", "127.0.0.1", "-p", endpoint.rpartition(":")[2], stderr=subprocess.DEVNULL):
        wait_until(answers)
        expected, bucket = many_pages(tmp_path / "in", 3), s3fs.S3FileSystem(skip_instance_cache=True)
        bucket.mkdir("library", region_name="eu-west-1")
        bucket.put(str(tmp_path / "in"), "library/scans", recursive=True)
        arguments = ("analyze", "s3://library/scans", "-o", "s3://library/store", "--workers", 1)
        assert cli(*arguments).stdout == "3 done, 0 blank, 0 failed\n"
        assert "3 already in the store" in cli(*arguments).stdout
        store = gpustroke.open_store("s3://library/store")
        assert strokes_by_page(store) == expected
        assert (store.image("1.png").compute() == bars(2)).all()
