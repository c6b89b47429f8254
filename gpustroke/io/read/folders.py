"""The image files in a local folder, or that a glob matches."""

import glob
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from gpustroke.errors import UsageError
from gpustroke.io.names import natural_key
from gpustroke.io.read.formats import PAGE_SUFFIXES, UNREAD_SUFFIXES, format_of, says_nothing

log = logging.getLogger("gpustroke")
# Recycle bins, snapshots and thumbnails: of Windows, macOS, Linux, and the drives of Synology, QNAP and NetApp.
_SYSTEM_FOLDER = re.compile(
    r"\$recycle\.bin|recycler|recycled|system volume information|found\.\d{3}|lost\+found|__macosx|network trash folder"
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


def walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """In natural order. `above` holds the folders on the way here, so that a link back to one ends."""
    try:
        with os.scandir(folder) as entries:
            listing = {entry.name: _is_folder(entry) for entry in entries if not is_hidden(entry.name)}
    except OSError as error:
        if not above:
            raise UsageError(f"Cannot list the folder {folder}: {error.strerror}.") from None
        log.warning("The folder %s is passed over: %s.", folder, error.strerror)
        return
    real = folder.resolve()
    if real in above or (above and "zarr.json" in listing):
        return
    names = sorted(listing, key=natural_key)
    warn_of_unread(folder, (name for name in names if not listing[name] and _is_unread_image(folder, name)))
    for name in names:
        if listing[name]:
            yield from walk(folder / name, above | {real})
        elif name.lower().endswith(PAGE_SUFFIXES):
            yield folder / name


def expand_glob(pattern: Path) -> tuple[Path, Iterator[Path]] | None:
    """The folder above the first wildcard, and the images that match or lie in a matching folder.

    A folder that exists is meant as it is written, though its name holds a `[`.
    """
    root = next(folder for folder in pattern.absolute().parents if os.path.isdir(folder))  # noqa: PTH112
    rest, root = str(pattern.absolute().relative_to(root)), root.resolve()
    # Brackets that match nothing are part of a name, as in `f[1]*.tif`.
    for spelling in (rest, rest.replace("[", "[[]")):
        names = glob.glob(spelling, root_dir=root, recursive=True)  # noqa: PTH207
        if names := [name for name in names if not any(map(is_hidden, Path(name).parts))]:
            return root, _matched(root, sorted(names, key=natural_key))
    return None


def _matched(root: Path, names: list[str]) -> Iterator[Path]:
    """`**` matches a folder and also all in it."""
    folders = {root / name for name in names if os.path.isdir(root / name)}  # noqa: PTH112
    names = [name for name in names if folders.isdisjoint((root / name).parents)]
    warn_of_unread(root, (name for name in names if root / name not in folders and _is_unread_image(root, name)))
    for name in names:
        if root / name in folders:
            yield from walk(root / name, frozenset([root]))
        elif name.lower().endswith(PAGE_SUFFIXES):
            yield root / name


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
