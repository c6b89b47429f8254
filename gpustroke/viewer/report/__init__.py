"""`gpustroke report`: a folder of plain HTML, figures and tables about a store."""

from gpustroke.viewer.report.building import report

__all__ = ["report"]
