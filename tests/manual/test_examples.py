"""Runs every example of the manual: each page from top to bottom, in a folder of its own.

A page gets the files of `inputs.MAKERS` that it names. A `csv` block is saved under the last `*.csv` that the
paragraph before it names.
"""

import re
import shutil
import sys
import webbrowser
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from gpustroke.run import cluster
from gpustroke.viewer.app.server import Viewer
from tests.conftest import require
from tests.manual.blocks import read_blocks, run_in_shell
from tests.manual.inputs import Inputs

ROOT = Path(__file__).parents[2]
BLOCKS = {
    path.relative_to(ROOT).as_posix(): read_blocks(path.read_text("utf-8"))
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
RUN, ONLY_SHOWN = ("sh", "python"), ("text", "csv", "json", "toml", "xml", "powershell", "{toctree}", "{eval-rst}")
# By page and by some words of the block, why it is not run here.
NOT_RUN = {
    ("README.md", "pip install"): "It installs the package, as .ci/run does. The demo has a test of its own.",
    ("docs/development.md", "pip install"): "It installs the package and runs these tests, as .ci/run does.",
    ("docs/development.md", "sphinx-build"): ".ci/run runs it.",
    ("docs/collections.md", "#SBATCH"): "tests/collection/test_processes.py runs it.",
    ("docs/models/hands.md", "training.hands"): "It analyzes and fits for eight minutes.",
    ("docs/models/ink.md", "training.ink"): "It trains for an hour, with PyTorch.",
    ("docs/models/lines.md", "training.lines"): "It fits for two minutes, on the sample data.",
    ("docs/models/marks.md", "training.marks"): "It trains for 20 minutes, with PyTorch.",
    ("docs/models/zones.md", "training.zones"): "It trains for 40 minutes, with PyTorch.",
}


def examples(page):
    excused = [words for where, words in NOT_RUN if where == page]
    return [
        block for block in BLOCKS[page] if block.language in RUN and not any(each in block.code for each in excused)
    ]


def save_shown_tables(page, folder):
    for block in BLOCKS[page]:
        if block.language == "csv" and (names := re.findall(r"`([\w-]+\.csv)`", block.lead_in)):
            (folder / names[-1]).write_text(block.code, "utf-8")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, scheduler):
    return Inputs(tmp_path_factory.mktemp("manual"), scheduler)


@pytest.fixture
def desk(tmp_path, monkeypatch, scheduler):
    """An empty working folder, where runs take the session's cluster and a viewer stops once it has answered."""

    def ask_once(viewer):
        with build_opener(ProxyHandler({}), HTTPCookieProcessor()).open(viewer.url, timeout=60) as answer:
            assert b"gpustroke" in answer.read()

    connect = cluster.connect
    monkeypatch.setattr(cluster, "connect", lambda workers, *_, **__: connect(workers, scheduler))
    monkeypatch.setattr(Viewer, "wait", ask_once)
    monkeypatch.setattr(webbrowser, "open", lambda url: True)
    (folder := tmp_path / "desk").mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("page", [page for page in BLOCKS if examples(page)])
def test_the_examples_of_a_page_run(page, inputs, desk):
    require(sys.platform != "win32" and shutil.which("bash"), "needs bash")
    save_shown_tables(page, desk)
    inputs.provide("\n".join(block.code for block in examples(page)), desk)
    variables = {}
    for block in examples(page):
        if block.language == "sh":
            run_in_shell(block.code)
        else:
            # So that a traceback names the line of the page.
            exec(compile("\n" * block.line + block.code, str(ROOT / page), "exec"), variables)


def test_each_block_names_a_known_language():
    places = [(page, block) for page, blocks in BLOCKS.items() for block in blocks]
    assert [f"{page}:{block.line}" for page, block in places if block.language not in (*RUN, *ONLY_SHOWN)] == []


def test_each_excuse_has_its_block():
    assert [(page, words) for page, words in NOT_RUN if not any(words in block.code for block in BLOCKS[page])] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gpustroke status missing.store", "gpustroke status missing.store"),
        ("pip list", "pip: "),
        ("gpustroke analyze *.txt '*.txt' --no-such-option", "gpustroke analyze a b.txt *.txt --no-such-option"),
    ],
)
def test_a_wrong_line_fails_its_block(line, message, desk):
    require(sys.platform != "win32" and shutil.which("bash"), "needs bash")
    (desk / "a b.txt").touch()
    with pytest.raises(AssertionError, match=re.escape(message)):
        run_in_shell(f"{line}\ngpustroke --version")
