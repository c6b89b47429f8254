import click

from gpustroke.cli import options


@click.command("merge")
@click.argument("stores", nargs=-1, required=True, metavar="STORE...")
@click.option("-o", "--output", required=True, metavar="STORE", help="The store to make or to add to.")
def command(stores: tuple[str, ...], output: str) -> None:
    """Put stores together, with their edits.

    A page that several of them have becomes one. Stores with other settings or of another method are refused.

    Example: gpustroke merge paris.store rome.store -o all.store
    """
    from gpustroke.collection.merging import merge

    click.echo(f"{output} has {options.counted(len(merge(stores, output).pages()), 'page')}.")
