"""Runs the analysis `strokes`."""

from gpustroke.pipeline.work import PageWork
from gpustroke.records import Tables
from gpustroke.strokes.thin_widths import with_true_widths
from gpustroke.tools.body import body_features


def run(work: PageWork) -> Tables:
    tables = work.strokes
    body = body_features(work.grey, tables["strokes"], tables["endings"], work.settings.tools.body_length)
    if work.settings.ink.method != "otsu":
        tables = with_true_widths(tables, work.grey)
    return tables | {"endings": tables["endings"] | body, "zones": work.layout.zones}
