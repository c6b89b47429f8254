import json

import click

from gpustroke.cli import options


@click.group("tools")
def command() -> None:
    """Tell which tool made each stroke."""


@command.command()
@options.store
@options.labels
@click.option("-o", "--output", required=True, metavar="MODEL")
@options.device
def train(store: str, labels: str, output: str, device: str) -> None:
    """Learn the tools from labelled pages."""
    from gpustroke.collection import tools

    click.echo(f"Learned {', '.join(tools.train(store, labels, output, device).classes_)}. Wrote {output}")


@command.command()
@options.store
@options.labels
@options.as_json
@options.device
def evaluate(store: str, labels: str, as_json: bool, device: str) -> None:
    """Measure how well the labelled tools are told apart, with whole pages or groups held out."""
    from gpustroke.collection import tools

    figures = tools.evaluate(store, labels, device)
    click.echo(json.dumps(figures) if as_json else f"{figures['accuracy']:.1%} of {figures['endings']} endings right")


@command.command()
@options.store
@click.option("--model", required=True, metavar="MODEL")
@options.table_output
@options.device
def predict(store: str, model: str, output: str | None, device: str) -> None:
    """Name the tool of each ending."""
    from gpustroke.collection import tools

    options.answer(tools.predict(store, model, device), output)
