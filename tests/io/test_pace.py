"""Servers that ration their images, on a clock that runs fast."""

import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest

from gpustroke.errors import FetchError
from gpustroke.io.read import pace
from tests.io.test_iiif import fetch, server  # noqa: F401

WORKER = """
import sys, time, types
from gpustroke.io.read import pace, web
pace.time = types.SimpleNamespace(time=lambda: 150 * time.time(), sleep=lambda seconds: time.sleep(seconds / 150))
for url in sys.argv[1:]:
    with web.download(url, 2) as file:
        print(file.read().decode())
"""


class SkippingClock:
    now = 0

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pace, "time", SkippingClock())
    return pace.time


class FiveAMinute:
    def __init__(self, clock, headers=(), counts_refusals=False):
        self.clock, self.headers, self.counts_refusals = clock, dict(headers), counts_refusals
        self.counted, self.refusals, self.lock = [], 0, threading.Lock()

    def __call__(self, path):
        with self.lock:
            now = self.clock.time()
            is_refused = sum(moment > now - 60 for moment in self.counted) >= 5
            self.refusals += is_refused
            self.counted += [now] * (self.counts_refusals or not is_refused)
        return (429, self.headers, b"") if is_refused else (200, {}, path.encode())


@pytest.mark.parametrize("options", [{}, {"headers": {"Retry-After": "60"}}, {"counts_refusals": True}])
def test_five_images_a_minute_lose_none_and_little_time(server, clock, options):  # noqa: F811
    server.otherwise = ration = FiveAMinute(clock, **options)
    before = pace.seconds_waited(threading.get_ident())
    assert [fetch(f"{server.url}/{page}", 2) for page in range(30)] == [b"/%d" % page for page in range(30)]
    assert clock.now < 2 * 30 * 12 and ration.refusals <= 10
    assert pace.seconds_waited(threading.get_ident()) - before == pytest.approx(clock.now)


def test_several_processes_slow_down_together(server):  # noqa: F811
    server.otherwise = ration = FiveAMinute(SimpleNamespace(time=lambda: 150 * time.time()))
    shares = [[f"/{worker}-{page}" for page in range(4)] for worker in range(3)]
    commands = ([sys.executable, "-c", WORKER, *(server.url + page for page in share)] for share in shares)
    workers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    assert [worker.communicate()[0].split() for worker in workers] == shares
    assert ration.refusals <= 24


def test_retry_after_and_the_rate_are_honoured(server, clock):  # noqa: F811
    server.answers["/a"] = [(429, {"Retry-After": "30"}, b""), (200, {}, b"a")]
    server.answers["/b"] = [(200, {}, b"b")]
    assert (fetch(f"{server.url}/a", rate=5), clock.now) == (b"a", 30)
    assert fetch(f"{server.url}/b", rate=5) == b"b" and 30.2 <= clock.now < 31


def test_a_long_retry_after_fails_the_page_without_another_request(server):  # noqa: F811
    server.answers["/a"] = [(503, {"Retry-After": "7200"}, b"")]
    with pytest.raises(FetchError, match="another 120 minutes"):
        fetch(f"{server.url}/a", rate=100)
    assert len(server.requests) == 1


def test_a_server_that_never_relents_costs_a_quarter_of_an_hour_once(server, clock):  # noqa: F811
    server.otherwise = lambda path: (429, {}, b"")
    for page in range(3):
        with pytest.raises(FetchError, match="refuses requests"):
            fetch(f"{server.url}/{page}", rate=2)
    assert len(server.requests) == 20 and 600 < clock.now < 1200
    clock.now += 3600
    assert fetch(server.serve("/0", 7), rate=2) == b"7"
