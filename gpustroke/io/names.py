"""Page names: their order, and the folders and files that stand for them."""

import hashlib
import re
from os import PathLike
from pathlib import Path, PurePosixPath

Location = str | PathLike[str]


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
    parts = [part.replace("\\", "_") for part in PurePosixPath(page + suffix).parts if part.strip("/")]
    path = folder.joinpath(*("__" if part == ".." else part for part in parts))
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def printable(text: str) -> str:
    """A file name that is not valid Unicode cannot go into a table as it is."""
    return text.encode(errors="replace").decode()
