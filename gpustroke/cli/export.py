import click

from gpustroke.cli import options


@click.command("export")
@options.store
@click.argument("what")
@click.option("-o", "--output", required=True, metavar="FILE|DIR", help="A file for a table, else a folder.")
@click.option(
    "--tables", metavar="NAMES", help="For svg, iiif and page-xml: tables with places, such as strokes,marks."
)
@click.option(
    "--base-url", metavar="URL", help="For iiif: where the folder will be served. Else http://localhost:8000."
)
def command(store: str, what: str, output: str, tables: str | None, base_url: str | None) -> None:
    """Write a table, or a file for each page.

    \b
    WHAT goes to a .csv, .parquet or .xlsx file:
      a table     pages, strokes, endings, marks, or any other that the dictionary lists
      dictionary  every column with its unit and meaning; also as .md
    or to a folder:
      ink         PNG, with the ink black
      overlay     PNG, with the results drawn over the page
      svg         the ink and the results as vectors, in layers
      iiif        W3C annotations and a manifest, in IIIF Presentation 3
      page-xml    PAGE XML 2019

    Example: gpustroke export scans.store endings -o endings.csv
    """
    from gpustroke.io.export.exports import PAGE_EXPORTS, export

    count = export(store, what, output, tables=tables, base_url=base_url)
    click.echo(f"Wrote {count:,} {'pages' if what in PAGE_EXPORTS else 'rows'} to {output}")
