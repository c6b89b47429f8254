import json
from typing import TYPE_CHECKING, Any

import click

from gpustroke.cli import options
from gpustroke.collection import hands

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_LINES_SHOWN = 20
_ONE_WORKSHOP = "By pages, scribes who share one book and one script may pass for one hand. --per line is keener."
_VERDICTS = {
    "print": "Print has no scribe's hand, so these chances are low.",
    "not in this collection": "This hand is probably not in this collection: no match has a chance of a half.",
}

_method = click.option(
    "--method",
    type=click.Choice(["strokes", "zipf", "zipf-slope", "haralick", "colour"]),
    help="What to rank by.  [default: the store's hands.method]",
)
_threshold = click.option(
    "--threshold", default=0.5, show_default=True, help="The chance from which pages count as one hand."
)
_per = click.option(
    "--per", type=click.Choice(["page", "line"]), default="page", show_default=True, help="What is given a hand."
)
_plot = options.plot_file("--plot", metavar="PICTURE", help="Draw it, as .png, .pdf or .svg.")


@click.group("hands")
def command() -> None:
    """Find the same scribe across a collection, and where the hand changes in a codex.

    First: gpustroke analyze scans -o scans.store --with hands
    """


@command.command()
@options.store
@click.option("--top", default=10, show_default=True, help="The number of matches for each page.")
@click.option("--query", metavar="PAGE|IMAGE", help="One page of the store, or an image file.  [default: all pages]")
@click.option("--box", metavar="x0,y0,x1,y1", help="Search from the writing in this box of that page, in px.")
@_method
@options.table_output
@options.device
def search(box: str | None, output: str | None, **choices: Any) -> None:
    """List the pages whose hand is nearest.

    Example: gpustroke hands search scans.store --top 5 --query fragment.jpg
    """
    choices["box"] = None if box is None else box.replace(",", " ").split()
    table = hands.search(**choices)
    options.answer(table, output, "The store has no other page with enough writing." if table.empty else None)
    if choices["query"] and len(table) and table["note"].notna().all():
        click.echo(_VERDICTS[table["note"].iloc[0]])


@command.command()
@options.store
@options.labels
@click.option("--regions", metavar="CSV", help="Name the hands of these boxes: a table of page, x0, y0, x1 and y1.")
@_per
@_threshold
@options.table_output
@options.device
def identify(output: str | None, **choices: Any) -> None:
    """Give each page, line or region one of the labelled hands, or `unknown`.

    Example: gpustroke hands identify scans.store --labels scribes.csv -o found.csv
    """
    table = hands.identify(**choices)
    asked, things = table[~table["given"] & table["nearest_label"].notna()], f"{choices['per']}s"
    things = "regions" if choices["regions"] else things
    heading = f"{table['given'].sum():,} {things} were labelled. Of the {len(asked):,} others:"
    options.answer(table, output, _summary(table, heading, _counts(asked), things))


@command.command()
@options.store
@_threshold
@options.table_output
@options.device
def cluster(output: str | None, **choices: Any) -> None:
    """Group the pages by hand, without labels.

    Example: gpustroke hands cluster scans.store -o groups.csv
    """
    table = hands.cluster(**choices)
    heading = f"Hands: {table['label'].nunique():,}. Pages: {table['label'].count():,}."
    options.answer(table, output, _summary(table, heading, _counts(table)))


@command.command()
@options.store
@click.option("--pages", metavar="FOLDER|GLOB", help="One codex of the store, such as ms12.  [default: all pages]")
@_per
@_threshold
@_plot
@options.table_output
@options.device
def segment(plot: str | None, output: str | None, **choices: Any) -> None:
    """Find the folio or the line where the hand changes. Pages are taken in the order of their names or IIIF manifest.

    Example: gpustroke hands segment codex.store -o hands.csv --plot hands.png
    """
    table = hands.segment(**choices)
    changes = table[table["change"]].itertuples()
    if choices["per"] == "line":
        lines = [f"{row.page}, line {row.line}: {row.label} ({row.confidence:.0%})" for row in changes]
    else:
        lines = [f"{row.page}: {row.label} ({row.change_chance:.0%})" for row in changes]
    counted = f"{choices['per'].capitalize()}s: {table['label'].count():,}"
    heading = f"Hands: {table['label'].nunique():,}. {counted}. Changes: {len(lines):,}."
    advice = f"\n{_ONE_WORKSHOP}" * (choices["per"] == "page" and len(table) > 1)
    options.answer(table, output, _summary(table, heading, lines) + advice)
    if plot:
        from gpustroke.pictures.hands import codex_figure

        _save(codex_figure(table), plot)


@command.command()
@options.store
@options.labels
@click.option("--by", metavar="COLUMN", help="Also score each value of this column of the labels, such as period.")
@_method
@options.as_json
@options.device
def evaluate(as_json: bool, **choices: Any) -> None:
    """Measure how well pages of one hand find each other, beside a search by colour and size alone.

    Example: gpustroke hands evaluate scans.store --labels scribes.csv --by period
    """
    figures = hands.evaluate(**choices)
    click.echo(json.dumps(figures) if as_json else _score_table(figures))


@command.command()
@options.store
@click.argument("first", metavar="PAGE|IMAGE")
@click.argument("second", metavar="PAGE|IMAGE")
@_plot
@options.table_output
@options.device
def compare(plot: str | None, output: str | None, **choices: Any) -> None:
    """Say how two pages differ in slant, pen angle, stroke width, endings and more, with crops.

    Example: gpustroke hands compare scans.store ms12/001r.tif ms12/090v.tif --plot evidence.png
    """
    evidence = hands.compare(**choices)
    options.answer(evidence.table, output, str(evidence))
    if plot:
        _save(evidence.figure(), plot)


@command.command()
@options.store
@click.argument("pages", nargs=-1, required=True, metavar="PAGE...")
@options.plot_file("-o", "--output", required=True, metavar="PICTURE")
def zipf(store: str, pages: tuple[str, ...], output: str) -> None:
    """Plot the co-occurrence matrices and Zipf curves of pages analyzed with --config thesis.

    Example: gpustroke hands zipf thesis.store ms12/001r.tif ms31/004v.tif -o zipf.png
    """
    _save(hands.texture_plot(store, pages), output)


def _counts(table: "pd.DataFrame") -> list[str]:
    return [f"{label}: {count:,}" for label, count in table["label"].value_counts().items()]


def _summary(table: "pd.DataFrame", heading: str, lines: list[str], things: str = "pages") -> str:
    more = [f"and {len(lines) - _LINES_SHOWN:,} more"] * (len(lines) > _LINES_SHOWN)
    left_out = table["note"].value_counts() if "note" in table else {}
    notes = [f"{things.capitalize()} left out, {note}: {count:,}" for note, count in left_out.items()]
    return "\n".join([heading, *(f"  {line}" for line in lines[:_LINES_SHOWN] + more), *notes])


def _score_table(figures: dict[str, Any]) -> str:
    lines = [
        f"{figures['pages']:,} pages by {figures['hands']:,} hands; scores in percent",
        f"{'':20}{'queries':>8}{'top-1':>8}{'top-5':>8}{'top-10':>8}{'mAP':>8}",
    ]
    for name, scores in [("all", figures), *figures["by"].items()]:
        lines.append(name or "(empty)")
        for method, row in ((figures["method"], scores), ("colour and size", scores["baseline"])):
            shares = "".join(f"{100 * row[key]:8.1f}" for key in ("top1", "top5", "top10", "map") if row["queries"])
            lines.append(f"  {method:18}{row['queries']:8}{shares}")
    if figures["baseline"]["top1"] > figures["top1"] - 0.1 and figures["baseline"]["top1"] > 0.5:
        lines.append(
            "Colour and size alone do about as well: these labels may follow the scanner as much as the scribe."
        )
    return "\n".join(lines)


def _save(figure: "Figure", path: str) -> None:
    from gpustroke.io.export.plot_files import write_plot

    write_plot(figure, path)
    click.echo(f"Wrote {path}")
