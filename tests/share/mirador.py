"""Mirador, the IIIF viewer, from the archive that `npm pack` gives, with an exported folder on a local server."""

import sys
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ARCHIVE = Path(sys.prefix, "mirador-4.0.0.tgz")
HOW_TO_GET = f"needs Mirador: npm pack mirador@4.0.0 --pack-destination {sys.prefix}"
_PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><div id="viewer"></div>
<script src="mirador.min.js"></script><script>
window.viewer = Mirador.viewer({id: "viewer", osdConfig: {drawer: "canvas", animationTime: 0}, windows: [{
    id: "w", manifestId: `${location.origin}/manifest.json`, sideBarOpen: true, sideBarPanel: "annotations",
    highlightAllAnnotations: true,
}]});
</script>"""


class _Files(SimpleHTTPRequestHandler):
    def log_request(self, code="-", size="-"):
        self.server.answered.append((self.path, int(code)))

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """The server has its `url`, and in `answered` the path and status of each request. Mirador is its index."""
    with tarfile.open(ARCHIVE) as archive:
        (folder / "mirador.min.js").write_bytes(archive.extractfile("package/dist/mirador.min.js").read())
    (folder / "index.html").write_text(_PAGE)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        server.url, server.answered = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield server
        server.shutdown()


def open_mirador(context, server):
    """Returns the tab, and a list that gathers script errors and refused requests to other addresses."""
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.route(
        lambda url: not url.startswith(server.url), lambda route: (faults.append(route.request.url), route.abort())
    )
    tab.goto(server.url)
    return tab, faults
