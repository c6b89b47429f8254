"""The parts of a report. Each writes its files as it is added, and keeps what the template shows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gpustroke.io.export.plot_files import save_figure
from gpustroke.io.export.table_files import write_table
from gpustroke.io.names import export_path
from gpustroke.pictures.overlay import encoded
from gpustroke.tables.wording import plain

_PRINT_DPI, _ROWS_SHOWN = 300, 60


def jpeg(picture: np.ndarray) -> bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, 90, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return encoded(picture, ".jpg", options)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


@dataclass(frozen=True)
class Tile:
    """A JPEG with its caption, and perhaps a larger one that a click opens. That of a damaged page is None."""

    picture: bytes | None
    caption: str
    note: str = ""
    larger: bytes | None = None


@dataclass
class Section:
    """Files are named by the section and never by a user's text. The template escapes all text.

    `methods` are its sentences for the methods paragraph.
    """

    folder: Path
    name: str
    title: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)

    def add(self, kind: str, **content: Any) -> None:
        """A block of one of the kinds that the template knows."""
        self.blocks.append({"type": kind, **content})

    def text(self, *sentences: str) -> None:
        self.add("text", text=" ".join(filter(None, sentences)))

    def caution(self, text: str) -> None:
        if text:
            self.add("caution", text=text)

    def figure(self, name: str, figure: Figure, caption: str, stamp: str = "") -> None:
        """The `stamp` is drawn into the figure, so that it stays with it in a publication."""
        stem = f"figures/{self.name}-{name}"
        if stamp:
            figure.supxlabel(stamp, x=0.99, ha="right", fontsize=8, style="italic")
        figure.savefig(self._path(f"{stem}.png"), dpi=_PRINT_DPI, pil_kwargs={"compress_level": 3})
        figure.set_layout_engine("none")
        save_figure(figure, self._path(f"{stem}.pdf"), "pdf")
        self.add("figure", stem=stem, caption=f"{caption} {stamp}".strip(), inches=round(figure.get_figwidth(), 1))

    def table(
        self,
        table: pd.DataFrame,
        caption: str,
        name: str | None = None,
        most: int = _ROWS_SHOWN,
        *,
        words: str = "",
        is_folded: bool = False,
    ) -> None:
        """With a `name`, all its rows go to a CSV file and the first `most` are shown.

        The page has the plain `words` of that table for columns and kinds, and the file keeps their names.
        """
        file, shown = name and f"tables/{self.name}-{name}.csv", table.head(most) if name else table
        if file:
            write_table(table, self._path(file))
        columns = [(plain(words, str(title)), kind.kind in "fiu") for title, kind in table.dtypes.items()]
        shown = shown.assign(
            **{key: [plain(words, kind) for kind in shown[key]] for key in {"kind", "role"} & set(shown)}
        )
        rows = [list(map(_cell, row)) for row in shown.itertuples(index=False)]
        self.add("table", caption=caption, file=file, total=len(table), columns=columns, rows=rows, is_folded=is_folded)

    def gallery(self, tiles: list[Tile], caption: str, size: str = "small") -> None:
        """`size` is small, wide, page or map."""
        shown = []
        for number, tile in enumerate(tiles):
            if tile.picture is None:
                continue
            stem = f"pictures/{self.name}-{len(self.blocks)}-{number}"
            files = {f"{stem}.jpg": tile.picture} | ({f"{stem}-large.jpg": tile.larger} if tile.larger else {})
            for file, content in files.items():
                self._path(file).write_bytes(content)
            shown.append({"file": f"{stem}.jpg", "link": list(files)[-1], "caption": tile.caption, "note": tile.note})
        self.blocks += [{"type": "gallery", "tiles": shown, "caption": caption, "size": size}] * bool(shown)

    def _path(self, file: str) -> Path:
        return export_path(self.folder, file, "")


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        size = abs(float(value))
        return f"{value:,.0f}" if size >= 100 else f"{value:.2g}" if 0 < size < 0.01 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int | np.integer) else str(value)
