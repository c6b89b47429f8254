"""A model file is a NumPy .npz archive: arrays, and one JSON text. It never holds a pickle."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.table_files import replacing

FORMAT_VERSION = 1


def write_model(path: str | PathLike[str], facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    text = json.dumps({"format": "gpustroke model", "format_version": FORMAT_VERSION, **facts})
    with replacing(Path(path)) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, facts=np.array(text), **arrays)


def read_model(path: str | PathLike[str]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with Path(path).open("rb") as file:
            arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        facts = json.loads(str(arrays.pop("facts")))
    except OSError as error:
        raise UsageError(f"Cannot read the model {path}: {error.strerror}") from None
    except (ValueError, KeyError, BadZipFile):
        raise UsageError(f"{path} is not a model that `gpustroke tools train` wrote, or it is damaged.") from None
    if facts["format_version"] > FORMAT_VERSION:
        raise UsageError(f"{path} was written by a newer gpustroke. Upgrade to use it.")
    return facts, arrays
