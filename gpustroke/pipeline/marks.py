"""Runs the analysis `marks`."""

from gpustroke.marks.analysis import analyze_marks
from gpustroke.pipeline.work import PageWork
from gpustroke.records import Tables


def run(work: PageWork) -> Tables:
    return analyze_marks(work.scan, work.formations, work.layout, work.maps, work.settings, work.zones)
