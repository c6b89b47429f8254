"""Edit distances among a store's graphs, in blocks on Dask.

Each block is saved as it arrives, under a hash of its graphs and costs. A run that was stopped goes on from there,
and no block can be stale.
"""

import hashlib
import io
import logging
from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import TypeAlias

import numpy as np
from tqdm import tqdm

from gpustroke.collection.initials.index import Initials
from gpustroke.geometry.edit_distance import GraphSet, distance_block
from gpustroke.initials.graphs import comparable_edges
from gpustroke.io.folder import Folder
from gpustroke.records import Curves

log = logging.getLogger("gpustroke")
BLOCK = 128
_VERSION = 1
# What it costs to delete or insert a node and an edge, and the range of the degrees.
_COSTS = {"shapes": (0.3, 0.3, 5.0), "regions": (0.15, 0.02, 20.0)}
# Fewer pairs of nodes are done before a cluster has started.
_WORTH_A_CLUSTER = 500_000_000
_Task: TypeAlias = tuple[GraphSet, GraphSet | None, str]


def graph_set(graphs: Mapping[str, Curves], kind: str, rows: np.ndarray) -> GraphSet:
    """Some of the graphs in the columns of the table `initials`."""
    nodes, edges = (graphs[f"{kind}_{part}"].take(rows) for part in ("nodes", "edges"))
    edges = edges.with_points(comparable_edges(edges.points)) if kind == "shapes" else edges
    return GraphSet(nodes, edges, *_COSTS[kind])


def graph_distances(
    initials: Initials,
    measure: str,
    rows: np.ndarray,
    columns: np.ndarray | None,
    workers: int | None,
    scheduler: str | None,
) -> np.ndarray:
    """From each of `rows` to each of `columns`, or else to each other."""
    (kind, method), others = measure.split("-"), rows if columns is None else columns
    down, across = (
        {first: graph_set(initials.graphs, kind, side[first : first + BLOCK]) for first in range(0, len(side), BLOCK)}
        for side in (rows, others)
    )
    tasks = {
        (top, left): (down[top], None if columns is None and top == left else across[left], method)
        for top, left in product(down, across)
        if columns is not None or top <= left
    }
    matrix = np.empty((len(rows), len(others)), np.float32)
    saved = _SavedBlocks(initials.store.folder, f"index/initial-distances/{measure}")
    for (top, left), block in _blocks(tasks, saved, workers, scheduler):
        matrix[top : top + BLOCK, left : left + BLOCK] = block
        if columns is None:
            matrix[left : left + BLOCK, top : top + BLOCK] = block.T
    return matrix


class _SavedBlocks:
    def __init__(self, folder: Folder, root: str) -> None:
        self.folder, self.root, self.is_writable = folder, root, True

    def _name(self, task: _Task) -> str:
        digest = hashlib.sha256(repr((_VERSION, _COSTS)).encode())
        for graphs in filter(None, task[:2]):
            for curves in (graphs.nodes, graphs.edges):
                digest.update(curves.offsets.tobytes() + curves.points.tobytes())
        return f"{self.root}/{digest.hexdigest()[:32]}.npy"

    def read(self, task: _Task) -> np.ndarray | None:
        """None for a block that is missing or damaged."""
        try:
            return np.load(io.BytesIO(self.folder.read(self._name(task))))
        except (OSError, ValueError, EOFError):
            return None

    def write(self, task: _Task, block: np.ndarray) -> None:
        np.save(content := io.BytesIO(), block)
        try:
            if self.is_writable:
                self.folder.write(self._name(task), content.getbuffer())
        except OSError as error:
            self.is_writable = False
            log.warning("The distances cannot be kept in the store, so a new run starts from the beginning: %s", error)


def _blocks(
    tasks: dict[tuple[int, int], _Task], saved: _SavedBlocks, workers: int | None, scheduler: str | None
) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    missing = {}
    for place, task in tasks.items():
        if (block := saved.read(task)) is None:
            missing[place] = task
        else:
            yield place, block
    computed = _computed(missing, workers, scheduler) if missing else ()
    for place, block in tqdm(computed, total=len(missing), unit="block", delay=3, disable=None, leave=False):
        saved.write(tasks[place], block)
        yield place, block


def _computed(
    tasks: dict[tuple[int, int], _Task], workers: int | None, scheduler: str | None
) -> Iterator[tuple[tuple[int, int], np.ndarray]]:
    pairs = sum(len(rows.nodes.points) * len((columns or rows).nodes.points) for rows, columns, _ in tasks.values())
    if not scheduler and (pairs < _WORTH_A_CLUSTER or workers == 1):
        yield from ((place, distance_block(*task)) for place, task in tasks.items())
        return
    from distributed import as_completed

    from gpustroke.run.cluster import connect, count_workers

    with connect(count_workers(workers), scheduler) as client:
        # A few tasks for each worker at a time, so that the scheduler never holds all the graphs many times over.
        waiting = (client.submit(_placed_block, place, task, pure=False) for place, task in tasks.items())
        running = as_completed(list(islice(waiting, 4 * max(1, sum(client.nthreads().values())))), loop=client.loop)
        for future in running:
            running.update(list(islice(waiting, 1)))
            yield future.result()


def _placed_block(place: tuple[int, int], task: _Task) -> tuple[tuple[int, int], np.ndarray]:
    return place, distance_block(*task)
