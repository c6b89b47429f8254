"""Refuses a wrong place for the results before the work, and not after it."""

from pathlib import Path

import click


def plot_name(context: click.Context, parameter: click.Parameter, path: str | None) -> str | None:
    if path is not None:
        from gpustroke.io.export.plot_files import plot_format

        plot_format(path)
    return path


def check_table(output: str | None, labels: str | None = None) -> None:
    if output is None:
        return
    if Path(output).suffix.lower() not in (".csv", ".parquet", ".xlsx"):
        raise click.UsageError(f"-o must name a .csv, .parquet or .xlsx file, not {output}.")
    if labels and Path(output).exists() and Path(labels).exists() and Path(output).samefile(labels):
        raise click.UsageError("-o names the labels file, which would be overwritten.")
