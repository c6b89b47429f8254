"""Finds the sources among a run's inputs: files, folders, globs, lists, URLs and IIIF documents."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from gpustroke.errors import GpustrokeError, UsageError
from gpustroke.io.folder import file_system
from gpustroke.io.names import digest, natural_key
from gpustroke.io.read import iiif

TIFF_SUFFIXES = (".tif", ".tiff", ".ptif", ".btf")
_JPEG_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".jp2", ".j2k", ".jpx", ".jpf")
PAGE_SUFFIXES = (*TIFF_SUFFIXES, *_JPEG_SUFFIXES, ".png", ".bmp", ".webp", ".gif", ".pbm", ".pgm", ".ppm", ".pdf")
_LIST_SUFFIXES = (".txt", ".lst", ".list")


@dataclass(frozen=True)
class Source:
    """`name` is the path below the input, `parents` are the folders above that, and `stamp` changes with the file.

    A source with an `error` is a manifest or a listed file that could not be had. `documents` are the
    IIIF collections and the manifest that led to it.
    """

    location: str
    name: str
    parents: tuple[str, ...]
    stamp: str
    details: dict[str, Any] = field(default_factory=dict)
    error: str | None = None
    documents: tuple[str, ...] = ()


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def find_sources(inputs: Iterable[str | os.PathLike[str]], requests_a_second: float) -> Iterator[Source]:
    """In natural order within each input."""
    for given in (os.fspath(each) for each in inputs):
        if not given.strip():
            raise UsageError("An input is empty. For the present folder, write a full stop.")
        if given.lower().endswith(_LIST_SUFFIXES) and Path(given).is_file():
            yield from _listed(Path(given), requests_a_second)
        else:
            yield from _expand(given, requests_a_second)


def _listed(path: Path, rate: float) -> Iterator[Source]:
    """One input a line, relative to the list. One that is missing fails alone, as the list may be long."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise UsageError(f"The list {path} is not UTF-8 text. Save it as UTF-8.") from None
    for line in (line.strip().strip('"') for line in lines):
        if line and not line.startswith("#"):
            location = line if "://" in line else os.path.normpath(path.parent.resolve() / line.replace("\\", "/"))
            try:
                yield from _expand(location, rate, path.parent.resolve())
            except GpustrokeError as error:
                yield Source(location, PurePosixPath(location).name or location, (), "", error=str(error))


def _expand(given: str, rate: float, base: Path | None = None) -> Iterator[Source]:
    if is_web(given):
        path = PurePosixPath(unquote(urlsplit(given).path))
        if path.suffix.lower() in PAGE_SUFFIXES:
            yield Source(given, path.name, path.parts[1:-1], "")
        else:
            yield from _canvases(iiif.fetch_document(given, rate), given, rate, set())
    elif given.startswith("file://"):
        yield from _local_files(file_system(given)[1], rate, base)
    elif "://" in given:
        yield from _remote_files(given)
    else:
        yield from _local_files(given, rate, base)


def _canvases(
    document: Any, location: str, rate: float, seen: set[str], above: tuple[str, ...] = ()
) -> Iterator[Source]:
    seen.add(location)
    documents = (*above, location)
    canvases, members = iiif.parse(document, location)
    for canvas in canvases:
        details = canvas.details | {"other_urls": canvas.urls[1:]}
        yield Source(canvas.urls[0], canvas.name, (), digest(json.dumps(details.get("size"))), details, None, documents)
    for member in (url for url in members if url not in seen):
        try:
            yield from _canvases(iiif.fetch_document(member, rate), member, rate, seen, documents)
        except GpustrokeError as error:
            yield Source(member, member, (), "", error=str(error))


def _is_page(name: str) -> bool:
    return name.lower().endswith(PAGE_SUFFIXES) and not any(_is_hidden(part) for part in name.split("/"))


def _is_hidden(name: str) -> bool:
    """Which covers `._` files, and the thumbnail folders of macOS archives and Synology drives."""
    return name.startswith(".") or name in ("__MACOSX", "@eaDir")


def _fixed_part(pattern: str) -> str:
    """The folder above a glob's first wildcard."""
    return re.split(r"[*?\[]", pattern)[0].rpartition("/")[0]


def _local_files(given: str, rate: float, base: Path | None) -> Iterator[Source]:
    path = Path(given).expanduser()
    if path.is_dir():
        root = path.resolve()
        files = _walk(root, {root})
    elif path.suffix.lower() == ".json" and path.is_file():
        yield from _canvases(iiif.decode(path.read_bytes(), given), given, rate, set())
        return
    elif path.is_file():
        file = path.parent.resolve() / path.name
        root, files = base if base and file.is_relative_to(base) else file.parent, iter([file])
    else:
        pattern = path.as_posix() if path.is_absolute() else f"./{path.as_posix()}"
        root, rest = Path(_fixed_part(pattern) or "/").resolve(), pattern[len(_fixed_part(pattern)) + 1 :]
        found = [root / name for name in sorted(glob.glob(rest, root_dir=root, recursive=True), key=natural_key)]  # noqa: PTH207
        if not found:
            raise UsageError(f"There is no file or folder {given}.")
        files = (f for match in found for f in (_walk(match, set()) if match.is_dir() else [match]) if _is_page(f.name))
    for file in files:
        facts = file.stat() if file.exists() else file.lstat()
        name = "/".join(file.parts[len(root.parts) :])
        yield Source(str(file), name, root.parts[1:], f"{facts.st_size}-{facts.st_mtime_ns}")


def _walk(folder: Path, above: set[Path]) -> Iterator[Path]:
    """`above` holds the folders on the way here, so that a link back to one ends."""
    try:
        with os.scandir(folder) as entries:
            listing = sorted(((entry.name, entry.is_dir()) for entry in entries), key=lambda item: natural_key(item[0]))
    except OSError as error:
        raise UsageError(f"Cannot list the folder {folder}: {error.strerror}.") from None
    for name, is_folder in listing:
        if not is_folder and _is_page(name):
            yield folder / name
        elif is_folder and not _is_hidden(name):
            real = (folder / name).resolve()
            if real not in above and not (real / "zarr.json").exists():
                yield from _walk(folder / name, above | {real})


def _remote_files(url: str) -> Iterator[Source]:
    fs, path = file_system(url)
    try:
        if fs.isfile(path):
            root, listing = path.rpartition("/")[0], {path: fs.info(path)}
        else:
            root = path.rstrip("/") if fs.isdir(path) else _fixed_part(path)
            listing = fs.find(path, detail=True) if fs.isdir(path) else fs.glob(path, detail=True)
            listing = {file: facts for file, facts in listing.items() if _is_page(file[len(root) + 1 :])}
    except Exception as error:
        raise UsageError(f"Cannot list {url}: {error}") from error
    if not listing:
        raise UsageError(f"There are no images at {url}.")
    for file in sorted(listing, key=natural_key):
        facts = listing[file]
        version = next((facts[key] for key in ("ETag", "etag", "mtime", "created") if key in facts), "")
        name, parents = file[len(root) :].lstrip("/"), tuple(filter(None, root.split("/")))
        yield Source(fs.unstrip_protocol(file), name, parents, f"{facts['size']}-{version}")
