"""Rebuilds gpustroke/weights/ink.onnx from a seed.

python -m training.ink DATA [--held-out FOLDER]

The first stage never sees the sets of `ink-more`, and gives the held-out figures. The second goes on with all sets.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from gpustroke.backend.networks import WEIGHTS
from training.ink.examples import EXAMPLE, KINDS, SIDE, make_example
from training.ink.learner import Learner
from training.ink.network import InkNetwork, export
from training.ink.sources import Sources, read_sources

HELD_OUT = ("2012", "2013", "bickley", "monk-cuper")
_FIRST_STEPS, _SECOND_STEPS, _SECOND_PACE = 30_000, 10_000, 0.4
_WARM_UP, _SLOWING = 100, 0.65  # steps; the share of a stage in which the pace falls to 0
# An example takes about as long to make as a step to learn, so each is used many times before it is replaced.
_POOL, _STEPS_AN_EXAMPLE = 3000, 4


def draw_batch(examples: np.ndarray, rng: np.random.Generator, count: int = 8, window: int = 160) -> list[Tensor]:
    """The same window of some examples, in one of its eight poses."""
    chosen = rng.integers(len(examples), size=count)
    top, left = rng.integers(SIDE - window + 1, size=2)
    flipped = [axis for axis in (-1, -2) if rng.random() < 0.5]
    is_transposed = rng.random() < 0.5

    def posed(name: str) -> Tensor:
        images = torch.from_numpy(examples[name][..., top : top + window, left : left + window][chosen]).flip(flipped)
        return images.mT if is_transposed else images

    return [posed("planes"), torch.from_numpy(examples["traits"][chosen]), posed("truth"), posed("weights")]


def train(learner: Learner, sources: Sources, steps: int, pace: float, rng: np.random.Generator) -> None:
    def example() -> tuple:
        return make_example(sources, rng.choice(list(KINDS), p=list(KINDS.values())), rng)

    pool = np.fromiter(iter(example, None), EXAMPLE, count=min(_POOL, steps))
    losses = []
    for step in range(1, steps + 1):
        if step % _STEPS_AN_EXAMPLE == 0:
            pool[step // _STEPS_AN_EXAMPLE % len(pool)] = example()
        share = min(step / _WARM_UP, 1, (1 - step / steps) / _SLOWING)
        losses.append(learner.learn(*draw_batch(pool, rng), pace=pace * share))
        if step % 1000 == 0:
            print(f"step {step} of {steps}: loss {np.mean(losses[-1000:]):.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with ink, ink-more, hands and initials")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="the folder for ink.onnx")
    parser.add_argument("--held-out", type=Path, help="a folder for the first stage's ink.onnx")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="a factor on the numbers of steps")
    options = parser.parse_args()

    cv2.setNumThreads(0)
    torch.set_flush_denormal(True)
    torch.manual_seed(options.seed)
    rng = np.random.default_rng(options.seed)
    learner = Learner(InkNetwork())
    sources = read_sources(options.data)
    seen = {name: pages for name, pages in sources.labelled.items() if name not in HELD_OUT}
    train(learner, replace(sources, labelled=seen), round(options.effort * _FIRST_STEPS), 1, rng)
    if options.held_out:
        export(learner.network, options.held_out)
    train(learner, sources, round(options.effort * _SECOND_STEPS), _SECOND_PACE, rng)
    export(learner.network, options.output)


if __name__ == "__main__":
    main()
