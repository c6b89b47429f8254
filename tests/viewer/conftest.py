import gc
import shutil
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

from gpustroke import analyze_collection, open_store
from gpustroke.io.store.writer import new_revision, write_record
from gpustroke.synthetic.implements import IMPLEMENTS
from gpustroke.synthetic.initials import initial_page
from gpustroke.synthetic.marks import marked_sheet
from gpustroke.synthetic.marks_print import printed_page
from gpustroke.synthetic.scribes import SCRIBES
from gpustroke.synthetic.tool_sheets import tool_sheet
from gpustroke.viewer.app import create_app, view
from tests.conftest import require
from tests.viewer.browser import CHROMIUM, chromium, new_context

TOOLS = ("charcoal", "metal-nib")
SHEETS = {tool: [f"{tool}/{number}.png" for number in range(3)] for tool in TOOLS}
# Names that would be markup, or a formula.
UNSEEN, BLANK, BROKEN = "<b>x & #1?.png", "=1+1.png", "broken.png"
HANDS = {name: [f"{name}/{number}.png" for number in range(3)] for name in ("anna", "bede")}
MARKED = "marked.png"
ORIGIN = {"Origin": "http://localhost"}


def _save(folder, images):
    for name, pixels in images.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name, dpi=(600, 600), compress_level=1)
    return folder


@pytest.fixture(scope="session")
def originals(tmp_path_factory, scheduler):
    """Simulated pages and their stores: `tools` has strokes only, and `books` has hands, initials and marks."""
    folder, rng = tmp_path_factory.mktemp("viewer"), np.random.default_rng(0)

    def analyze(name, images, store, analyses):
        analyze_collection(
            _save(folder / name, images), folder / store, analyses=analyses, scheduler=scheduler, device="cpu"
        )

    def sheet(tool):
        return tool_sheet([IMPLEMENTS[tool].specimen(rng)] * 8, rng, columns=4)[0]

    (folder / "sheets").mkdir()
    (folder / "sheets" / BROKEN).write_text("not an image")
    sheets = {page: sheet(tool) for tool, pages in SHEETS.items() for page in pages}
    analyze("sheets", sheets | {UNSEEN: sheet(TOOLS[0]), BLANK: np.full((90, 70), 230, np.uint8)}, "tools", "strokes")
    written = {page: SCRIBES[name].write(seed) for name, pages in HANDS.items() for seed, page in enumerate(pages)}
    analyze("written", written, "books", "hands")
    printed = initial_page("", rng, "hatched").image
    analyze("printed", {"first.png": printed, "reprint.png": printed[7:, 4:]}, "books", "initials")
    analyze("marked", {MARKED: marked_sheet("", printed_page(rng, 16), rng, ["plain"]).image}, "books", "marks")
    return folder


@pytest.fixture
def store(originals, tmp_path):
    return open_store(shutil.copytree(originals / "tools", tmp_path / "store"))


@pytest.fixture
def books(originals, tmp_path):
    return open_store(shutil.copytree(originals / "books", tmp_path / "books"))


def add_copies(store, page, names, **changes):
    """That page under other names, as a run would have added them."""
    record = store.record(page)
    for name in names:
        shutil.copytree(*(store.folder.path(store.page_folder(each)) for each in (page, name)))
        write_record(store, replace(record, page=name, **changes))
    new_revision(store)


@contextmanager
def _uncollected():
    """Flask parses code for its routes, which Python 3.11 fails at if a collected future logs its traceback then."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


class Api:
    """Calls the application as its own pages do."""

    def __init__(self, store):
        with _uncollected():
            app = create_app(store, "cpu")
        self.client = app.test_client()
        self.client.get("/", query_string={"key": app.config["KEY"]})

    def response(self, path, **query):
        return self.client.get(f"/api/{path}", query_string=query)

    def get(self, path, **query):
        response = self.response(path, **query)
        assert response.status_code == 200, response.text
        return response.json if response.is_json else response.data

    def send(self, path, **body):
        return self.client.post(f"/api/{path}", json=body, headers=ORIGIN)

    def post(self, path, **body):
        response = self.send(path, **body)
        assert response.status_code == 200, response.text
        return response.json

    def label(self, label, targets, question="tool", group=""):
        targets = [{"page": target} if isinstance(target, str) else target for target in targets]
        return self.post("labels", question=question, label=label, group=group, targets=targets)["change"]


@pytest.fixture
def api(store):
    return Api(store)


@pytest.fixture(scope="module")
def browser():
    require(CHROMIUM and find_spec("playwright"), "the browser tests need Playwright, and Chromium on the PATH")
    with chromium() as running:
        yield running
    # Python 3.11 fails if a future logs its traceback on being collected while a later test parses code.
    gc.collect()


@pytest.fixture
def visit(browser):
    """Opens a store's viewer. The test fails on any script error, and on any request to another address."""
    context, viewers, faults = new_context(browser), [], []

    def open_viewer(store, place="", port=0):
        with _uncollected():
            viewers.append(viewer := view(store, port, device="cpu"))
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error.stack))
        tab.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        own = (viewer.address, "data:", "blob:")
        tab.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        tab.goto(viewer.url + place)
        tab.viewer = viewer
        return tab

    yield open_viewer
    context.close()
    for viewer in viewers:
        viewer.close()
    assert not faults
