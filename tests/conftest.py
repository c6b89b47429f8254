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
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0", "memory_limit": None}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **options) as cluster:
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
