"""Curves and graphs, for a whole page in one call."""
