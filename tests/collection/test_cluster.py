"""Who gets into the local cluster, and how its workers share a GPU. Every address here is one that the test opened."""

import os
import ssl
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
import requests
from distributed import Security, rpc
from distributed.utils import LoopRunner

import gpustroke
from gpustroke.backend.devices import Device
from gpustroke.errors import UsageError
from gpustroke.run import batch, cluster, job, worker
from gpustroke.run.guarded import private_dashboard_link
from tests.drawing import bars, save


def listening():
    processes = [psutil.Process(), *psutil.Process().children()]
    return {each.laddr for process in processes for each in process.net_connections() if each.status == "LISTEN"}


@pytest.fixture(scope="module", params=[False, True], ids=["processes", "in-process"])
def local(request):
    """A client, and the addresses at which its cluster listens."""
    before = listening()
    with cluster.connect(1, in_process=request.param) as client:
        yield client, listening() - before


def dask_addresses(client):
    workers = client.scheduler_info()["workers"]
    return [client.scheduler.address, *workers, *filter(None, (each["nanny"] for each in workers.values()))]


def test_only_dask_and_the_dashboard_listen_and_on_loopback(local):
    client, opened = local
    assert opened == {("127.0.0.1", urlsplit(url).port) for url in (*dask_addresses(client), client.dashboard_link)}


def test_scheduler_worker_and_nanny_answer_only_with_the_key_of_the_run(local):
    client, _ = local

    async def ask(address, context):
        async with rpc(address, connection_args={"ssl_context": context}, timeout=1) as server:
            return (await server.identity())["type"]

    # Both trust the server, so that a refusal is the server's own.
    certificate = client.security.tls_ca_file
    without_key = ssl.create_default_context(cadata=certificate)
    without_key.check_hostname = False
    other_run = Security.temporary()
    other_run.tls_ca_file = certificate
    other_key = other_run.get_connection_args("client")["ssl_context"]
    for address in dask_addresses(client):
        assert address.startswith("tls://")
        assert client.sync(ask, address, client.connection_args["ssl_context"])
        for context in (without_key, other_key):
            with pytest.raises(OSError):
                client.sync(ask, address, context)


def test_the_dashboard_needs_its_token(local):
    client, _ = local
    root = client.dashboard_link.removesuffix("/status")
    with requests.Session() as owner, requests.Session() as other:
        owner.trust_env = other.trust_env = False
        page = owner.get(private_dashboard_link(client))
        assert page.ok and "bokeh" in page.text and "token" not in page.url
        assert owner.get(f"{root}/json/identity.json").json()["address"] == client.scheduler.address
        paths = ["/", "/status", "/status/ws", "/status?token=č", "/sitemap.json", "/json/identity.json", "/metrics"]
        assert {other.get(root + path).status_code for path in paths} == {other.post(root).status_code} == {403}
        assert other.get(root, cookies=dict.fromkeys(owner.cookies.keys(), "wrong")).status_code == 403


@pytest.mark.skipif(sys.platform == "win32", reason="its temporary folder is the user's own")
def test_workers_import_from_a_private_folder_that_holds_no_key(local):
    client, _ = local
    (folder,) = client.run(lambda dask_worker: dask_worker.local_directory).values()
    private = next(parent for parent in Path(folder).parents if parent.name.startswith("gpustroke-"))
    assert private.stat().st_mode & 0o077 == 0
    assert not any(b"PRIVATE KEY" in file.read_bytes() for file in private.rglob("*") if file.is_file())


def test_the_token_is_printed_and_not_stored(tmp_path, monkeypatch):
    measure, leases, said = job._measure, [], []

    def look(*arguments):
        leases.append((tmp_path / "s/run.json").read_text())
        return measure(*arguments)

    monkeypatch.setattr(job, "_measure", look)
    monkeypatch.setattr(batch.log, "info", lambda message, *values: said.append(message % values))
    gpustroke.analyze_collection(save(tmp_path / "a.png", bars(1)), tmp_path / "s", device="cpu")
    assert "/status?token=" in "".join(said) and "/status" in leases[0] and "token" not in leases[0]


def test_an_earlier_client_may_be_collected_while_a_cluster_starts(scheduler):
    with cluster.connect(1, scheduler) as earlier:
        pass

    def start():
        with LoopRunner._lock:
            earlier.__del__()

    (starting := threading.Thread(target=start, daemon=True)).start()
    starting.join(20)
    assert not starting.is_alive()


def test_a_missing_scheduler_file_or_key_is_named(local, tmp_path):
    for scheduler, cause in ((tmp_path / "none.json", "no scheduler file"), (local[0].scheduler.address, "TLS key")):
        with pytest.raises(UsageError, match=cause), cluster.connect(1, scheduler):
            pass


def test_a_worker_reads_one_page_while_the_gpu_has_another(tmp_path, monkeypatch):
    """The CPU stands in for the GPU. A page leaves it only once both are read, which one thread would never see."""
    read, describe, both_read, on_gpu, most = job._read, job._describe, threading.Semaphore(0), [], []

    def count_read(*arguments):
        scan = read(*arguments)
        both_read.release()
        return scan

    def hold_gpu(record, work):
        on_gpu.append(record.page)
        if not most:
            assert both_read.acquire(timeout=30) and both_read.acquire(timeout=30)
            time.sleep(0.1)
        most.append(len(on_gpu))
        describe(record, work)
        on_gpu.pop()

    turn = job.gpu_turn
    monkeypatch.setattr(cluster, "choose_device", lambda wanted: Device("cuda", "a stand-in"))
    monkeypatch.setattr(job, "gpu_turn", lambda device: turn("cuda"))
    monkeypatch.setattr(job, "_read", count_read)
    monkeypatch.setattr(job, "_describe", hold_gpu)
    sources = [save(tmp_path / f"{count}.png", bars(count)) for count in (1, 2)]
    with cluster.connect(1, in_process=True, device="cuda") as client:
        summary = gpustroke.analyze_collection(sources, tmp_path / "s", scheduler=client.cluster, device="cpu")
    assert summary.counts == {"done": 2} and most == [1, 1]


@pytest.mark.parametrize(("share_waited", "is_ended"), [(0, True), (1, False)])
def test_waiting_for_a_server_does_not_count_towards_the_time_limit(monkeypatch, share_waited, is_ended):
    exits, has_ended = [], threading.Event()
    monkeypatch.setattr(worker, "os", SimpleNamespace(_exit=exits.append, getpid=os.getpid))
    request = SimpleNamespace(settings=SimpleNamespace(run=SimpleNamespace(time_limit=0.05)))
    if not is_ended:
        threading.Timer(0.3, has_ended.set).start()
    worker._watch(SimpleNamespace(key="a", request=request), has_ended, lambda: share_waited * time.monotonic(), print)
    assert bool(exits) == is_ended


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such limit")
def test_the_limit_of_open_files_on_a_mac_is_raised(monkeypatch):
    import resource

    asked = []
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (256, resource.RLIM_INFINITY))
    monkeypatch.setattr(resource, "setrlimit", lambda kind, limits: asked.append(limits))
    cluster._allow_more_open_files()
    assert asked == [(10_240, resource.RLIM_INFINITY)]
