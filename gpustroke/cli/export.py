import click

from gpustroke.cli import options


@click.command("export")
@options.store
@click.argument("what")
@click.option("-o", "--output", required=True, metavar="FILE|DIR", help="A file for a table, else a folder.")
def command(store: str, what: str, output: str) -> None:
    """Write a table, or a file for each page.

    WHAT is a table (pages, formations, strokes, knots, endings), which goes to a .csv, .parquet or
    .xlsx file; or it is ink or overlay, which go to a folder.

    Example: gpustroke export scans.store endings -o endings.csv
    """
    from gpustroke.io.exports import PAGE_EXPORTS, export

    click.echo(f"Wrote {export(store, what, output):,} {'files' if what in PAGE_EXPORTS else 'rows'} to {output}")
