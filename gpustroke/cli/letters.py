"""`gpustroke letters`."""

import atexit
import gc
from typing import Any

import click

from gpustroke.cli import options
from gpustroke.collection import letters

_plate = options.plot_file("-o", "--output", required=True, metavar="PLATE", help="A .png, .pdf or .svg file.")
_label = click.option("--label", multiple=True, metavar="LETTER", help="Only this letter. Give it again for more.")
_labels = options.labels_file(help="A table of page and label that names the hands.  [default: those of the viewer]")
_table = options.named_table_file("--table", help="Write the figures as .csv, .parquet or .xlsx.")


@click.group("letters")
def command() -> None:
    """Show a scribe's letters, compare two alphabets, and search by example.

    First: gpustroke analyze scans -o STORE --with letters --zones ALTO_FOLDER. A search needs no --zones.
    """


@command.command()
@options.store
@_plate
@_label
@click.option("--by", type=click.Choice(["folder", "hand", "page"]), default="folder", show_default=True)
@click.option("--pages", metavar="FOLDER|GLOB", help="Only these pages.")
@_labels
@_table
def show(store: str, output: str, table: str | None, **choices: Any) -> None:
    """Draw each letter with its variant forms, and typical and unusual instances.

    Example: gpustroke letters show scans.store --label d --by page -o d.pdf
    """
    plate = letters.show(store, output, **choices)
    labels = options.counted(plate.table["label"].nunique(), "letter")
    instances = options.counted(sum(entry.count for entry in plate.entries), "instance")
    click.echo(f"Wrote {labels} of {options.counted(len(plate.groups), choices['by'])}, from {instances}, to {output}")
    if table:
        options.write(plate.table, table)


@command.command()
@options.store
@click.argument("first")
@click.argument("second")
@_plate
@_label
@_labels
@_table
def compare(store: str, first: str, second: str, output: str, table: str | None, **choices: Any) -> None:
    """Set two alphabets side by side, with the letters that differ most at the top.

    FIRST and SECOND are each a page, a named hand, a folder or a glob.

    Example: gpustroke letters compare scans.store ms12 ms13 -o plate.pdf
    """
    plate = letters.compare(store, first, second, output, **choices)
    click.echo(plate.table.head(10).to_string(index=False, float_format="{:.2f}".format))
    click.echo(f"Wrote {options.counted(len(plate.table), 'letter')} to {output}")
    if table:
        options.write(plate.table, table)


@command.command()
@options.store
@click.option("--query", required=True, metavar="PAGE", help="The page that has the example.")
@click.option("--box", required=True, metavar="x0,y0,x1,y1", help="Around a letter, a ligature or a word, in px.")
@click.option("--top", type=int, default=10, show_default=True, help="The number of matches.")
@options.table_output
def search(store: str, query: str, box: str, top: int, output: str | None) -> None:
    """Find the like of a letter, a ligature or a word on all pages.

    Example: gpustroke letters search scans.store --query ms12/001r.tif --box 412,380,440,421 --top 50 -o found.csv
    """
    corners: Any = box.replace(",", " ").split()
    # Collecting garbage while the libraries load, and again at the exit, took a fifth of a search's time.
    atexit.register(gc.freeze)
    gc.disable()
    try:
        found = letters.search(store, query, corners, top)
    finally:
        gc.enable()
    advice = "Nothing like it was found. The box should fit a letter or a word."
    options.answer(found, output, None if len(found) else advice)
