"""The image files in a local folder, or that a glob matches."""

import fnmatch
import logging
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gpustroke.io.names import natural_key
from gpustroke.io.read.formats import PAGE_SUFFIXES, UNREAD_SUFFIXES, format_of, says_nothing

log = logging.getLogger("gpustroke")
Pattern = tuple[str, ...]  # the parts of a glob
# Recycle bins, snapshots and thumbnails: of Windows, macOS, Linux, and the drives of Synology, QNAP and NetApp.
_SYSTEM_FOLDER = re.compile(
    r"\$recycle\.bin|(?-i:RECYCLE[DR])|system volume information|found\.\d{3}|lost\+found|__macosx|network trash folder"
    r"|[#@]recycle|[#@~]snapshots?|@recently-snapshot|@eadir|@tmp|@sharesnap|@gmt-[\d.-]+",
    re.IGNORECASE,
)


def is_hidden(name: str) -> bool:
    """Which covers `._` files, `.DS_Store`, `.Trash` and `.snapshot`."""
    return name.startswith(".") or bool(_SYSTEM_FOLDER.fullmatch(name))


def fixed_part(pattern: str) -> str:
    """The folder above a glob's first wildcard."""
    return re.split(r"[*?\[]", pattern)[0].rpartition("/")[0]


def warn_of_unread(place: object, names: Iterable[str]) -> None:
    if listed := ", ".join(names):
        log.warning("Not read in %s: %s. Save such images as TIFF, PNG or JPEG, with that extension.", place, listed)


def walk(folder: Path, pattern: Sequence[str] = (), suffixes: tuple[str, ...] = PAGE_SUFFIXES) -> Iterator[Path]:
    """The files below a folder, in natural order. With the parts of a glob, those that match or lie in a match."""
    return _walk(folder, _with_next(tuple(pattern)), suffixes, frozenset())


def split_glob(pattern: Path) -> tuple[Path, tuple[str, ...]]:
    """The folder above the first wildcard, and the rest. One that exists is meant, though its name holds a `[`."""
    root = next(filter(os.path.isdir, pattern.absolute().parents))
    return root.resolve(), pattern.absolute().relative_to(root).parts


def _walk(folder: Path, patterns: set[Pattern], suffixes: tuple[str, ...], above: frozenset[Path]) -> Iterator[Path]:
    """`above` holds the folders on the way here, so that a link back to one ends."""
    try:
        with os.scandir(folder) as entries:
            is_folder = {entry.name: _is_folder(entry) for entry in entries if not is_hidden(entry.name)}
    except OSError as error:
        log.warning("The folder %s is passed over: %s.", folder, error.strerror)
        return
    real = folder.resolve()
    if real in above or (above and "zarr.json" in is_folder):
        return
    rests = _matches(is_folder, patterns)
    names = sorted((name for name in rests if is_folder[name] or () in rests[name]), key=natural_key)
    warn_of_unread(folder, (name for name in names if not is_folder[name] and _is_unread_image(folder, name)))
    for name in names:
        if is_folder[name]:
            yield from _walk(folder / name, rests[name], suffixes, above | {real})
        elif name.lower().endswith(suffixes):
            yield folder / name


def _matches(names: Collection[str], patterns: set[Pattern]) -> dict[str, set[Pattern]]:
    """For each name that matches, what is left of the patterns. An empty one takes everything."""
    if () in patterns:
        return {name: {()} for name in names}
    rests: dict[str, set[Pattern]] = defaultdict(set)
    for pattern in patterns:
        part, rest = pattern[0], pattern if pattern[0] == "**" else pattern[1:]
        # Brackets are first taken for part of a name, as in `f[1]*.tif`.
        for name in fnmatch.filter(names, part.replace("[", "[[]")) or fnmatch.filter(names, part):
            rests[name] |= _with_next(rest)
    return rests


def _with_next(pattern: Pattern) -> set[Pattern]:
    """`**` may stand for no folder at all."""
    return {pattern} | (_with_next(pattern[1:]) if pattern[:1] == ("**",) else set())


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """A link that cannot be followed is taken for one, so that listing it gives the warning."""
    try:
        return entry.is_dir()
    except OSError:
        return True


def _is_unread_image(folder: Path, name: str) -> bool:
    if name.lower().endswith(PAGE_SUFFIXES):
        return False
    if name.lower().endswith(UNREAD_SUFFIXES):
        return True
    with suppress(OSError):
        if says_nothing(name) and (folder / name).is_file():
            with (folder / name).open("rb") as file:
                return format_of(file) is not None
    return False
