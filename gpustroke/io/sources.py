"""Finds the image files among the inputs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from gpustroke.errors import ImageError, UsageError
from gpustroke.io import images
from gpustroke.io.names import natural_key
from gpustroke.records import Scan

IMAGE_SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".jp2",
    ".j2k",
    ".jpx",
    ".bmp",
    ".webp",
    ".pgm",
    ".ppm",
}


@dataclass(frozen=True)
class Source:
    """`name` is the path below the input, `parents` are the folders above that, and `stamp` changes with the file."""

    location: str
    name: str
    parents: tuple[str, ...]
    stamp: str

    def frames(self) -> list[int]:
        """Its pages. A file that cannot be opened counts as one, and fails when it is read."""
        if not self.name.lower().endswith((".tif", ".tiff")):
            return [0]
        try:
            with Path(self.location).open("rb") as file:
                return images.page_frames(file)
        except (OSError, ImageError):
            return [0]


def find_sources(inputs: Iterable[str | PathLike[str]]) -> Iterator[Source]:
    for given in inputs:
        path = Path(given).expanduser().resolve()
        if path.is_dir():
            yield from (_source(file, path) for file in _image_files(path))
        elif path.exists():
            yield _source(path, path.parent)
        else:
            raise UsageError(f"There is no file or folder {given}.")


def _image_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=lambda entry: natural_key(entry.name)):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _image_files(path)
        elif path.suffix.lower() in IMAGE_SUFFIXES:
            yield path


def _source(path: Path, root: Path) -> Source:
    facts = path.stat() if path.exists() else path.lstat()
    return Source(str(path), path.relative_to(root).as_posix(), root.parts[1:], f"{facts.st_size}-{facts.st_mtime_ns}")


def read_source(location: str, frame: int = 0, keep_colour: bool = False) -> Scan:
    try:
        with Path(location).open("rb") as file:
            return images.read_scan(file, frame, keep_colour)
    except OSError as error:
        raise ImageError(f"cannot open the file: {error.strerror or error}") from error
