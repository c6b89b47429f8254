import numpy as np
import pytest

import gpustroke
from gpustroke.collection.synth import write_sheets
from gpustroke.synthetic.initials import initial_sheets


@pytest.fixture(scope="session")
def sheets(tmp_path_factory):
    """Four styles of three blocks, each printed twice."""
    folder = tmp_path_factory.mktemp("initials") / "sheets"
    write_sheets(initial_sheets(np.random.default_rng(0), 3), folder)
    return folder


@pytest.fixture(scope="session")
def store(sheets, scheduler):
    path = sheets.parent / "store"
    gpustroke.analyze_collection(
        sheets / "images", path, analyses="initials", config="crops", scheduler=scheduler, device="cpu"
    )
    return path
