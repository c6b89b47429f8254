"""Runs the notebooks and saves them with their results: python -m docs.run_notebooks"""

import base64
import io
from pathlib import Path

import nbclient
import nbformat
from PIL import Image

NOTEBOOKS = sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))


def smaller(png):
    """A scan's noise would take megabytes."""
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA")
    picture.thumbnail((900, 900), Image.LANCZOS)
    file = io.BytesIO()
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def tidy(notebook):
    for cell in notebook.cells:
        cell.metadata.pop("execution", None)
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                output.data = {"image/png": smaller(output.data["image/png"]), "text/plain": "<picture>"}
                output.metadata = {}


if __name__ == "__main__":
    for path in NOTEBOOKS:
        notebook = nbclient.execute(nbformat.read(path, 4))
        tidy(notebook)
        nbformat.write(notebook, path)
