import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.conftest import require

ROOT = Path(__file__).parents[2]
# What the outputs of each must hold, by the truth of its data.
EXPECTED = {
    "strokes": ["half-open"],
    "letters": ["sapience", "86r.webp"],
    "tools": ["0 failed", "confidence"],
    "hands": ["codex/7.png", "unknown"],
    "marks": ["One reader", "2 clusters"],
    "initials": ["True"],
    "cluster": ["http://127.0.0.1:", "20 done", "1 failed", "index.html"],
}


NOTEBOOKS = pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)


def shown_text(notebook):
    """Fails if the notebook shows no picture."""
    outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    return "".join("".join(each.get("text") or each.get("data", {}).get("text/plain", "")) for each in outputs)


@NOTEBOOKS
def test_a_notebook_is_saved_with_its_results_and_without_paths(path):
    text = shown_text(json.loads(path.read_text("utf-8")))
    assert [words for words in EXPECTED[path.stem] if words not in text] == []
    assert not re.search(r"(?<![\w:/])/\w+/", text)


@NOTEBOOKS
def test_a_notebook_runs_and_shows_its_results(path, tmp_path, monkeypatch):
    require(find_spec("nbclient") and find_spec("ipykernel"), "needs nbclient and ipykernel")
    import nbclient
    import nbformat

    notebook = nbformat.read(path, 4)
    for name in ("TMPDIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600, startup_timeout=300)
    text = shown_text(notebook)
    assert [words for words in EXPECTED[path.stem] if words not in text] == []
