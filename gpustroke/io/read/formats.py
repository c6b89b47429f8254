"""Tells the kinds of file apart, by their names and by their first bytes."""

import mimetypes
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import unquote, urlsplit

MANY_PAGE_SUFFIXES = (".tif", ".tiff", ".ptif", ".ptiff", ".btf", ".tf8", ".pdf")
ONE_PAGE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".jxl", ".avif", ".png", ".bmp", ".webp", ".gif"),
    *(".jp2", ".j2k", ".j2c", ".jpc", ".jpx", ".jpf", ".jph", ".jhc", ".pbm", ".pgm", ".ppm", ".pnm"),
)
PAGE_SUFFIXES = (*MANY_PAGE_SUFFIXES, *ONE_PAGE_SUFFIXES)
RAW_SUFFIXES = (
    *(".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".sr2", ".srf", ".orf", ".rw2", ".rwl", ".raf", ".pef"),
    *(".srw", ".iiq", ".eip", ".3fr", ".fff", ".mos", ".mef", ".mrw", ".dcr", ".kdc", ".erf", ".x3f", ".raw"),
)
RAW_ADVICE = "it is a camera's raw file; develop it, and save it as TIFF"
UNREAD_SUFFIXES = (
    *RAW_SUFFIXES,
    *(".heic", ".heif", ".hif", ".psd", ".psb", ".xcf", ".djvu", ".djv", ".jpm", ".jxr", ".wdp", ".hdp", ".jls"),
    *(".jb2", ".jbig2", ".jbg", ".sid", ".ecw", ".svs", ".pcx", ".tga", ".pam", ".pfm", ".exr", ".hdr", ".qoi"),
    *(".mpo", ".dib", ".pct", ".pict", ".pcd", ".fpx", ".dcm", ".fits", ".eps", ".sgi", ".bpg", ".apng"),
)
_SIGNATURES = {
    "jpeg": (b"\xff\xd8\xff",),
    "png": (b"\x89PNG",),
    "tiff": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "jpeg2000": (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"),
    "jpegxl": (b"\0\0\0\x0cJXL ", b"\xff\x0a"),
}
_START_BYTES = 1024  # within which a PDF must begin


def format_of(file: IO[bytes]) -> str | None:
    """`pdf`, a key of `_SIGNATURES`, or None for any other file."""
    file.seek(0)
    start = file.read(_START_BYTES)
    file.seek(0)
    named = (name for name, signatures in _SIGNATURES.items() if start.startswith(signatures))
    return next(named, "pdf" if b"%PDF-" in start else None)


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def path_of(location: str) -> PurePosixPath:
    """Of a web address, without its query."""
    return PurePosixPath(unquote(urlsplit(location).path) if is_web(location) else location.replace("\\", "/"))


def suffix_of(location: str) -> str:
    return path_of(location).suffix.lower()


def says_nothing(name: str) -> bool:
    """Whether a name leaves open what its file holds, as `f12` and `f12.highres` do."""
    return not mimetypes.guess_type(name)[0] and not name.lower().endswith((".md5", ".sha1", ".sha256", ".xmp"))
