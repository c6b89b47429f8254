"""The server, and the guards that keep other web sites and accounts away from it."""

import os
import socket
import sys
import threading
import webbrowser
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request, send_from_directory
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from gpustroke.errors import GpustrokeError, UsageError
from gpustroke.io.store.reader import StoreLike, open_store
from gpustroke.viewer.app import edit_routes, hand_routes, letter_routes, routes
from gpustroke.viewer.app.key import opening_page, require_key, store_key
from gpustroke.viewer.app.workspace import Outdated, Workspace

LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 32 * 2**20
_FIXED_FOR_A_VERSION = ("api.thumbnail", "api.preview", "api.tile", "api.curves")
_HEADERS = {
    # Bokeh styles its plots from within.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(store: StoreLike, device: str = "auto") -> Flask:
    """The WSGI application for one store. `device` is where it trains, and `config["KEY"]` opens it."""
    app = Flask(__name__)
    # A web site can point a name of its own at this machine, but cannot send one of these as the Host.
    app.config.update(TRUSTED_HOSTS=[LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_LARGEST_REQUEST)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    space = app.extensions["workspace"] = Workspace(open_store(store), device)
    app.config["KEY"] = store_key(space.store.folder.url)
    app.before_request(_refuse_other_sites)
    app.before_request(require_key)
    app.after_request(_add_headers)
    app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/bokeh/<any('bokeh.min.js', 'bokeh-api.min.js'):name>", "bokeh", _bokeh)
    for module in (routes, edit_routes, hand_routes, letter_routes):
        app.register_blueprint(module.routes)
    for kind in (GpustrokeError, HTTPException, OSError):
        app.register_error_handler(kind, _explain)
    return app


def _refuse_other_sites() -> None:
    """Another site may link to the first page, and nothing more. A change must prove where it comes from."""
    origin, is_change = request.headers.get("Origin"), request.method not in ("GET", "HEAD")
    is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    if (is_foreign and request.path != "/") or ((origin or is_change) and origin != f"http://{request.host}"):
        abort(403, "The viewer answers only its own pages.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.path.endswith(".js") and response.status_code == 200:
        # Windows takes the type from its registry, where it is often wrong.
        response.mimetype = "text/javascript"
    # `v` changes with the page's analysis, and only its items change with an edit.
    is_fixed = "v" in request.args and response.status_code == 200 and request.endpoint in _FIXED_FOR_A_VERSION
    response.headers["Cache-Control"] = "private, max-age=86400" if is_fixed else "private, no-cache"
    return response


def _bokeh(name: str) -> Response:
    """From the installed package, without the time that importing it takes."""
    package = find_spec("bokeh")
    assert package and package.origin
    return send_from_directory(Path(package.origin).parent / "server" / "static" / "js", name)


def _explain(error: Exception) -> tuple[Response, int]:
    if isinstance(error, HTTPException):
        return jsonify(error=error.description), error.code or 500
    if isinstance(error, OSError):
        return jsonify(error=f"The store could not be read or written, and nothing was saved: {error}"), 500
    return jsonify(error=str(error)), 409 if isinstance(error, Outdated) else 400


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """A line for each tile would bury the messages that matter."""


class Viewer(AbstractContextManager["Viewer"]):
    """A running server. `close`, or the end of a `with` block, stops it. `url` is its `address` with its `key`."""

    def __init__(self, app: Flask, port: int) -> None:
        try:
            listener = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise UsageError(f"Cannot use port {port}: {error.strerror}. Leave `port` out to get a free one.") from None
        with listener:
            self._server = make_server(LOOPBACK, port, app, True, request_handler=_QuietHandler, fd=listener.fileno())
            self.address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
        self.key: str = app.config["KEY"]
        self.url = f"{self.address}?key={self.key}"
        self._opening_page: Path | None = None
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.1], daemon=True)
        self._thread.start()

    @property
    def has_screen(self) -> bool:
        return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))

    def open_browser(self) -> None:
        """In the background, since some browsers do not return until they are closed."""
        self._opening_page = opening_page(self.url)
        threading.Thread(target=webbrowser.open, args=[self._opening_page.as_uri()], daemon=True).start()

    def wait(self) -> None:
        """Until it is closed. Windows lets Ctrl+C through only between two joins."""
        while self._thread.is_alive():
            self._thread.join(0.5)

    def close(self) -> None:
        self._server.shutdown()
        if self._opening_page:
            self._opening_page.unlink(missing_ok=True)

    def __exit__(self, *error: Any) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer at {self.address}>"


def view(store: StoreLike, port: int = 0, device: str = "auto") -> Viewer:
    """Start the viewer in the background, on loopback.

    Parameters
    ----------
    store : Store, path or URL
    port : int
        0 takes any free one.
    device : {"auto", "cpu", "cuda"}
        Where it trains.

    Returns
    -------
    Viewer
        Open its `url`, which holds the key, in a browser, and `close` it afterwards.
    """
    return Viewer(create_app(store, device), port)
