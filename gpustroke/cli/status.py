import click

from gpustroke.cli import analyze, options
from gpustroke.cli.flags import with_flags


@click.command("status")
@options.store
@click.option("--failed", is_flag=True, help="List each failed page with its cause.")
@click.option("--suspect", is_flag=True, help="List each page whose results look wrong.")
def command(store: str, failed: bool, suspect: bool) -> None:
    """Count the pages and results in a store.

    Example: gpustroke status scans.store --failed
    """
    from gpustroke.run.status import status

    found = status(store)
    click.echo(found)
    for page, cause in ((found.failures if failed else {}) | (found.suspects if suspect else {})).items():
        click.echo(f"{page}: {with_flags(cause, analyze.command)}")
