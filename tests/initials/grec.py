"""The GREC graphs of ../shared/data/graphs and their edit costs."""

import csv
import math
from collections import Counter
from xml.etree import ElementTree

import networkx as nx


def _attributes(element):
    return {
        item.get("name"): int(item[0].text) if item[0].tag == "Integer" else item[0].text
        for item in element.iter("attr")
    }


def read_graph(path):
    root, graph = ElementTree.parse(path), nx.Graph()
    graph.add_nodes_from((node.get("id"), _attributes(node)) for node in root.iter("node"))
    graph.add_edges_from((edge.get("from"), edge.get("to"), _attributes(edge)) for edge in root.iter("edge"))
    return graph


def proven_pairs(folder):
    graphs = {path.name: read_graph(path) for path in folder.glob("*.gxl")}
    rows = csv.DictReader((folder / "pairs.csv").read_text().splitlines())
    return [(graphs[row["first"]], graphs[row["second"]], float(row["distance"])) for row in rows]


def _edge_substitution(a, b):
    own, other = (Counter(edge[f"type{n}"] for n in range(edge["frequency"])) for edge in (a, b))
    return 7.5 * (a["frequency"] + b["frequency"] - 2 * (own & other).total())


COSTS = {
    "node_subst_cost": lambda a, b: (
        0.5 * math.hypot(a["x"] - b["x"], a["y"] - b["y"]) if a["type"] == b["type"] else 90
    ),
    "node_del_cost": lambda a: 45,
    "node_ins_cost": lambda a: 45,
    "edge_subst_cost": _edge_substitution,
    "edge_del_cost": lambda a: 7.5 * a["frequency"],
    "edge_ins_cost": lambda a: 7.5 * a["frequency"],
}
