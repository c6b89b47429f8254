"""The `hands` row of each view of each image, and which hands are kept from the fitting."""

import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

import gpustroke
from gpustroke.records import Columns
from training.hands.images import Source, sources, views

WHOLE = ("page", "disguised")
FRAGMENTS = ("2 lines", "3 lines", "window")
GLOSSED_CODEX = "VLO41"  # has two scribes, and is never fitted on


@dataclass(frozen=True)
class Samples:
    """An entry for each view that has enough writing. `pages` numbers the images that they were taken of."""

    rows: np.ndarray
    families: np.ndarray
    hands: np.ndarray
    views: np.ndarray
    pages: np.ndarray

    @classmethod
    def of(cls, analyzed: list[tuple[Source, str, Columns]]) -> "Samples":
        images, names, rows = zip(*(entry for entry in analyzed if entry[2]["enough_writing"][0]), strict=True)
        families, hands, paths = np.array(
            [(image.family, image.hand, f"{image.hand}/{image.path.stem.rpartition('__')[2]}") for image in images]
        ).T
        return cls(np.array(rows), families, hands, np.array(names), np.unique(paths, return_inverse=True)[1])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: np.ndarray) -> "Samples":
        return Samples(*(column[chosen] for column in vars(self).values()))

    @property
    def amounts(self) -> np.ndarray:
        return np.array([row["writing"][0] for row in self.rows])

    def folds(self, count: int, seed: int) -> np.ndarray:
        """The hands of each family are dealt out in turn. A book that is in two families stays in one fold."""
        folds: dict[str, int] = {}
        for family in np.unique(self.families):
            hands = sorted(set(self.hands[self.families == family]) - folds.keys())
            folds |= {hand: k % count for k, hand in enumerate(np.random.default_rng(seed).permutation(hands))}
        return np.array([folds[hand] for hand in self.hands])


def read_samples(data: Path, cache: Path) -> Samples:
    """The analysis takes some minutes, and is done only if the `cache` is missing."""
    if not cache.exists():
        analyzed = [
            (source, name, gpustroke.analyze(np.asarray(image), analyses="hands", device="cpu").tables["hands"])
            for source in tqdm(list(sources(data)))
            for name, image in views(source)
        ]
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(pickle.dumps(analyzed))
    return Samples.of(pickle.loads(cache.read_bytes()))


def held_out(samples: Samples, data: Path) -> np.ndarray:
    """A third of the hands, and half the books of `hands/medieval`. A model fitted without them gives the figures."""
    books = sorted(book.name for book in (data / "hands" / "medieval").iterdir())
    is_out = np.where(np.isin(samples.hands, books), np.isin(samples.hands, books[1::2]), samples.folds(3, seed=1) == 0)
    return is_out | (samples.hands == GLOSSED_CODEX)
