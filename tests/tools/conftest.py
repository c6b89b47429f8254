import pytest

from gpustroke.collection import tools
from gpustroke.collection.synth import write_sheets
from gpustroke.run.batch import analyze_collection
from tests.tools.sheets import reference_sheets

QUICK = {"C": 10, "gamma": 0.05, "keep": 48}


@pytest.fixture(scope="session")
def workshop(tmp_path_factory, scheduler):
    """Simulated sheets with their store and a model."""
    folder = tmp_path_factory.mktemp("tools")
    write_sheets(reference_sheets(), folder)
    analyze_collection(folder / "images", folder / "store", scheduler=scheduler, device="cpu")
    tools.train(folder / "store", folder / "labels.csv", folder / "model", "cpu")
    return folder


@pytest.fixture
def store(workshop):
    return workshop / "store"


@pytest.fixture
def labels(workshop):
    return workshop / "labels.csv"


@pytest.fixture
def model(workshop):
    return workshop / "model"


@pytest.fixture
def write_labels(tmp_path):
    def write(*lines):
        (tmp_path / "labels.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "labels.csv"

    return write
