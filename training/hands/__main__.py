"""Fit the model of hands and write it into the package: `python -m training.hands DATA`."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from gpustroke.hands.embedding import Embedding
from gpustroke.hands.model import HandModel
from gpustroke.hands.pooling import page_features
from training.hands.curves import Trial, fit_curves
from training.hands.embedding import fit_codebook, fit_dampings, fit_embedding
from training.hands.samples import GLOSSED_CODEX, Samples, held_out, read_samples
from training.hands.stores import draw_store

_FOLDS, _STORES_A_FOLD, _STORES_A_SCRIPT = 4, 400, 90
_SCRIPTS = (("latin", "small"), ("icdar2013",), ("arabic-modern", "arabic-manuscripts"))
_MOST_PAGES = 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds hands, layout and the other sets")
    parser.add_argument("--cache", type=Path, default=Path("build/hands.pickle"), help="for the analyzed images")
    parser.add_argument("--output", type=Path, default=Path("gpustroke/weights/hands.npz"))
    parser.add_argument("--hold-out", action="store_true", help="leave out a third of the hands, for the figures")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    samples = read_samples(options.data, options.cache)
    samples = samples[~held_out(samples, options.data)] if options.hold_out else samples[samples.hands != GLOSSED_CODEX]
    codebook, random = fit_codebook(samples), np.random.default_rng(options.seed)
    features = np.stack([page_features(row, codebook) for row in samples.rows])
    embedding = fit_embedding(samples, features[:, 0], codebook)
    curves = fit_curves(list(trials(samples, features, embedding, random)), random)
    HandModel(embedding, curves).save(options.output)


def trials(samples: Samples, features: np.ndarray, whole: Embedding, random: np.random.Generator) -> Iterator[Trial]:
    """Collections of hands that are new to their embedding, and some of a whole script that is new to it."""
    folds = samples.folds(_FOLDS, seed=0)
    parts = [(folds == fold, _STORES_A_FOLD) for fold in range(_FOLDS)]
    parts += [(np.isin(samples.families, families), _STORES_A_SCRIPT) for families in _SCRIPTS]
    for is_new, count in parts:
        mean, text, script = fit_dampings(samples[~is_new], features[~is_new, 0] * whole.scales)
        new = samples[is_new]
        described = replace(whole, mean=mean, text=text, script=script).of_features(features[is_new], new.rows)
        for size in np.exp(random.triangular(0, np.log(30), np.log(_MOST_PAGES), count)).astype(int):
            yield Trial.of(draw_store(new, size, random), new, *described)


if __name__ == "__main__":
    main()
