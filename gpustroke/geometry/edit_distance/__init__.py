"""Graph edit distance: for two NetworkX graphs with any costs, and for many graphs with numeric attributes."""

from gpustroke.geometry.edit_distance.graph_sets import METHODS, GraphSet, distance_block
from gpustroke.geometry.edit_distance.networkx_graphs import graph_edit_distance

__all__ = ["METHODS", "GraphSet", "distance_block", "graph_edit_distance"]
