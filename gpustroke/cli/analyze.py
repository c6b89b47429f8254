from typing import Any

import click

from gpustroke.cli import options


@click.command("analyze")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option("-o", "--output", "store", required=True, metavar="STORE", help="The store to make or to add to.")
@click.option("--with", "analyses", default="strokes", show_default=True, help="The analyses, with commas between.")
@click.option("--config", default="default", metavar="NAME|FILE", help="default, thesis, crops, or a TOML file.")
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change one setting.")
@click.option("--dpi", type=float, help="The resolution, in place of what the files say.")
@click.option("--band", type=int, metavar="N", help="Use this band of a multispectral stack, counted from 1.")
@click.option("--zones", metavar="DIR", help="ALTO or PAGE files; each analysis keeps to its SegmOnto zones.")
@click.option("--masks", metavar="DIR", help="Your own ink masks, with black ink.")
@click.option("--boxes", metavar="CSV", help="Letter boxes, which get the palaeographic features.")
@options.device
@click.option("--workers", type=int, help="The number of CPU cores to use.  [default: all]")
@click.option("--scheduler", metavar="ADDRESS|FILE", help="Run on this Dask cluster, not on a local one.")
@click.option("--repair", is_flag=True, help="Check the stored files, and mend what is damaged.")
@click.option("--upgrade", is_flag=True, help="Redo the pages that an earlier method analyzed. Edits are kept.")
def command(inputs: tuple[str, ...], store: str, overrides: tuple[str, ...], **choices: Any) -> None:
    """Analyze pages into a store.

    An INPUT is an image or PDF, a folder, a glob, a .txt list of inputs, an fsspec URL, or a IIIF manifest
    or collection.

    Run again, it does only what is missing. It exits with 1 if some pages failed; the rest are saved.

    Example: gpustroke analyze scans -o scans.store
    """
    from gpustroke.config import parse_override
    from gpustroke.run.batch import analyze_collection

    changes = dict(map(parse_override, overrides))
    try:
        summary = analyze_collection(inputs, store, overrides=changes, progress=True, **choices)
    except KeyboardInterrupt:
        click.echo("\nStopped. The same command finishes the rest.", err=True)
        raise SystemExit(130) from None
    click.echo(summary)
    if summary.failed:
        raise SystemExit(1)
