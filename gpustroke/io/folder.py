"""A folder on disk or behind an fsspec URL, in which a file appears whole or not at all."""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from gpustroke.errors import StoreError, UsageError

_PARTIAL_SUFFIX = ".partial"
_READS_AT_ONCE = 500
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LEFT_BY_WINDOWS = ("Thumbs.db", "desktop.ini")


def file_system(location: str | PathLike[str]) -> tuple[Any, str]:
    """The file system of a path or URL, and the path within it. A path is never taken for a URL chain."""
    if "://" not in fspath(location):
        return LocalFileSystem(), Path(location).expanduser().absolute().as_posix()
    try:
        return fsspec.url_to_fs(fspath(location), use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise UsageError(f"Cannot open {location}: {error}") from None


class Folder:
    def __init__(self, location: str | PathLike[str]) -> None:
        self.fs, self.root = file_system(location)
        self.is_local = isinstance(self.fs, LocalFileSystem)
        self.url: str = self.root if self.is_local else fspath(location).rstrip("/")

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def names(self, folder: str = "") -> Iterator[str]:
        """Without unfinished files, and what file managers leave behind, such as `.DS_Store` and `._` files."""
        for name in self._listed(folder):
            if not (name.startswith(".") or name.endswith(_PARTIAL_SUFFIX) or name in _LEFT_BY_WINDOWS):
                yield name

    def _listed(self, folder: str) -> Iterator[str]:
        try:
            if self.is_local:
                yield from (entry.name for entry in os.scandir(self.path(folder)))
            else:
                paths = (path.rstrip("/") for path in self.fs.ls(self.path(folder), detail=False))
                yield from (path.rpartition("/")[2] for path in paths if path != self.path(folder).rstrip("/"))
        except FileNotFoundError:
            return

    def read(self, name: str) -> bytes:
        return Path(self.path(name)).read_bytes() if self.is_local else self.fs.cat_file(self.path(name))

    def read_many(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Those that exist. An object store is asked for many at once."""
        names = iter(names)
        while batch := list(islice(names, _READS_AT_ONCE)):
            if self.is_local:
                for name in batch:
                    with suppress(FileNotFoundError, NotADirectoryError):
                        yield name, self.read(name)
                continue
            contents = self.fs.cat([self.path(name) for name in batch], on_error="return")
            for name in batch:
                if isinstance(content := contents.get(self.path(name)), bytes):
                    yield name, content
                elif content is not None and not isinstance(content, FileNotFoundError):
                    raise content

    def read_json(self, name: str) -> Any:
        """None if the file is missing."""
        try:
            return json.loads(self.read(name))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except ValueError as error:
            raise StoreError(f"{self.url}/{name} is damaged: {error}") from None

    def write(self, name: str, content: Any) -> None:
        if not self.is_local:
            self.fs.makedirs(self.path(name).rpartition("/")[0], exist_ok=True)
            self.fs.pipe_file(self.path(name), bytes(content))
            return
        with self._partial(name, content) as partial:
            partial.replace(self.path(name))

    def create(self, name: str, content: bytes) -> bool:
        """Write a file unless it exists, and say whether it was written."""
        try:
            if not self.is_local:
                with self.fs.open(self.path(name), "xb") as file:
                    file.write(content)
                return True
            with self._partial(name, content) as partial:
                os.link(partial, self.path(name))
        except FileExistsError:
            return False
        except (OSError, NotImplementedError, ValueError):
            # exFAT has no links, which each system reports in its own way, and some object stores no exclusive writes.
            if self.fs.exists(self.path(name)):
                return False
            self.write(name, content)
        return True

    @contextmanager
    def _partial(self, name: str, content: Any) -> Iterator[Path]:
        partial = Path(self.path(name)).with_name(f"{uuid.uuid4().hex}{_PARTIAL_SUFFIX}")
        partial.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            yield partial
        finally:
            partial.unlink(missing_ok=True)

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, json.dumps(value, indent=1).encode())

    def rename(self, name: str, new_name: str) -> None:
        """On a disk only, where it is one step."""
        Path(self.path(new_name)).parent.mkdir(parents=True, exist_ok=True)
        Path(self.path(name)).rename(self.path(new_name))

    def remove(self, name: str) -> None:
        """A file, or a folder with all in it. What is not there is no error."""
        if self.is_local and Path(self.path(name)).is_dir():
            # On exFAT, macOS deletes a `._` file along with its owner, and so in the middle of the listing.
            shutil.rmtree(self.path(name), ignore_errors=True)
        with suppress(FileNotFoundError):
            self.fs.rm(self.path(name), recursive=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write to, which takes the place of `path` only once it is whole."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder; name a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise OSError(error.errno, f"{os.strerror(error.errno)}, so {path} was left as it was") from error
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes | str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
