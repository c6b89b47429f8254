"""What depends on all pages of a store: arrays below `index/<name>/`, rebuilt when the pages change."""

import io
import json
import logging
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gpustroke.errors import StoreError
from gpustroke.io.folder import Folder
from gpustroke.io.names import digest
from gpustroke.io.store.reader import Store

log = logging.getLogger("gpustroke")
Arrays: TypeAlias = dict[str, np.ndarray]
_MANIFEST = "index.json"


def load_index(store: Store, name: str, version: int | str, build: Callable[[], Arrays]) -> Arrays:
    """The stored arrays if they are of this `version` and of the present pages; else those of `build`, now stored.

    Arrays hold numbers or fixed-width text. Those on a disk are mapped read-only, so only what is used is read.
    """
    root, state = f"index/{name}", {"format_version": version, "revision": _revision(store)}
    if (arrays := _read(store.folder, root, state)) is None:
        arrays = build()
        try:
            _write(store.folder, root, state, arrays)
        except OSError as error:
            log.warning("The %s index cannot be kept in the store, so each call builds it anew: %s", name, error)
    return arrays


def _revision(store: Store) -> str:
    """`analyze` leaves a token. Without one, every page's record has to be read."""
    return store.attributes.get("revision") or digest(
        json.dumps(sorted((record.page, record.stamp, record.inputs, record.files) for record in store.records()))
    )


def _read(folder: Folder, root: str, state: Mapping[str, Any]) -> Arrays | None:
    """None for an index that is missing, stale or damaged."""
    try:
        manifest = folder.read_json(f"{root}/{_MANIFEST}")
        if not manifest or manifest["state"] != state:
            return None
        files = {key: f"{root}/{manifest['build']}/{key}.npy" for key in manifest["arrays"]}
        if folder.is_local:
            return {key: np.asarray(np.load(folder.path(file), mmap_mode="r")) for key, file in files.items()}
        return {key: np.load(io.BytesIO(folder.read(file))) for key, file in files.items()}
    except (OSError, ValueError, EOFError, KeyError, StoreError):
        return None


def _write(folder: Folder, root: str, state: Mapping[str, Any], arrays: Arrays) -> None:
    """Each build has its own folder and the manifest comes last, so no reader mixes two builds."""
    build, earlier = uuid.uuid4().hex, set(folder.names(root)) - {_MANIFEST}
    for key, array in arrays.items():
        _save(folder, f"{root}/{build}/{key}.npy", array)
    folder.write_json(f"{root}/{_MANIFEST}", {"state": state, "build": build, "arrays": list(arrays)})
    for name in earlier:
        folder.remove(f"{root}/{name}")


def _save(folder: Folder, name: str, array: np.ndarray) -> None:
    """On a disk without a copy in memory, which for a large index would be its peak."""
    if folder.is_local:
        (path := Path(folder.path(name))).parent.mkdir(parents=True, exist_ok=True)
        np.save(path, array, allow_pickle=False)
    else:
        np.save(content := io.BytesIO(), array, allow_pickle=False)
        folder.write(name, content.getbuffer())
