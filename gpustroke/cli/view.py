from contextlib import suppress

import click

from gpustroke.cli import options


@click.command("view")
@options.store
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one.")
@click.option("--browser/--no-browser", default=True, help="Open the address in a web browser, or only print it.")
@options.device
def command(store: str, port: int, browser: bool, device: str) -> None:
    """Look at a store, label it and train on it, in a web browser. A run may still be writing to it.

    Only this computer can reach the address, and only with the key that it holds. No internet is needed.

    Example: gpustroke view scans.store
    """
    from gpustroke.viewer.app import view

    with view(store, port, device) as viewer, suppress(KeyboardInterrupt):
        click.echo(f"The viewer is at {viewer.url}\nLabels are saved as you give them. Ctrl+C stops it.")
        # Without a screen, a text browser would take over the terminal.
        if browser and viewer.has_screen:
            with suppress(OSError):  # The printed address does as well.
                viewer.open_browser()
        viewer.wait()
