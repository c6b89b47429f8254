import os
import shutil
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from gpustroke.backend.arrays import to_device
from gpustroke.backend.devices import choose_device
from tests import emulator

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")

# The tests in these take long, and share no fixture.
SLOW_FILES = ("test_notebooks.py", "test_demo.py")
# Their conftest.py analyzes pages once, for all their tests.
FOLDERS_WITH_STORES = ("initials", "marks", "share", "tools", "viewer")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Under pytest-xdist, tests that share fixtures stay in one process, and short files come last to fill the gaps."""
    if not hasattr(config, "workerinput"):
        return
    turns = {}
    for item in items:
        file = item.path
        if file.name in SLOW_FILES:
            turns[item] = 1
            continue
        shares_fixtures = file.parent.name in FOLDERS_WITH_STORES
        item.add_marker(
            pytest.mark.xdist_group(file.parent.name if shares_fixtures else f"{file.parent.name}.{file.stem}")
        )
        turns[item] = 0 if file.name == "test_processes.py" else 2 if shares_fixtures else 3
    items.sort(key=turns.get)


def require(condition, reason):
    """Skip on a user's machine. The project's own CI has all that it needs, and must fail instead."""
    if not condition:
        (pytest.fail if os.environ.get("GPUSTROKE_NO_SKIPS") else pytest.skip)(reason)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def require_emulator():
    require(sys.platform == "linux" and shutil.which("g++"), "the CUDA emulator needs g++ on Linux")


def require_gpu():
    device = choose_device("auto")
    if device.kind != "cuda":
        pytest.skip(device.description)


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    require(folder.is_dir(), "needs the sample data in ../shared/data")
    return folder


@pytest.fixture
def emulated(monkeypatch):
    """Makes `cuda` the emulated device, and gives its meter."""
    require_emulator()
    return emulator.install(monkeypatch)


@pytest.fixture(params=["cpu", "emulated", "cuda"])
def put(request):
    """Moves an array to the device under test."""
    if request.param == "emulated":
        request.getfixturevalue("emulated")
    if request.param == "cuda":
        require_gpu()
    return lambda array: to_device(array, "cpu" if request.param == "cpu" else "cuda")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        require_gpu()
    return request.param


@pytest.fixture(scope="session")
def scheduler():
    """A cluster within this process, which saves each test the start of one."""
    import dask.config
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    # Dask's profiler would sample this process for as long as the tests run.
    with dask.config.set({"distributed.worker.profile.enabled": False}):
        cluster = LocalCluster(
            n_workers=1, threads_per_worker=2, processes=False, scheduler_kwargs={"dashboard": False}, **options
        )
    with cluster:
        yield cluster.scheduler_address


@pytest.fixture
def run(scheduler, tmp_path):
    """Analyzes into the test's own store."""
    from gpustroke import analyze_collection

    return lambda inputs, store=tmp_path / "store", **options: analyze_collection(
        inputs, store, **{"scheduler": scheduler, "device": "cpu"} | options
    )


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GPUSTROKE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def lettered(tmp_path_factory, scheduler):
    """A store of three simulated, transcribed pages by two scribes, and those pages by their names."""
    from gpustroke import analyze_collection
    from tests.letters.pages import ANNA, BEDE, alto, page_xml, write_page

    folder = tmp_path_factory.mktemp("lettered")
    pages = {"anna/1.png": ANNA.write(1, 10), "anna/2.png": ANNA.write(2, 10), "bede/1.png": BEDE.write(3, 10)}
    for (name, page), markup in zip(pages.items(), (alto, page_xml, alto), strict=True):
        write_page(folder / "in", name, page, markup)
    options = {"analyses": "letters", "zones": folder / "in", "scheduler": scheduler, "device": "cpu"}
    return analyze_collection(folder / "in", folder / "store", **options).store, pages
