"""A collection's pages: placed in the space that is learned from them, and with the profiles for their chances."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from typing import TypeAlias

import numpy as np

from gpustroke.backend.arrays import Array, namespace, to_device, to_host
from gpustroke.hands.embedding import Embedding
from gpustroke.hands.grouping import LINKS
from gpustroke.hands.model import HandModel, load_model
from gpustroke.hands.odds import Judge, judge_collection, seeded_sample
from gpustroke.hands.pooling import Codebook, learn_codebook, page_features
from gpustroke.hands.profiles import FIGURES, Profiles, Sketcher, batches
from gpustroke.hands.space import NEIGHBOURS, Space, blend, expand, learn_space
from gpustroke.hands.turns import best_turn, turned_row
from gpustroke.learning.neighbours import near_neighbours
from gpustroke.learning.retrieval import nearest
from gpustroke.records import Columns

MOST_LEARNED = 1024
_PAGES_A_BATCH, _VECTORS_A_BATCH = 128, 4096
_CANDIDATES = 256
# The numbers of some pages, their vectors in the learned space, and their profiles.
Placed: TypeAlias = tuple[np.ndarray, np.ndarray, Profiles]


@dataclass(frozen=True)
class Frame:
    """What is learned from a sample of the collection, and places any page."""

    codebook: Codebook
    space: Space
    sketcher: Sketcher
    embedding: Embedding

    def place(self, rows: Sequence[Columns]) -> tuple[np.ndarray, Profiles]:
        described, figures = self.embedding.describe(rows)
        vectors = self.space.project(_features(rows, self.codebook))
        return to_host(vectors), self.sketcher.profiles(described, figures)


@dataclass(frozen=True)
class Atlas:
    """Pages are ranked by their `vectors`, which were the `stages` before each round of re-ranking.

    `near` has a row of near pages for each page.
    """

    frame: Frame
    judge: Judge
    stages: np.ndarray
    vectors: np.ndarray
    profiles: Profiles
    near: np.ndarray

    def turn_of(self, row: Columns) -> int:
        """The quarters clockwise that stand a page from outside the collection upright."""

        def closest(rows: list[Columns]) -> np.ndarray:
            vectors, profiles = self.frame.place(rows)
            near = nearest(vectors, self.vectors, _CANDIDATES)[0]
            return profiles.likeness(self.profiles[np.unique(near)]).max(axis=1)

        return best_turn(row, self.frame.embedding, closest)

    def place(self, row: Columns) -> tuple[np.ndarray, Profiles]:
        """The vector and the profile of an upright page from outside the collection, each as one row."""
        vectors, profiles = self.frame.place([row])
        near, expanded = nearest(vectors, self.vectors, _CANDIDATES)[0], vectors
        for stage in self.stages[:, near[0]].astype(np.float32):
            expanded = expand(expanded, stage, *nearest(expanded, stage, NEIGHBOURS))
        self.judge.admit(profiles, self.profiles, near)
        return blend(vectors, expanded), profiles

    def to_arrays(self) -> dict[str, np.ndarray]:
        frame = self.frame
        learned = {name: to_host(array) for name, array in (vars(frame.codebook) | vars(frame.space)).items()}
        learned |= vars(frame.sketcher) | {"crowd": np.array([self.judge.crowd])}
        learned |= {"sketches": self.profiles.sketches, "figures": self.profiles.figures}
        return learned | {"stages": self.stages, "vectors": self.vectors, "near": self.near}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray], model: HandModel) -> "Atlas":
        codebook, space, sketcher = ([arrays[f.name] for f in fields(kind)] for kind in (Codebook, Space, Sketcher))
        profiles = Profiles.of(arrays["sketches"], arrays["weights"], arrays["figures"])
        frame = Frame(Codebook(*codebook), Space(*space), Sketcher(*sketcher), model.embedding)
        judge = Judge(model.curves, len(arrays["near"]), float(arrays["crowd"][0]))
        return cls(frame, judge, arrays["stages"], arrays["vectors"], profiles, arrays["near"])


def build_atlas(
    count: int, read: Callable[[int], Columns], device: str = "cpu", model: HandModel | None = None
) -> Atlas:
    """`read` gives the `hands` row of each of `count` pages, which all have enough writing. Each is read once."""
    model, order = model or load_model(), seeded_sample(count, count)
    sample, rest = order[:MOST_LEARNED], order[MOST_LEARNED:]
    frame, anchors, first = _learn_frame([read(number) for number in sample.tolist()], model.embedding, device)

    def others() -> Iterator[Placed]:
        for batch in batches(len(rest), _PAGES_A_BATCH):
            rows = [_upright(read(number), model.embedding, anchors) for number in rest[batch].tolist()]
            yield rest[batch], *frame.place(rows)

    atlas = link_pages(count, chain([(sample, *first)], others()), frame, model, device)
    return Atlas.from_arrays(atlas.to_arrays(), model)  # which brings all of it to the host


def link_pages(count: int, placed: Iterable[Placed], frame: Frame, model: HandModel, device: str = "cpu") -> Atlas:
    """Re-rank twice, and judge the collection. Arrays are filled in batches and used again, to keep the memory low."""
    vectors = np.empty((count, frame.space.axes.shape[1]), np.float32)
    sketches = np.empty((count, len(frame.sketcher.weights)), np.int8)
    figures = np.empty((count, len(FIGURES)), np.float32)
    for numbers, own, described in placed:
        vectors[numbers], sketches[numbers], figures[numbers] = own, described.sketches, described.figures
    pages, expanded = np.arange(count), np.empty_like(vectors)
    near, distances = near_neighbours(vectors, vectors, NEIGHBOURS, pages, device)
    for batch in batches(count, _VECTORS_A_BATCH):
        expanded[batch] = expand(vectors[batch], vectors, near[batch], distances[batch])
    near, distances = near_neighbours(expanded, expanded, LINKS, pages, device)
    stages = np.empty((2, *vectors.shape), np.float16)
    stages[0], stages[1] = vectors, expanded
    for batch in batches(count, _VECTORS_A_BATCH):
        vectors[batch] = blend(vectors[batch], expand(expanded[batch], expanded, near[batch], distances[batch]))
    del expanded
    profiles, near = Profiles.of(sketches, frame.sketcher.weights, figures), near.astype(np.int32)
    judge = judge_collection(profiles, near, model.curves)
    return Atlas(frame, judge, stages, vectors, profiles, near)


def _learn_frame(
    rows: list[Columns], embedding: Embedding, device: str
) -> tuple[Frame, np.ndarray, tuple[np.ndarray, Profiles]]:
    """Also the rows' vectors in the embedding once they are upright, and what `Frame.place` would give for them."""
    parts = [embedding.describe(rows[batch]) for batch in batches(len(rows), _PAGES_A_BATCH)]
    described, figures = map(np.concatenate, zip(*parts, strict=True))
    for number, row in enumerate(rows):
        if (upright := _upright(row, embedding, described, number)) is not row:
            rows[number] = upright
            described[[number]], figures[[number]] = embedding.describe([upright])
    codebook = learn_codebook(rows, namespace(to_device(np.zeros(1), device)))
    features = _features(rows, codebook)
    frame = Frame(codebook, learn_space(features), Sketcher.learn(described), embedding)
    profiles = frame.sketcher.profiles(described, figures, were_seen=True)
    return frame, described, (to_host(frame.space.project(features)), profiles)


def _upright(row: Columns, embedding: Embedding, anchors: np.ndarray, own: int | None = None) -> Columns:
    """`anchors` are other pages in the embedding, but for the row's `own`."""

    def closest(rows: list[Columns]) -> np.ndarray:
        likeness = embedding.describe(rows)[0] @ anchors.T
        return likeness.max(axis=1, initial=0, where=np.arange(len(anchors)) != own)

    return turned_row(row, best_turn(row, embedding, closest))


def _features(rows: Iterable[Columns], codebook: Codebook) -> Array:
    return namespace(codebook.words).stack([page_features(row, codebook) for row in rows])
