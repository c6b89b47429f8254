"""`gpustroke initials`."""

import json
from pathlib import Path
from typing import Any

import click

import gpustroke
from gpustroke.cli import options
from gpustroke.collection import initials

_MEASURES = "texture, fourier, or shapes- or regions- followed by signature, bipartite or refined."
_measure = click.option("--measure", default="texture", show_default=True, metavar="NAME", help=_MEASURES)
_workers = click.option("--workers", type=click.IntRange(1), help="CPU cores for graphs and blocks. [default: all]")
_scheduler = click.option("--scheduler", metavar="ADDRESS|FILE", help="A Dask scheduler for graphs.")


@click.group("initials")
def command() -> None:
    """Group ornamental initials by style, and trace woodblocks.

    First: gpustroke analyze scans -o STORE --with initials (and --config crops if each image is one initial).
    """


@command.command()
@options.store
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="Matches for each initial.")
@click.option("--query", metavar="IMAGE", help="An image file or a page of the store. [default: every initial]")
@click.option("--by", type=click.Choice(["style", "block"]), default="style", show_default=True)
@_measure
@_workers
@_scheduler
@options.table_output
def search(store: str, top: int, query: str | None, by: str, output: str | None, **how: Any) -> None:
    """Find initials of the same style, or impressions of the same block.

    Example: gpustroke initials search books --by block --query q.jpg --top 5
    """
    table, summary = initials.search(store, top, query, by, **how), None
    if by == "block" and query is None:
        verified = table[table["same_block"]].sort_values("distance").drop(columns=["rank", "same_block"])
        count = len(verified.drop_duplicates(["query_page", "query_initial"]))
        summary = f"{count:,} initials have another impression of their block in the store."
        summary += f"\n{verified.head(10).to_string(index=False, float_format='{:.3f}'.format)}" * bool(count)
    options.answer(table, output, "No other page of the store has an initial." if table.empty else summary)


@command.command()
@options.store
@click.option("-k", type=click.IntRange(1), help="The number of clusters. [default: by the best silhouette]")
@click.option("--sheets", metavar="DIR", help="Where the contact sheets go. [default: beside the table]")
@_measure
@_workers
@_scheduler
@options.table_output
def cluster(store: str, k: int | None, sheets: str | None, output: str | None, **how: Any) -> None:
    """Group the initials by style, with a contact sheet for each cluster.

    Example: gpustroke initials cluster books -k 4 -o styles.csv
    """
    found = initials.cluster(store, k, **how)
    sizes = ", ".join(map(str, found.table["cluster"].value_counts()))
    indices = f"Dunn index {_figure(found.dunn)}, Goodman-Kruskal index {_figure(found.goodman_kruskal)}"
    options.answer(found.table, output, f"{options.counted(found.count, 'cluster')} of {sizes} initials\n{indices}")
    if folder := sheets or (output and f"{Path(output).with_suffix('')}-sheets"):
        found.write_sheets(folder)
    click.echo(f"Wrote the contact sheets to {folder}" if folder else "--sheets DIR writes a contact sheet for each.")


@command.command()
@click.argument("first", metavar="IMAGE")
@click.argument("second", metavar="IMAGE")
@click.option("-o", "--output", required=True, metavar="PICTURE", help="A .png, .jpg, .tif, .pdf or .svg file.")
@click.option("--table", metavar="FILE", help="Write the differences as .csv, .parquet or .xlsx.")
def compare(first: str, second: str, output: str, table: str | None) -> None:
    """Align two impressions, and show the cracks and the wear in which they differ.

    Example: gpustroke initials compare 1538.jpg 1560.jpg -o wear.png
    """
    found = initials.compare(first, second, output)
    click.echo(f"{found.summary()}\nWrote {output}")
    if table:
        options.write(found.differences, table)


@command.command()
@options.store
@options.labels_file(help="A table with the columns page and label, for retrieval scores.")
@click.option("-k", type=click.IntRange(1), help="The number of clusters. [default: that of the labels, or 4]")
@click.option("--measure", "measures", multiple=True, metavar="NAME", help=f"Only these: {_MEASURES}")
@_workers
@_scheduler
@options.as_json
@options.table_output
def evaluate(measures: tuple[str, ...], as_json: bool, output: str | None, **choices: Any) -> None:
    """Compare the measures by their clusters and, with labels, by what they retrieve.

    Example: gpustroke initials evaluate books --labels known-styles.csv
    """
    import pandas as pd

    from gpustroke.collection.initials.measures import MEASURES

    report = initials.evaluate(measures=measures or MEASURES, **choices)
    table = pd.DataFrame(report["measures"]).set_index("measure").apply(pd.to_numeric).reset_index()
    if not as_json:
        click.echo(f"{report['initials']:,} initials in {report['k']} clusters")
        return options.answer(table, output)
    click.echo(json.dumps(report))
    if output:
        gpustroke.write_table(table, output)


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
