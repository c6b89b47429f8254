"""Fit the model of lines and write it into the package: `python -m training.lines DATA`."""

import argparse
from pathlib import Path

import numpy as np

from gpustroke.hands.within.model import LineModel
from training.lines.examples import gather
from training.lines.fitting import fit_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the folder hands")
    parser.add_argument("--output", type=Path, default=Path("gpustroke/weights/lines.npz"))
    options = parser.parse_args()
    save(fit_model(gather(options.data / "hands")), options.output)


def save(model: LineModel, path: Path) -> None:
    np.savez_compressed(path, **{name: array.astype(np.float16) for name, array in vars(model).items()})


if __name__ == "__main__":
    main()
