import click


@click.command("demo")
@click.option("-o", "--output", "store", default="demo.store", show_default=True, metavar="STORE")
def command(store: str) -> None:
    """Draw sample sheets, analyze them, train, predict, and write pictures.

    The sheets, the model and the pictures go to STORE-files.

    Example: gpustroke demo
    """
    from gpustroke.selfcheck.demo import demo

    click.echo(f"The pictures, the predictions and the model are in {demo(store, progress=True)}")
