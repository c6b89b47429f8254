"""Page names: their order, and the folders and files that stand for them."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

Location = str | PathLike[str]
# What Windows refuses in a file's name, and the names that it takes for devices, with any extension.
_ILLEGAL = re.compile(r'[<>:"\\|?*\x00-\x1f]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)
_LONGEST_PART = 220  # bytes, which leaves room for the suffixes within a file system's 255


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Orders 2r before 10r."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


def page_folder(name: str) -> str:
    """Give the place of a page in a store.

    Parameters
    ----------
    name : str
        The page's name.

    Returns
    -------
    str
        Its folder, relative to the store's.
    """
    return f"pages/{digest(name)}"


def export_path(folder: Path, page: str, suffix: str) -> Path:
    """`folder/<page><suffix>`, with its parents made. No name leads out of the folder."""
    path = folder / (portable_name(page) + suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def portable_name(page: str) -> str:
    """The page's name as a relative path that Linux, macOS and Windows all take once it has a suffix."""
    *folders, file = [part for part in page.split("/") if part] or [""]
    return "/".join([*(_portable_part(part, is_folder=True) for part in folders), _portable_part(file)])


def _portable_part(part: str, is_folder: bool = False) -> str:
    """One that has to change gets a hash, since `a:1` and `a?1` must not become one file."""
    legal = _ILLEGAL.sub("_", printable(part)).encode()[:_LONGEST_PART].decode(errors="ignore")
    if _DEVICE.match(legal):
        legal = f"_{legal}"
    # Windows drops a closing full stop or space.
    is_kept = legal == part and part and not (is_folder and part.endswith((".", " ")))
    return part if is_kept else _with_hash(legal, part)


def _with_hash(text: str, original: str) -> str:
    return f"{text}~{digest(original)[:6]}"


def distinct_names(pages: Iterable[str]) -> dict[str, str]:
    """For each page a name to export it by. Windows and macOS ignore letter case, and macOS how accents are coded."""
    first: dict[str, str] = {}
    names = {}
    for page in sorted(pages):
        folded = unicodedata.normalize("NFD", portable_name(page).upper().casefold())
        names[page] = page if first.setdefault(folded, page) == page else _with_hash(page, page)
    return names


def some_names(names: Sequence[str], most: int = 20) -> str:
    """For a message."""
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def printable(text: str) -> str:
    """A file name that is not valid Unicode cannot go into a table as it is."""
    return text.encode(errors="replace").decode()
