"""The command line as Windows starts it."""

import io
import sys
from pathlib import Path

import pytest

from gpustroke.cli import main


@pytest.fixture
def redirected(monkeypatch):
    """Runs a command as typed, into files of a Western code page, and returns what it printed."""

    def run(*arguments):
        streams = [io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2)]
        monkeypatch.setattr(sys, "stdout", streams[0])
        monkeypatch.setattr(sys, "stderr", streams[1])
        monkeypatch.setattr(sys, "argv", ["gpustroke", *map(str, arguments)])
        with pytest.raises(SystemExit):
            main()
        return [stream.buffer.getvalue().decode() for stream in streams]

    return run


def test_redirected_output_holds_any_letter(redirected, tmp_path, run):
    (tmp_path / "Vrbnički ⰰ.png").write_text("no image")
    store = run(tmp_path / "Vrbnički ⰰ.png").store.folder.root
    assert "Vrbnički ⰰ.png" in redirected("status", store, "--failed")[0]
    assert "ključ" in redirected("status", tmp_path / "ključ")[1]


def test_windows_leaves_a_glob_and_expands_the_home_folder(redirected, tmp_path, monkeypatch):
    (tmp_path / "a.store").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("click.core.os", type("os", (), {"name": "nt", "environ": {}}))
    monkeypatch.setattr("gpustroke.cli.terminal.sys", type("sys", (), {"platform": "win32", "stdout": 0, "stderr": 0}))
    for typed, meant in (("*.store", "*.store"), ("~/x", f"{Path.home()}/x")):
        monkeypatch.setattr("gpustroke.cli.terminal.sys.argv", ["gpustroke", typed], raising=False)
        assert f"No such command '{meant}'" in redirected(typed)[1]
