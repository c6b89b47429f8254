"""Options and output that several commands share."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 20

store = click.argument("store")
labels = click.option("--labels", required=True, metavar="CSV", help="A table with the columns page and label.")
table_output = click.option("-o", "--output", metavar="FILE", help="Write the table as .csv, .parquet or .xlsx.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
device = click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def answer(table: "pd.DataFrame", output: str | None, summary: str | None = None) -> None:
    """Print a summary, or else the table's first rows, and write the table if a file is named."""
    from gpustroke.io.export.table_files import write_table

    click.echo(summary or table.head(_ROWS_SHOWN).to_string(index=False, float_format="{:.3f}".format, na_rep=""))
    if output:
        click.echo(f"Wrote {counted(write_table(table, output), 'row')} to {output}")
    elif len(table) > (0 if summary else _ROWS_SHOWN):
        click.echo(f"-o FILE writes the table, of {counted(len(table), 'row')}.")
