import numpy as np
import pytest

from gpustroke.io.store import indexes
from gpustroke.io.store.writer import create_store


@pytest.fixture(params=["disk", "memory"])
def store(request, tmp_path):
    return create_store(tmp_path / "store" if request.param == "disk" else f"memory://{tmp_path.name}")


def load(store, value, version=1):
    return indexes.load_index(store, "test", version, lambda: {"names": np.array([value]), "none": np.zeros((0, 3))})


def test_an_index_lasts_until_the_pages_or_its_version_change(store, monkeypatch):
    assert [load(store, value)["names"][0] for value in ("first", "second")] == ["first", "first"]
    assert load(store, "third", version=2)["names"][0] == "third"
    monkeypatch.setattr(indexes, "_revision", lambda store: "later")
    assert load(store, "fourth", version=2)["names"][0] == "fourth"
    assert len(list(store.folder.names("index/test"))) == 2


def test_a_damaged_index_is_rebuilt(store):
    load(store, "first")
    file = f"index/test/{store.folder.read_json('index/test/index.json')['build']}/names.npy"
    store.folder.write(file, store.folder.read(file)[:-4])
    assert load(store, "second")["names"][0] == "second"


def test_a_store_that_cannot_be_written_still_answers(store, monkeypatch):
    def refuse(*_):
        raise PermissionError("read-only")

    monkeypatch.setattr(store.folder, "write", refuse)
    assert load(store, "first")["names"][0] == "first"
