"""Options and output that several commands share. A wrong place for the results is refused before the work."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

import gpustroke

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 20


def _plot_name(context: click.Context, parameter: click.Parameter, path: str | None) -> str | None:
    if path is not None:
        from gpustroke.io.export.plot_files import plot_format

        plot_format(path)
    return path


def _table_name(context: click.Context, parameter: click.Parameter, output: str | None) -> str | None:
    if output is None:
        return None
    if Path(output).suffix.lower() not in (".csv", ".parquet", ".xlsx"):
        raise click.UsageError(f"{parameter.opts[0]} must name a .csv, .parquet or .xlsx file, not {output}.")
    labels = context.params.get("labels")
    if labels and Path(output).exists() and Path(labels).exists() and Path(output).samefile(labels):
        raise click.UsageError(f"{parameter.opts[0]} names the labels file, which would be overwritten.")
    return output


store = click.argument("store")
plot_file = partial(click.option, callback=_plot_name)
named_table_file = partial(click.option, metavar="FILE", callback=_table_name)
table_file = partial(named_table_file, "-o", "--output")
# Eager, so that it is known when the output is checked.
labels_file = partial(click.option, "--labels", metavar="CSV", is_eager=True)
labels = labels_file(required=True, help="A table with the columns page and label.")
table_output = table_file(help="Write the table as .csv, .parquet or .xlsx.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
device = click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def write(table: "pd.DataFrame", output: str, as_json: bool = False) -> None:
    """The note stays out of JSON that is printed."""
    click.echo(f"Wrote {counted(gpustroke.write_table(table, output), 'row')} to {output}", err=as_json)


def answer(table: "pd.DataFrame", output: str | None, summary: str | None = None) -> None:
    """Print a summary, or else the table's first rows, and write the table if a file is named."""
    shown = table.head(_ROWS_SHOWN)
    # `na_rep` does not reach these columns.
    shown = shown.fillna(dict.fromkeys(shown.select_dtypes("string"), ""))
    click.echo(summary or shown.to_string(index=False, float_format="{:.3f}".format, na_rep=""))
    if output:
        write(table, output)
    elif len(table) > (0 if summary else _ROWS_SHOWN):
        click.echo(f"-o FILE writes the table, of {counted(len(table), 'row')}.")
