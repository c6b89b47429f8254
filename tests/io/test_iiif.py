import io
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from PIL import Image

from gpustroke.errors import UsageError
from gpustroke.io.read import iiif, web
from gpustroke.io.read.reading import read_named, source_frames
from gpustroke.io.read.sources import find_sources
from tests.drawing import bars, strokes_by_page

QUICK = {"run.requests_a_second": 200}


class Server(ThreadingHTTPServer):
    """Each path has a list of (status, headers, body) answers, of which the last is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.answers, self.requests = f"http://127.0.0.1:{self.server_port}", {}, []

    def otherwise(self, path):
        return 404, {}, b""

    def serve(self, path, content):
        body = io.BytesIO()
        Image.fromarray(content).save(body, "JPEG", quality=95) if isinstance(content, np.ndarray) else None
        self.answers[path] = [(200, {}, body.getvalue() or json.dumps(content).encode())]
        return self.url + path


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, time.time()))
        answers = self.server.answers.get(self.path) or [self.server.otherwise(self.path)]
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        self.send_response(status)
        for header in (headers | {"Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with Server() as running:
        threading.Thread(target=running.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield running
        running.shutdown()


def fetch(url, rate):
    with web.download(url, rate) as file:
        return file.read()


def canvas_2(server, number, label, size):
    service = {"@id": f"{server.url}/{number}", "@context": "http://iiif.io/api/image/2/context.json"}
    image = {"resource": {"@id": f"{server.url}/{number}/small.jpg", "service": service}}
    return {"@id": f"canvas-{number}", "label": label, "width": size[0], "height": size[1], "images": [image]}


def manifest_3(server):
    body = {"type": "Image", "id": "x", "service": [{"id": f"{server.url}/4", "type": "ImageService3"}]}
    canvas = {
        "id": "c",
        "label": {"none": ["1r"]},
        "items": [{"items": [{"body": {"type": "Choice", "items": [body]}}]}],
    }
    metadata = [{"label": {"de": ["Signatur"]}, "value": {"none": ["Hs. 78"]}}]
    return {"type": "Manifest", "label": {"de": ["Cod. 7/8"]}, "rights": "CC0", "metadata": metadata, "items": [canvas]}


def test_a_collection_of_both_versions(server, run, tmp_path):
    canvases = [
        canvas_2(server, 1, "1r", (170, 75)),
        canvas_2(server, 2, "-", (340, 200)),
        canvas_2(server, 3, "-", (9, 9)),
    ]
    second = {"@type": "sc:Manifest", "label": "Ms 1", "license": "CC-BY", "sequences": [{"canvases": canvases}]}
    server.serve("/1/full/full/0/default.jpg", bars(1))
    server.serve("/2/small.jpg", bars(2))
    server.serve("/4/full/max/0/default.jpg", bars(4))
    members = [
        server.serve("/two", second),
        server.serve("/three", manifest_3(server)),
        f"{server.url}/all",
        f"{server.url}/gone",
    ]
    url = server.serve("/all", {"type": "Collection", "items": [{"id": member} for member in members]})

    summary = run(url, overrides=QUICK)
    assert summary.counts == {"done": 3, "failed": 2}
    assert strokes_by_page(summary.store) == {"Cod. 7-8/1r": 4, "Ms 1/1r": 1, "Ms 1/-#2": 2}
    assert summary.store.record("Cod. 7-8/1r").details["shelfmark"] == "Hs. 78"
    pages = summary.store.table("pages").set_index("page")
    assert pages.loc["Ms 1/1r", ["folio", "canvas", "rights"]].tolist() == ["1r", "canvas-1", "CC-BY"]
    assert pages.note.dropna().to_dict() == {"Ms 1/-#2": "the server shrank the image from 340 x 200 to 170 x 100 px"}
    assert "404" in pages.error["Ms 1/-#3"] and "404" in pages.error[f"{server.url}/gone"]

    server.requests.clear()
    assert run(url, tmp_path / "other", overrides=QUICK).counts["done"] == 3
    assert not any(path in server.answers for path, _ in server.requests)


def test_embedded_collections_and_manifests_are_not_fetched(server):
    book = {"@id": f"{server.url}/book", "@type": "sc:Manifest", "label": "A"}
    book["sequences"] = [{"canvases": [canvas_2(server, 1, "1r", (9, 9))]}]
    outline = {"type": "Manifest", "id": server.serve("/three", manifest_3(server)), "items": [{"id": "c"}]}
    inner = {
        "type": "Collection",
        "id": f"{server.url}/nowhere",
        "items": [book, {"type": "Collection", "items": [outline]}],
    }
    sources = list(find_sources([server.serve("/all", {"type": "Collection", "items": [inner]})], 200))
    assert [(each.name, each.book) for each in sources] == [("A/1r", book["@id"]), ("Cod. 7-8/1r", outline["id"])]
    assert [path for path, _ in server.requests] == ["/all", "/three"]


def test_canvases_keep_their_order_and_a_repeated_id_loses_none(server):
    canvases = [canvas_2(server, number, label, (9, 9)) | {"@id": "c"} for number, label in enumerate(["z", "10", "2"])]
    sequences = [{"canvases": canvases}, {"canvases": canvases[::-1]}]
    found, _ = iiif.parse({"@type": "sc:Manifest", "label": "A", "sequences": sequences}, "a")
    assert [(each.name, each.details["position"]) for each in found] == [("A/z", 1), ("A/10", 2), ("A/2", 3)]


@pytest.mark.parametrize(
    "path", ["/book.tif?download=1", "/book.pdf?download=1&a=.jpg", "/book.tif/content", "/get?id=7"]
)
def test_every_page_of_a_download_is_read(server, path):
    first, *others = (Image.fromarray(bars(count)) for count in (1, 2, 3))
    first.save(body := io.BytesIO(), "PDF" if "pdf" in path else "TIFF", save_all=True, append_images=others)
    server.answers[path] = [(200, {}, body.getvalue())]
    (source,) = find_sources([server.url + path], 200)
    assert source_frames(source.location) == [0, 1, 2]
    name, scan = read_named(f"{source.location}#3")
    assert (name, scan.grey.shape, len(server.requests)) == (f"{source.name}#3", bars(3).shape, 1)


def test_the_cache_is_bounded(server, monkeypatch):
    for name in "abc":
        fetch(server.serve(f"/{name}", name * 8), rate=100)
    monkeypatch.setattr(web, "CACHE_BYTES", 25)
    web.prune_cache()
    assert len(list((web.cache_folder() / "downloads").iterdir())) == 2


def test_a_manifest_cannot_name_a_local_file():
    canvas = {"label": "1r", "images": [{"resource": {"@id": "file:///tmp/a.png"}}]}
    assert iiif.parse({"@type": "sc:Manifest", "sequences": [{"canvases": [canvas]}]}, "a") == ([], [])


@pytest.mark.parametrize("document", [[], {"type": "Canvas"}, {"type": "Manifest", "items": [3]}])
def test_other_json_is_refused(document):
    with pytest.raises(UsageError, match="IIIF"):
        iiif.parse(document, "a.json")


def test_every_sample_parses_whole(data):
    for path in sorted((data / "iiif").iterdir()):
        document = json.loads(path.read_bytes())
        canvases, members = iiif.parse(document, path.name)
        listed = [c for sequence in document.get("sequences", []) for c in sequence.get("canvases", [])] + document.get(
            "items", []
        )
        assert len({canvas.name for canvas in canvases}) == len(listed), path
        assert len(members) == len(document.get("manifests", [])), path
        assert all("/full/full/" in canvas.urls[0] or "/full/max/" in canvas.urls[0] for canvas in canvases), path
