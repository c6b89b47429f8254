"""What the package knows of hands before it sees a collection: `weights/hands.npz`, which `training/hands` writes."""

import zlib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gpustroke.backend.networks import WEIGHTS
from gpustroke.hands.embedding import Damping, Embedding
from gpustroke.hands.pooling import Codebook

# What each curve gives the log odds of. `odds` and `grouping` name their inputs.
QUESTIONS = ("evidence", "link", "match", "named", "belongs", "change")


@dataclass(frozen=True)
class Curve:
    """A logistic regression with one hidden layer. An input outside `lows` to `highs` counts as that bound."""

    lows: np.ndarray
    highs: np.ndarray
    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    bias: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return np.tanh(inputs.clip(self.lows, self.highs) @ self.hidden + self.hidden_bias) @ self.output + self.bias


@dataclass(frozen=True)
class HandModel:
    embedding: Embedding
    curves: dict[str, Curve]

    @property
    def checksum(self) -> int:
        """Changes with each fitting, and so renews the indexes that an earlier one made."""
        return zlib.crc32(self.curves["evidence"].hidden.tobytes())

    def save(self, path: Path) -> None:
        parts = vars(self.embedding) | self.curves
        arrays: dict[str, Any] = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
        for name in parts.keys() - arrays.keys():
            arrays |= {f"{name}.{field.name}": getattr(parts[name], field.name) for field in fields(parts[name])}
        np.savez(path, **dict(sorted(arrays.items())))


@cache
def load_model(path: Path = WEIGHTS / "hands.npz") -> HandModel:
    with np.load(path) as arrays:

        def part(name: str, kind: type) -> Any:
            return kind(*(arrays[f"{name}.{field.name}"] for field in fields(kind)))

        kinds = {"codebook": Codebook, "text": Damping, "script": Damping}
        names = (field.name for field in fields(Embedding))
        embedding = Embedding(*(part(name, kinds[name]) if name in kinds else arrays[name] for name in names))
        return HandModel(embedding, {name: part(name, Curve) for name in QUESTIONS})
