"""Finds the sources among a run's inputs: files, folders, globs, lists, URLs and IIIF documents."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from gpustroke.errors import GpustrokeError, UsageError
from gpustroke.io.folder import file_system
from gpustroke.io.names import natural_key
from gpustroke.io.read import iiif
from gpustroke.io.read.folders import fixed_part, is_hidden, split_glob, walk, warn_of_unread
from gpustroke.io.read.formats import PAGE_SUFFIXES, UNREAD_SUFFIXES, format_of, is_web, path_of, suffix_of
from gpustroke.io.read.iiif_json import decode, id_of

_LIST_SUFFIXES = (".txt", ".lst", ".list")


@dataclass(frozen=True)
class Source:
    """`name` is the path below the input, `parents` are the folders above that, and `stamp` changes with the file.

    A source with an `error` is a manifest or a listed file that could not be had. `documents` are the
    IIIF collections and the manifest that led to it. A loose one was given alone, and has its bare file name.
    """

    location: str
    name: str
    parents: tuple[str, ...]
    stamp: str
    details: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    documents: tuple[str, ...] = ()
    is_loose: bool = False

    @property
    def book(self) -> str:
        """The address of its manifest. Empty for a file."""
        return self.documents[-1] if self.documents else ""


def find_sources(inputs: Iterable[str | os.PathLike[str]], requests_a_second: float) -> Iterator[Source]:
    """Within each input in natural order, or in that of its list or manifest."""
    for given in (os.fspath(each) for each in inputs):
        if not given.strip():
            raise UsageError("An input is empty. For the present folder, write a full stop.")
        yield from _expand(given, requests_a_second)


def _is_litter(location: str) -> bool:
    """What a system leaves beside the scans, and a shell's `*` or a list made by `find` then names."""
    name = path_of(location).name
    is_system_folder = is_hidden(name) and not name.startswith(".")
    return is_system_folder or name.startswith("._") or name.lower() in (".ds_store", "thumbs.db", "desktop.ini")


def _listed(path: Path, rate: float) -> Iterator[Source]:
    """One input a line, relative to the list. One that is missing fails alone, as the list may be long."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise UsageError(f"The list {path} is not UTF-8 text. Save it as UTF-8.") from None
    base = path.parent.resolve()
    for line in (line.strip().strip('"') for line in lines):
        if line and not line.startswith("#"):
            location = line if "://" in line else os.path.normpath(base / _path(line.replace("\\", "/")))
            try:
                yield from _expand(location, rate, base)
            except GpustrokeError as error:
                yield Source(location, PurePosixPath(location).name or location, (), "", error=str(error))


def _expand(given: str, rate: float, base: Path | None = None) -> Iterator[Source]:
    """`base` is the folder of the list that names it."""
    if is_web(given):
        yield from _at_address(given, rate)
    elif _is_litter(given):
        return
    elif given.startswith("file://"):
        yield from _local_files(file_system(given)[1], rate, base)
    elif "://" in given:
        yield from _remote_files(given)
    else:
        yield from _local_files(given, rate, base)


def _at_address(url: str, rate: float) -> Iterator[Source]:
    """Where the address does not say that it is an image, its content does."""
    document = None if suffix_of(url) in PAGE_SUFFIXES else _fetch_document(url, rate)
    if document is None:
        path = path_of(url)
        yield Source(url, path.name or "image", path.parts[1:-1], "", is_loose=True)
    else:
        yield from _canvases(document, url, rate, set())


def _fetch_document(url: str, rate: float) -> Any:
    """None for an image."""
    from gpustroke.io.read.web import download

    with download(url, rate, is_document=True) as file:
        return None if format_of(file) else decode(file.read(), url)


def _canvases(
    document: Any, location: str, rate: float, seen: set[str], above: tuple[str, ...] = ()
) -> Iterator[Source]:
    seen.add(location)
    documents = (*above, location)
    canvases, members = iiif.parse(document, location)
    for canvas in canvases:
        yield Source(canvas.urls[0], canvas.name, (), canvas.stamp, canvas.details, documents=documents)
    for number, member in enumerate(members, 1):
        address = id_of(member) or f"{location}#{number}"
        if address in seen:
            continue
        seen.add(address)
        try:
            found = _fetch_document(address, rate) if isinstance(member, str) else member
            yield from _canvases(found, address, rate, seen, documents)
        except GpustrokeError as error:
            yield Source(address, address, (), "", error=str(error))


def _path(given: str) -> Path:
    """Unlike `Path.expanduser`, this takes `~1.tif` for a file's name."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def _local_files(given: str, rate: float, base: Path | None) -> Iterator[Source]:
    path = _path(given)
    if os.path.isdir(path):  # noqa: PTH112
        root = path.resolve()
        yield from (_local_source(file, root) for file in walk(root))
    elif not os.path.isfile(path):  # noqa: PTH113
        yield from _matching_files(given, rate, base)
    elif path.suffix.lower() in _LIST_SUFFIXES and base is None:
        yield from _listed(path, rate)
    elif path.suffix.lower() == ".json":
        yield from _canvases(decode(path.read_bytes(), given), given, rate, set())
    else:
        file = path.parent.resolve() / path.name
        if base and file.is_relative_to(base):
            yield _local_source(file, base)
        else:
            yield replace(_local_source(file, file.parent), is_loose=True)


def _matching_files(given: str, rate: float, base: Path | None) -> Iterator[Source]:
    """A glob finds images, unless it ends as a manifest or a list does."""
    root, pattern = split_glob(_path(given))
    if not any(mark in part for part in pattern for mark in "*?["):
        raise UsageError(f"There is no file or folder {given}.")
    suffix = suffix_of(given)
    finds_documents = suffix in (".json", *_LIST_SUFFIXES)
    files = walk(root, pattern, (suffix,) if finds_documents else PAGE_SUFFIXES)
    if (first := next(files, None)) is None:
        raise UsageError(f"No image matches {given}.")
    for file in chain([first], files):
        yield from _local_files(str(file), rate, base) if finds_documents else [_local_source(file, root)]


def _local_source(file: Path, root: Path) -> Source:
    return Source(str(file), "/".join(file.parts[len(root.parts) :]), root.parts[1:], _stamp(file))


def _stamp(file: Path) -> str:
    """A file that cannot be looked at fails when it is read."""
    with suppress(OSError):
        facts = file.stat()
        return f"{facts.st_size}-{facts.st_mtime_ns}"
    return ""


def _remote_files(url: str) -> Iterator[Source]:
    fs, path = file_system(url)
    try:
        if is_loose := fs.isfile(path):
            root, listing = path.rpartition("/")[0], {path: fs.info(path)}
        elif fs.isdir(path):
            root, listing = path.rstrip("/"), fs.find(path, detail=True)
        else:
            root, listing = fixed_part(path), fs.glob(path, detail=True)
    except Exception as error:
        raise UsageError(f"Cannot list {url}: {error}") from error
    names = {file: file[len(root) :].lstrip("/") for file in sorted(listing, key=natural_key)}
    if not is_loose:
        names = {file: name for file, name in names.items() if not any(map(is_hidden, name.split("/")))}
        warn_of_unread(url, (name for name in names.values() if name.lower().endswith(UNREAD_SUFFIXES)))
        names = {file: name for file, name in names.items() if name.lower().endswith(PAGE_SUFFIXES)}
    if not names:
        raise UsageError(f"There are no images at {url}.")
    for file, name in names.items():
        facts = listing[file]
        version = next((facts[key] for key in ("ETag", "etag", "mtime", "created") if key in facts), "")
        parents = tuple(filter(None, root.split("/")))
        yield Source(fs.unstrip_protocol(file), name, parents, f"{facts['size']}-{version}", is_loose=is_loose)
