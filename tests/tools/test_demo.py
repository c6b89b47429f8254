import numpy as np
import pandas as pd
from click.testing import CliRunner
from PIL import Image

import gpustroke
from gpustroke.cli import main
from gpustroke.collection import tools
from gpustroke.io.read.labels import read_labels


def demo(store):
    return CliRunner().invoke(main, ["demo", "-o", str(store)], catch_exceptions=False)


def test_the_demo_names_the_tools_of_a_drawing_and_says_that_they_are_simulated(tmp_path):
    result, folder = demo(tmp_path / "demo"), tmp_path / "demo-files"
    assert result.exit_code == 0 and "simulated" in result.output and str(folder) in result.output
    found = pd.read_csv(folder / "predictions.csv")
    truth, _ = read_labels(folder / "sheets/drawing.csv", ["drawing.png"]).at("drawing.png", found["x"], found["y"])
    assert (found["label"] == truth).mean() > 0.75 and found["simulated_training"].all()
    model = tools.load_model(folder / "tools.model")
    assert len(model.classes) == 9 and "drawing.png" not in {row["page"] for row in model.facts["pages"]}
    for picture in ("confusion.png", "maps/drawing.png.png", "pictures/drawing.png.png"):
        assert np.asarray(Image.open(folder / picture)).std() > 10


def test_the_demo_adds_nothing_to_a_store_of_scans(tmp_path):
    Image.new("L", (60, 60), 230).save(tmp_path / "scan.png")
    store = gpustroke.analyze_collection(tmp_path / "scan.png", tmp_path / "store", workers=1).store
    result = demo(tmp_path / "store")
    assert result.exit_code == 2 and "scan.png" in result.output
    assert store.pages() == ["scan.png"] and not (tmp_path / "store-files").exists()
