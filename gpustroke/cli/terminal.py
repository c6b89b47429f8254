"""Makes the arguments and the output the same on every system."""

import io
import sys
from pathlib import Path


def typed_arguments() -> list[str]:
    """On Windows Click would expand each glob, quoted or not. Only `~` needs that, as no shell there does it."""
    arguments = sys.argv[1:]
    if sys.platform != "win32":
        return arguments
    return [f"{Path.home()}{each[1:]}" if each.startswith(("~/", "~\\")) else each for each in arguments]


def write_unicode() -> None:
    """Windows gives a file or a pipe its old code page, which lacks most letters. They get UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
