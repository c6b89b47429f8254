"""The training loop."""

import math
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import torch
from torch.utils.data import DataLoader

from training.zones.network import ZonesNetwork
from training.zones.optimizers import Optimizers
from training.zones.patches import Patches
from training.zones.samples import Samples

_RATE, _ENCODER_RATE, _DECAY = 3e-3, 1e-3, 0.05
_REPORT = 100  # steps


@dataclass(frozen=True)
class Course:
    """The training of one branch. It ends after `steps` or after `seconds`, and the rate falls to 0 by then."""

    samples: Samples | Patches
    losses: Callable[[ZonesNetwork, torch.Tensor, Any], torch.Tensor]
    batch: int
    steps: int
    seconds: float = math.inf


def fit(network: ZonesNetwork, course: Course, checkpoint: Path) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network.to(device, memory_format=torch.channels_last).train()
    # The encoder has less left to learn.
    optimizers = Optimizers(network, lambda name: _ENCODER_RATE if name.startswith("encoder") else _RATE, _DECAY)
    recent, start = [], time.monotonic()
    for step, batch in enumerate(_batches(course, device), 1):
        progress = max(step / course.steps, (time.monotonic() - start) / course.seconds)
        if progress > 1:
            break
        losses = course.losses(network, batch.image.permute(0, 3, 1, 2) / 255, batch)
        optimizers.descend(losses.sum(), progress)
        recent.append(losses.detach())
        if step % _REPORT == 0:
            means = torch.stack(recent).mean(0).cpu().numpy().round(3)
            print(f"{step} steps, {time.monotonic() - start:.0f} s: losses {means}", flush=True)
            recent.clear()
            torch.save(network.state_dict(), checkpoint)
    torch.save(network.state_dict(), checkpoint)


def _batches(course: Course, device: str) -> Iterator[Any]:
    """On a CPU the network takes far longer than the samples, which then need no processes of their own."""
    cv2.setNumThreads(0)
    workers = (os.cpu_count() or 1) - 1 if device == "cuda" else 0
    for batch in DataLoader(
        course.samples, course.batch, sampler=range(course.batch * course.steps), num_workers=workers
    ):
        yield type(batch)(*(part.to(device) for part in batch))
