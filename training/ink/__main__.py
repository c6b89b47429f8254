"""Rebuilds gpustroke/weights/ink.onnx from a seed.

python -m training.ink DATA [--held-out FOLDER]

The first stage never sees the sets of `ink-more`, and gives the held-out figures. The second goes on with all sets.
The third shows the network larger windows, since it meets whole pages.
"""

import argparse
import mmap
import multiprocessing
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from gpustroke.backend.networks import WEIGHTS
from training.ink.examples import EXAMPLE, SIDE, make_example
from training.ink.learner import Learner, corners
from training.ink.network import InkNetwork, export
from training.ink.sources import Sources, read_sources

HELD_OUT = ("2012", "2013", "bickley", "monk-cuper")
_EXAMPLES = 2400  # without the held-out sets, and as many with them


@dataclass(frozen=True)
class Stage:
    """`window` is in px. A stage that `settles` keeps the statistics of batch normalisation fixed."""

    steps: int
    pace: float
    batch: int = 12
    window: int = 160
    settles: bool = False


_STAGES = Stage(9500, 1), Stage(6000, 0.7), Stage(3500, 0.3, batch=6, window=256, settles=True)


def make_examples(sources: Sources, sets: set[str], count: int, seed: list[int]) -> np.ndarray:
    """From these labelled sets. Each example has a seed of its own, so the number of cores changes nothing."""
    sources = replace(sources, labelled={name: sources.labelled[name] for name in sorted(sets)})
    examples = np.frombuffer(mmap.mmap(-1, count * EXAMPLE.itemsize), EXAMPLE)
    cores = multiprocessing.cpu_count()

    def fill(first: int) -> None:
        for number in range(first, count, cores):
            examples[number] = make_example(sources, np.random.default_rng([*seed, number]))

    workers = [multiprocessing.get_context("fork").Process(target=fill, args=[first]) for first in range(cores)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        if worker.exitcode:
            raise SystemExit("The examples could not be made.")
    return examples


def draw_batch(examples: np.ndarray, stage: Stage, rng: np.random.Generator) -> list[Tensor]:
    """The same window of some examples, in one of its eight poses."""
    chosen = rng.integers(len(examples), size=stage.batch)
    top, left = rng.integers(SIDE - stage.window + 1, size=2)
    flipped = [axis for axis in (-1, -2) if rng.random() < 0.5]
    is_transposed = rng.random() < 0.5

    def window(name: str, zoom: int) -> Tensor:
        rows, columns = (slice(zoom * start, zoom * (start + stage.window)) for start in (top, left))
        images = torch.from_numpy(examples[name][..., rows, columns][chosen]).flip(flipped)
        return images.mT if is_transposed else images

    contrast = torch.from_numpy(examples["contrast"][chosen]).reshape(-1, 1, 1, 1)
    return [window("planes", 1), contrast, corners(window("detail", 2)), corners(window("truth", 2))]


def train(network: InkNetwork, examples: np.ndarray, stage: Stage, rng: np.random.Generator) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    learner, losses = Learner(network, device), []

    def batch() -> list[Tensor]:
        return [part.to(device) for part in draw_batch(examples, stage, rng)]

    if stage.settles:
        learner.settle(batch() for _ in range(40))
    for step in range(1, stage.steps + 1):
        losses.append(learner.learn(*batch(), pace=stage.pace * min(step / 50, 1, (1 - step / stage.steps) / 0.7)))
        if step % 500 == 0:
            print(f"step {step} of {stage.steps}: loss {np.mean(losses[-500:]):.4f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with ink, ink-more, hands and initials")
    parser.add_argument("--output", type=Path, default=WEIGHTS, help="the folder for ink.onnx")
    parser.add_argument("--held-out", type=Path, help="a folder for the first stage's ink.onnx")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="a factor on the numbers of examples and steps")
    options = parser.parse_args()
    count = round(options.effort * _EXAMPLES)
    stages = [replace(stage, steps=round(options.effort * stage.steps)) for stage in _STAGES]

    cv2.setNumThreads(0)
    sources = read_sources(options.data)
    first = make_examples(sources, set(sources.labelled) - set(HELD_OUT), count, [options.seed, 1])
    second = make_examples(sources, set(HELD_OUT), count, [options.seed, 2])
    torch.manual_seed(options.seed)
    network, rng = InkNetwork(), np.random.default_rng(options.seed)
    train(network, first, stages[0], rng)
    if options.held_out:
        export(network, options.held_out)
    examples = np.concatenate([first, second])
    for stage in stages[1:]:
        train(network, examples, stage, rng)
    export(network, options.output)


if __name__ == "__main__":
    main()
