"""Writes simulated sheets and their truth into a folder."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from gpustroke.errors import UsageError
from gpustroke.io.export.table_files import write_table
from gpustroke.io.names import Location, export_path
from gpustroke.io.read.images import SIMULATED_KEY
from gpustroke.synthetic.canvas import DPI, Sheet
from gpustroke.synthetic.initials import initial_sheets
from gpustroke.synthetic.marks import mark_sheets
from gpustroke.synthetic.scribes import scribe_sheets
from gpustroke.synthetic.sheets import ending_sheets, hatch_sheets, rough_sheets
from gpustroke.synthetic.tool_sheets import tool_sheets

KINDS: dict[str, Callable[[np.random.Generator, int], Iterator[Sheet]]] = {
    "endings": ending_sheets,
    "hatches": hatch_sheets,
    "rough": rough_sheets,
    "tools": tool_sheets,
    "hands": scribe_sheets,
    "marks": mark_sheets,
    "initials": initial_sheets,
}
_MARKER = "SIMULATED.txt"


def synthesize(kind: str, output: Location, count: int = 4, seed: int = 0) -> int:
    """Write simulated sheets to `images/`, their ink to `masks/`, and their truth as CSV files.

    Parameters
    ----------
    kind : {"endings", "hatches", "rough", "tools", "hands", "marks", "initials"}
    output : path
        A new folder, or one of simulated sheets.
    count : int
        The sheets of each class.
    seed : int

    Returns
    -------
    int
        The number of sheets.
    """
    if kind not in KINDS:
        raise UsageError(f"The kinds of sheet are {', '.join(KINDS)}, not {kind!r}.")
    return write_sheets(KINDS[kind](np.random.default_rng(seed), count), Path(output))


def write_sheets(sheets: Iterable[Sheet], folder: Path) -> int:
    """Write sheets of your own choosing as `synthesize` does.

    Parameters
    ----------
    sheets : iterable of Sheet
    folder : Path

    Returns
    -------
    int
        The number of sheets.
    """
    if folder.exists() and not (folder / _MARKER).exists() and (folder.is_file() or any(folder.iterdir())):
        raise UsageError(f"{folder} holds other files, which might be overwritten. Choose a new folder.")
    export_path(folder, _MARKER, "").write_text("These sheets and their truth are simulated by gpustroke.\n")
    truth: dict[str, list[dict[str, object]]] = defaultdict(list)
    note, count = PngInfo(), 0
    note.add_text(SIMULATED_KEY, "true")
    for sheet in sheets:
        for place, pixels in (("images", sheet.image), ("masks", ~sheet.mask)):
            path = folder / place / sheet.name
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(path, dpi=(DPI, DPI), pnginfo=note, compress_level=1)
        for table, rows in sheet.truth.items():
            truth[table] += [{"page": sheet.name, **row} for row in rows]
        count += 1
    for table, rows in truth.items():
        if rows:
            write_table(pd.DataFrame(rows).round(3), folder / f"{table}.csv")
    return count
