"""Train the marks network and write it into the package: `python -m training.marks DATA`."""

import argparse
import math
import time
from collections import deque
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.marks.figures import written_notes
from training.marks.network import MarksNetwork, Shipped
from training.marks.pages import read_pages
from training.marks.samples import Samples, Spot

_BATCH = 6
_HARD = 1  # squares of a batch that come from where the network saw marks in vain
_REPORT = 250  # steps
_WARM_UP = 0.02  # of the run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds layout, marks, ink and the other sets")
    parser.add_argument("--checkpoint", type=Path, default=Path("build/marks.pt"))
    parser.add_argument("--output", type=Path, default=Path("gpustroke/weights/marks.onnx"))
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--rate", type=float, default=6e-3)
    parser.add_argument("--seconds", type=float, default=math.inf, help="end sooner, if the steps take longer")
    options = parser.parse_args()

    cv2.setNumThreads(0)
    torch.manual_seed(options.seed)
    rng = np.random.default_rng(options.seed)
    samples = Samples(list(read_pages(options.data, rng)), list(written_notes(options.data, rng)), rng)
    network = MarksNetwork()
    if options.start:
        network.load_state_dict(torch.load(options.start))
    options.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    fit(network, samples, options)
    export(network, options.output)


def fit(network: MarksNetwork, samples: Samples, options: argparse.Namespace) -> None:
    """The rate falls to 0 by the end."""
    network.to(memory_format=torch.channels_last).train()
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    hard: deque[Spot] = deque(maxlen=1000)
    total = 0.0
    start = time.monotonic()
    for step in range(1, options.steps + 1):
        progress = max(step / options.steps, (time.monotonic() - start) / options.seconds)
        if progress >= 1:
            break
        optimizer.param_groups[0]["lr"] = options.rate * min(progress / _WARM_UP, 1, (1 - progress) / 0.7)
        again = [hard[index] for index in samples.rng.integers(len(hard), size=_HARD)] if hard else []
        spots = [samples.spot() for _ in range(_BATCH - len(again))] + again
        seen, covers, is_known = (
            torch.from_numpy(np.stack(part)) for part in zip(*map(samples.at, spots), strict=True)
        )
        loss, in_vain = _loss(network(seen), covers, is_known)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        hard.append(spots[int(in_vain[:-_HARD].argmax())])
        total += loss.item()
        if step % _REPORT == 0:
            print(f"{step} steps, {time.monotonic() - start:.0f} s: {total / _REPORT:.3f}", flush=True)
            total = 0.0
            torch.save(network.state_dict(), options.checkpoint)
    torch.save(network.state_dict(), options.checkpoint)


def _loss(logits: Tensor, covers: Tensor, is_known: Tensor) -> tuple[Tensor, Tensor]:
    """Cross-entropy and Dice, and how much each square has of marks that are not there. Rims count for nothing."""
    is_mark = covers > 0.3
    truth = is_mark.float()
    counts = (is_known & (is_mark | (covers < 0.02))).float()
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, counts)
    chances = logits.sigmoid() * counts
    right = chances * truth
    dice = 1 - (2 * right.sum((0, 2, 3)) + 20) / ((chances + truth).sum((0, 2, 3)) + 20)
    return 15 * entropy + 0.5 * dice.mean(), (chances - right).detach().square().sum((1, 2, 3))


def export(network: MarksNetwork, path: Path) -> None:
    sides = {"seen": {0: "height", 1: "width"}, "chances": {1: "height", 2: "width"}}
    example = (torch.zeros(64, 64, 4, dtype=torch.uint8),)
    shipped = Shipped(network).eval()
    torch.onnx.export(
        shipped, example, path, input_names=["seen"], output_names=["chances"], dynamic_axes=sides, dynamo=False
    )


if __name__ == "__main__":
    main()
