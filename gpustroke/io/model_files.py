"""A model file is a NumPy .npz archive: arrays, and one JSON text. It never holds a pickle."""

import json
import zlib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.io.folder import replacing

FORMAT_VERSION = 1


def check_replaceable(path: str | PathLike[str]) -> None:
    """A model may take the place of an older one, but not of the labels or of any other file."""
    if Path(path).is_dir():
        raise UsageError(f"{path} is a folder; name a file.")
    if Path(path).exists() and Path(path).stat().st_size:
        try:
            read_model(path)
        except UsageError:
            raise UsageError(f"{path} exists and is not a model. Choose another name, or remove it.") from None


def write_model(path: str | PathLike[str], facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    text = json.dumps({"format": "gpustroke model", "format_version": FORMAT_VERSION, **facts})
    with replacing(Path(path)) as partial, partial.open("wb") as file:
        np.savez_compressed(file, facts=np.array(text), **arrays)  # type: ignore[arg-type]


def read_model(path: str | PathLike[str]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with Path(path).open("rb") as file:
            arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
        facts = json.loads(str(arrays.pop("facts")))
        is_newer = facts["format_version"] > FORMAT_VERSION
    except OSError as error:
        raise UsageError(f"Cannot read the model {path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error):
        raise UsageError(f"{path} is not a model that `gpustroke tools train` wrote, or it is damaged.") from None
    if is_newer:
        raise UsageError(f"{path} was written by a newer gpustroke. Upgrade to use it.")
    return facts, arrays
