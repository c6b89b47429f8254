"""`--with strokes`."""

from gpustroke.pipeline.work import Analysis

ANALYSIS = Analysis(lambda work: work.strokes, ("snake", "skeleton", "endings"))
