from typing import Any

import click

from gpustroke.cli import options


@click.command("report")
@options.store
@click.option("-o", "--output", required=True, metavar="DIR", help="A new folder, or that of an earlier report.")
@click.option("--title", help="Else the store's name.")
@click.option("--pages", multiple=True, metavar="GLOB", help="Picture these pages. May be given again.")
@click.option(
    "--pictures", type=click.IntRange(0), default=12, show_default=True, help="Else picture so many, spread evenly."
)
@click.option("--model", metavar="MODEL", help="Name the tools with this model, and draw their maps.")
@click.option("--tool-labels", metavar="CSV", help="Evaluate these labels. Else those saved in the viewer, if any.")
@click.option(
    "--hand-labels", metavar="CSV", help="Name the hands by these. Else by those saved in the viewer, if any."
)
@options.device
def command(store: str, output: str, **choices: Any) -> None:
    """Write a report to send to a colleague.

    It is a folder of plain HTML, with figures for print, tables, and the settings and versions for a methods section.

    Example: gpustroke report scans.store -o report
    """
    from gpustroke.viewer.report import report

    click.echo(f"Wrote {report(store, output, **choices)}")
