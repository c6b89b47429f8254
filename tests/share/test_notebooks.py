import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.conftest import require

ROOT = Path(__file__).parents[2]
# What the outputs of each must hold, by the truth of its data.
EXPECTED = {
    "strokes": ["half-open"],
    "tools": ["0 failed", "confidence"],
    "hands": ["codex/7.png", "unknown"],
    "marks": ["One reader", "2 clusters"],
    "initials": ["True"],
    "cluster": ["http://127.0.0.1:", "20 done", "1 failed", "index.html"],
}


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_shows_its_results(path, tmp_path, monkeypatch):
    require(find_spec("nbclient") and find_spec("ipykernel"), "needs nbclient and ipykernel")
    import nbclient
    import nbformat

    notebook = nbformat.read(path, 4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "commit notebooks without their outputs"
    for name in ("TMPDIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600, startup_timeout=300)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)
    assert [words for words in EXPECTED[path.stem] if words not in text] == []
    assert any("image/png" in output.get("data", {}) for output in outputs)
