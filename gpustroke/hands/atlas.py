"""A collection's pages, placed in the space that is learned from them."""

from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass, fields
from itertools import islice

import numpy as np

from gpustroke.backend.arrays import Array, namespace, to_device, to_host
from gpustroke.hands.odds import Judge
from gpustroke.hands.pooling import Codebook, learn_codebook, page_features
from gpustroke.hands.space import ROUNDS, Space, blend, expand, learn_space
from gpustroke.records import Columns

MOST_LEARNED = 1024
_PAGES_A_BATCH = 256


@dataclass(frozen=True)
class Atlas:
    """`stages` are the pages' vectors before each round of re-ranking, and `profiles` are described in `odds`."""

    codebook: Codebook
    space: Space
    judge: Judge
    stages: np.ndarray
    profiles: np.ndarray

    @property
    def vectors(self) -> np.ndarray:
        return self.profiles[:, : self.judge.axes]

    def place(self, row: Columns) -> np.ndarray:
        """The profile of a page from outside the collection."""
        vectors, sketches = self.space.project(page_features(row, self.codebook)[None])
        expanded = vectors
        for stage in self.stages:
            expanded = expand(expanded, stage)
        return np.append(blend(vectors, expanded), sketches)

    def to_arrays(self) -> dict[str, np.ndarray]:
        learned = {name: to_host(array) for name, array in (vars(self.codebook) | vars(self.space)).items()}
        return learned | {"judge": np.array(astuple(self.judge)), "stages": self.stages, "profiles": self.profiles}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Atlas":
        codebook, space = ([arrays[field.name] for field in fields(kind)] for kind in (Codebook, Space))
        axes, *figures = arrays["judge"].tolist()
        return cls(Codebook(*codebook), Space(*space), Judge(int(axes), *figures), arrays["stages"], arrays["profiles"])


def build_atlas(count: int, read: Callable[[int], Columns], device: str = "cpu") -> Atlas:
    """`read` gives the `hands` row of each of `count` pages, which all have enough writing. Each is read once."""
    order = np.random.default_rng(0).permutation(count)
    sample = [read(number) for number in order[:MOST_LEARNED].tolist()]
    codebook = learn_codebook(sample, namespace(to_device(order[:1], device)))
    features = _features(sample, codebook)
    space = learn_space(features)
    batches, rest = [space.project(features)], map(read, order[MOST_LEARNED:].tolist())
    del sample, features
    while rows := list(islice(rest, _PAGES_A_BATCH)):
        batches.append(space.project(_features(rows, codebook)))
    vectors, sketches = (
        np.concatenate([to_host(part) for part in parts])[np.argsort(order)] for parts in zip(*batches, strict=True)
    )
    stages = []
    for _ in range(ROUNDS):
        stages.append(vectors)
        placed = to_device(vectors, device)
        vectors = to_host(expand(placed, placed, np.arange(count)))
    vectors = blend(stages[0], vectors)
    judge = Judge.of(vectors[order[:MOST_LEARNED]], sketches[order[:MOST_LEARNED]])
    atlas = Atlas(codebook, space, judge, np.stack(stages), np.column_stack([vectors, sketches]))
    return Atlas.from_arrays(atlas.to_arrays())  # which brings all of it to the host


def _features(rows: Iterable[Columns], codebook: Codebook) -> Array:
    return namespace(codebook.words).stack([page_features(row, codebook) for row in rows])
