import json
from collections.abc import Callable
from typing import Any

import click

from gpustroke.cli import options

_pages = click.option("--pages", multiple=True, metavar="FOLDER|GLOB", help="Only these pages. May be given again.")
_RECIPE = (
    click.option(
        "--grouping",
        type=click.Choice(["all", "dry", "fluid", "dry-fluid", "six-shapes", "reed-metal"]),
        default="all",
        help="Only the dry or the fluid tools, one medium against the other, the ten shapes merged into six, or "
        "reed against metal nib.",
    ),
    _pages,
    click.option(
        "--features",
        default="all",
        show_default=True,
        help="Or some of endings,texture,border,profile,size. The thesis has endings alone.",
    ),
    click.option("--landmarks", type=click.Choice(["even", "mdl"]), default="even", show_default=True),
    click.option("--classifier", type=click.Choice(["svm", "knn"]), default="svm", show_default=True),
    click.option("--keep", type=int, metavar="N", help="Keep the N features of highest F-score. Else searched."),
    click.option("--cost", "-C", "C", type=float, help="The SVM's C. Else searched."),
    click.option("--gamma", type=float, help="The SVM's gamma. Else searched."),
    click.option("--neighbours", type=int, metavar="K", help="For knn. Else searched."),
    click.option("--balanced/--unbalanced", default=True, help="Weigh all classes alike (default), or all endings."),
    click.option(
        "--abstain",
        type=float,
        metavar="SHARE",
        help="The share of endings by known tools that may be called unknown; 0 never abstains. Else searched.",
    ),
    click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
    options.device,
)


def _recipe(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_RECIPE):
        function = option(function)
    return function


@click.group("tools")
def command() -> None:
    """Tell which tool made each stroke."""


@command.command()
@options.store
@options.labels
@click.option("-o", "--output", required=True, metavar="MODEL")
@_recipe
def train(store: str, labels: str, output: str, pages: tuple[str, ...], **choices: Any) -> None:
    """Learn the tools from labelled pages.

    Example: gpustroke tools train sheets.store --labels labels.csv -o tools.model
    """
    from gpustroke.collection import tools
    from gpustroke.tools.summaries import describe_model

    click.echo(describe_model(tools.train(store, labels, output, pages=pages or None, **choices)))
    click.echo(f"Wrote {output}")


@command.command()
@options.store
@options.labels
@click.option(
    "--split",
    type=click.Choice(["group", "page", "formation", "stroke", "ending"]),
    default="group",
    show_default=True,
    help="What a fold keeps whole. A page without a group is its own. Anything finer flatters the result.",
)
@click.option("--folds", type=click.IntRange(2), help="Else one for each of up to ten groups, and five for more.")
@click.option("--leave-one-out", is_flag=True, help="A fold for each group, or for each of what --split names.")
@click.option("--shuffle", is_flag=True, help="Shuffle the labels by page: a control that should score at chance.")
@options.plot_file("--plot", metavar="FILE", help="Draw the confusion matrix as .png, .pdf or .svg.")
@options.table_file(help="Write the held-out endings, the least certain first, as .csv, .parquet or .xlsx.")
@options.as_json
@_recipe
def evaluate(plot: str | None, output: str | None, as_json: bool, pages: tuple[str, ...], **choices: Any) -> None:
    """Measure how well the labelled tools are told apart, with whole groups or pages held out.

    Example: gpustroke tools evaluate sheets.store --labels labels.csv --plot confusion.pdf
    """
    from gpustroke.collection import tools
    from gpustroke.tools.summaries import describe_evaluation

    evaluation = tools.evaluate(pages=pages or None, progress=True, **choices)
    click.echo(json.dumps(evaluation.figures) if as_json else describe_evaluation(evaluation))
    if plot:
        tools.confusion_plot(evaluation, plot)
        click.echo(f"Wrote {plot}", err=as_json)
    if output:
        options.write(evaluation.cases, output, as_json)


@command.command()
@options.store
@click.option("--model", required=True, metavar="MODEL")
@click.option(
    "--per", type=click.Choice(["ending", "stroke", "formation", "page"]), default="ending", show_default=True
)
@_pages
@click.option("--maps", metavar="DIR", help="Draw each page with its strokes in their tools' colours.")
@options.table_output
@options.device
def predict(
    store: str, model: str, per: str, pages: tuple[str, ...], maps: str | None, output: str | None, device: str
) -> None:
    """Name the tool of each ending, stroke, formation or page.

    Example: gpustroke tools predict drawings.store --model tools.model --per stroke -o tools.csv --maps maps
    """
    from gpustroke.collection import tools
    from gpustroke.tools.summaries import describe_predictions

    loaded = tools.load_model(model, device)
    table = tools.predict(store, loaded, per=per, pages=pages or None)
    options.answer(table, output, describe_predictions(table, per, loaded))
    if maps:
        click.echo(f"Wrote {tools.write_tool_maps(store, loaded, maps, pages=pages or None)} maps to {maps}")
