import click


@click.command("synth")
@click.argument("kind")
@click.option("-o", "--output", required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--count", type=click.IntRange(1), default=4, show_default=True, help="Sheets of each class.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def command(kind: str, output: str, count: int, seed: int) -> None:
    """Draw simulated sheets with their truth.

    KIND is endings (ten shapes), hatches, rough (strokes with rough borders), tools (nine drawing tools, in
    strokes, letters and a drawing), hands (pages by several scribes),
    marks (printed pages with readers' marks) or initials.

    Example: gpustroke synth endings -o sheets
    """
    from gpustroke.collection.synth import synthesize

    click.echo(f"Wrote {synthesize(kind, output, count, seed)} simulated sheets to {output}")
