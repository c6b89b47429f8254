"""Train the zones network and write it into the package: `python -m training.zones DATA`."""

import argparse
import math
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from training.zones.books import TUNING
from training.zones.export import export
from training.zones.fitting import Course, fit
from training.zones.gathering import real_sources
from training.zones.losses import line_losses, zone_losses
from training.zones.network import ENCODER, ZonesNetwork
from training.zones.patches import Patches
from training.zones.samples import Samples
from training.zones.simulated import simulated_sources
from training.zones.sources import read_pack, write_pack

_SIDE = 352  # px of a view


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds layout, hands, ink and the other sets")
    parser.add_argument("--work", type=Path, default=Path("build/zones"), help="for the images and the checkpoint")
    parser.add_argument("--output", type=Path, default=Path("gpustroke/weights/zones.onnx"))
    parser.add_argument("--start", type=Path, help="a checkpoint to go on from")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=2500, help="for the zones")
    parser.add_argument("--line-steps", type=int, default=4300, help="for the turn and the script")
    parser.add_argument("--seconds", type=float, default=math.inf, help="the most that either may take")
    options = parser.parse_args()

    pack = options.work / "sources.zip"
    if not pack.exists():
        _gather(options.data, pack, options.seed)
    sources = [source for source in read_pack(pack) if source.book not in TUNING]
    torch.manual_seed(options.seed)
    network = ZonesNetwork()
    if options.start:
        network.load_state_dict(torch.load(options.start, "cpu"))
    else:
        network.take_encoder(_pretrained())
    courses = [
        Course(Patches(sources, options.seed), line_losses, 48, options.line_steps, options.seconds),
        Course(Samples(sources, _SIDE, options.seed), zone_losses, 7, options.steps, options.seconds),
    ]
    for course in courses:
        fit(network, course, options.work / "zones.pt")
    export(network, options.output)


def _pretrained() -> dict[str, torch.Tensor]:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    return load_file(hf_hub_download(ENCODER, "model.safetensors"))


def _gather(data: Path, pack: Path, seed: int) -> None:
    pack.parent.mkdir(parents=True, exist_ok=True)
    partial = pack.with_suffix(".partial")
    write_pack(chain(simulated_sources(np.random.default_rng(seed)), real_sources(data)), partial)
    partial.replace(pack)


if __name__ == "__main__":
    main()
