import click


@click.command("demo")
@click.option("-o", "--output", "store", default="demo.store", show_default=True, metavar="STORE")
def command(store: str) -> None:
    """Analyze two pages of a real manuscript, and name simulated tools in a drawing.

    The pages, the sheets, the model and the pictures go to STORE-files.

    Example: gpustroke demo
    """
    from gpustroke.selfcheck.demo import demo

    click.echo(f"The plate of letters, the pictures, the predictions and the model are in {demo(store, progress=True)}")
