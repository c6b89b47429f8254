"""`--with marks`."""

from gpustroke.marks.analysis import analyze_marks
from gpustroke.pipeline.work import Analysis, PageWork
from gpustroke.records import Tables


def _run(work: PageWork) -> Tables:
    return analyze_marks(work.scan.grey, work.scan.colour, work.mask, work.settings, work.zones)


ANALYSIS = Analysis(_run, ("marks", "snake", "skeleton", "endings"), needs_colour=True)
