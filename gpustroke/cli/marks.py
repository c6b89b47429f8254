"""`gpustroke marks`."""

from typing import Any

import click

from gpustroke.cli import options
from gpustroke.collection import marks

_kind = click.option("--kind", default="vertical", show_default=True, help="The kind of marks to use.")
_labels = options.labels_file(help="A table with the columns page and label, and perhaps a box.")
_reader = click.option("--reader", metavar="LABEL", help="Use only the marks with this label.")
_k = click.option("-k", type=int, metavar="N", help="The number of clusters.  [default: as many as stand apart]")
_FEATURES = "Sets (shape, tool, thesis, comparable) or columns of the table marks, with commas between."
_features = click.option("--features", default="shape", show_default=True, help=_FEATURES)
_folder = click.option("-o", "--output", required=True, metavar="DIR", type=click.Path(file_okay=False))


@click.group("marks")
def command() -> None:
    """Compare and attribute readers' marks in printed books.

    First find them: gpustroke analyze scans/ -o book --with marks
    """


@command.command()
@options.store
@_folder
def show(store: str, output: str) -> None:
    """Draw each marked page with the numbers and kinds of its marks.

    Example: gpustroke marks show book -o pictures
    """
    click.echo(f"Wrote {options.counted(marks.write_overlays(store, output), 'picture')} to {output}")


@command.command()
@options.store
@click.argument("page", required=False)
@click.argument("mark", required=False, type=int)
@click.option("--kind", help="vertical, horizontal, multi-stroke, symbol or writing.")
@click.option("--reject", is_flag=True, help="It is not a mark.")
@click.option("--undo", is_flag=True, help="Take back all that was said of the mark; without one, the last change.")
@click.option("--table", metavar="FILE", help="An edited export of the table marks; the kind may be `rejected`.")
def correct(
    store: str, page: str | None, mark: int | None, kind: str | None, reject: bool, undo: bool, table: str | None
) -> None:
    """Change the kind of a mark or reject it. Corrections outlive a new analysis.

    Example: gpustroke marks correct book 012.tif 3 --kind symbol
    """
    choices = (kind is not None) + reject + undo
    if table is not None and page is None and not choices:
        click.echo(f"Corrected {options.counted(marks.correct_from_table(store, table), 'mark')}.")
    elif table is None and page is not None and mark is not None and choices == 1:
        kind = "rejected" if reject else kind
        marks.correct(store, page, mark, kind)
        click.echo(f"Mark {mark} of {page} is now {kind or 'as analyzed'}.")
    elif table is None and page is None and undo and choices == 1:
        marks.undo_correction(store)
        click.echo("The last change to marks is undone.")
    else:
        raise click.UsageError(
            "Give PAGE and MARK with one of --kind, --reject and --undo; or --table or --undo alone."
        )


@command.command()
@options.store
@options.table_output
def corrections(store: str, output: str | None) -> None:
    """List the corrections in force.

    Example: gpustroke marks corrections book -o corrections.csv
    """
    table = marks.corrections(store)
    if len(table) or output:
        options.answer(table, output)
    else:
        click.echo("No mark has been corrected.")


@command.command()
@options.store
@_k
@_features
@_kind
@_labels
@_reader
@options.table_output
def cluster(store: str, k: int | None, output: str | None, **choices: Any) -> None:
    """Group marks by the reader who made them, or answer that there is one.

    Example: gpustroke marks cluster book -o clusters.csv
    """
    found = marks.cluster(store, k, **choices)
    options.answer(found.table, output, str(found))


@command.command()
@click.argument("stores", nargs=-1, required=True, metavar="STORE...")
@_folder
@click.option("--by", type=click.Choice(["book", "section", "label"]), help="[default: label with --labels, else book]")
@_labels
@click.option(
    "--reference", metavar="NAME", help="The book, section or label that gets the boxes.  [default: the first]"
)
@click.option("--features", help=f"{_FEATURES}  [default: thesis and comparable]")
@_kind
def compare(stores: tuple[str, ...], output: str, **choices: Any) -> None:
    """Plot the features of marks by book, section or label, and tabulate their ranges.

    Example: gpustroke marks compare known-book other-book -o plots
    """
    comparison = marks.compare(stores, **choices)
    files = comparison.write(output)
    click.echo(comparison.ranges.to_string(index=False, float_format="{:.3f}".format, na_rep=""))
    click.echo(f"The reference is {comparison.reference}. Wrote {', '.join(file.name for file in files)} to {output}")


@command.command()
@options.store
@click.option("--reference", required=True, metavar="STORE", help="The marks of the known reader.")
@options.labels_file(help="Labels for the reference, if not all its marks are that reader's.")
@_reader
@_k
@_features
@_kind
@click.option("--crops", metavar="DIR", type=click.Path(file_okay=False), help="Draw each mark beside its nearest.")
@options.table_output
def attribute(store: str, reference: str, crops: str | None, output: str | None, **choices: Any) -> None:
    """Measure how well each mark fits a known reader.

    Example: gpustroke marks attribute other-book --reference known-book -o fits.csv --crops crops
    """
    found = marks.attribute(store, reference, **choices)
    options.answer(found.table, output, str(found))
    if crops:
        click.echo(f"Wrote {options.counted(found.write_crops(crops), 'picture')} to {crops}")
