import click

from gpustroke.cli import options


@click.command("remove")
@options.store
@click.argument("pages", nargs=-1, required=True, metavar="PAGE|GLOB...")
def command(store: str, pages: tuple[str, ...]) -> None:
    """Take pages out of a store.

    The scans stay. The pages' edits are set aside, and return if the same images are analyzed again.

    Example: gpustroke remove scans.store ms12/cover.tif "ms13/0??r.tif"
    """
    from gpustroke.collection.removing import remove
    from gpustroke.io.names import some_names

    removed = remove(store, pages)
    click.echo(f"Removed {options.counted(len(removed), 'page')}: {some_names(removed)}")
