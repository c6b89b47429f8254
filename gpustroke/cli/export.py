from typing import Any

import click

from gpustroke.cli import options


@click.command("export")
@options.store
@click.argument("what")
@click.option("-o", "--output", required=True, metavar="FILE|DIR", help="A file for a table, else a folder.")
@click.option("--pages", multiple=True, metavar="GLOB", help="Only these pages, or this folder. May be given again.")
@click.option("--tables", metavar="NAMES", help="For a folder: the tables to show, such as strokes,marks.")
@click.option(
    "--zones", metavar="DIR", help="For page-xml and alto: add to these files. Else to those given to analyze."
)
@click.option(
    "--base-url", metavar="URL", help="For iiif: where the folder will be served. Else http://localhost:8000."
)
@click.option("--legend/--no-legend", default=True, help="For overlay: a legend below the page.")
def command(store: str, what: str, output: str, **choices: Any) -> None:
    """Write a table, or a file for each page.

    \b
    WHAT goes to a .csv, .parquet or .xlsx file:
      a table     pages, strokes, endings, marks, or any other that the dictionary lists
      dictionary  every column with its unit and meaning; also as .md
    or to a folder:
      ink         PNG, with the ink black
      overlay     PNG, with the results drawn over the page
      svg         the ink and the results as vectors, in layers
      iiif        a manifest, images and annotations for a IIIF viewer
      page-xml    PAGE XML 2019: your zones, lines and text, and what was found
      alto        the same in ALTO 4

    Example: gpustroke export scans.store endings -o endings.csv
    """
    from gpustroke.io.export.exports import PAGE_EXPORTS, export

    count = export(store, what, output, **choices)
    click.echo(f"Wrote {count:,} {'pages' if what in PAGE_EXPORTS else 'rows'} to {output}")
