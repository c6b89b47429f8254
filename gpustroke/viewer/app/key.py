"""The key that keeps other accounts of the computer out. A browser shows it once, and then has it in a cookie."""

import hashlib
import hmac
import html
import logging
import secrets
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import platformdirs
from flask import abort, current_app, redirect, request

from gpustroke.io.names import digest

log = logging.getLogger("gpustroke")
_COOKIE_AGE = 400 * 86_400  # seconds, the most that browsers allow
_SECRET_BYTES = 32
_PUBLIC = ("/static/style.css",)


def store_key(store_url: str) -> str:
    """The same at each start, so that bookmarks last, and another for each store, so that one can be shown alone."""
    return hmac.new(_secret(), store_url.encode(errors="surrogatepass"), hashlib.sha256).hexdigest()[:48]


def _secret() -> bytes:
    path = _own_folder() / "viewer-secret"
    try:
        if not path.exists() or path.stat().st_size < _SECRET_BYTES:
            _write_privately(path, secrets.token_bytes(_SECRET_BYTES))
        return path.read_bytes()
    except OSError as error:
        log.warning("The viewer's key lasts only until it stops, since %s cannot be used: %s", path, error.strerror)
        return secrets.token_bytes(_SECRET_BYTES)


def _own_folder() -> Path:
    return platformdirs.user_state_path("gpustroke")


def _write_privately(path: Path, content: bytes) -> None:
    """A temporary file is one that only its owner can read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    Path(file.name).replace(path)


def opening_page(url: str) -> Path:
    """A private file that leads to `url`. Every account could read that address among a browser's arguments."""
    path = _own_folder() / f"open-{digest(url)}.html"
    _write_privately(path, f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">'.encode())
    return path


def require_key() -> Any:
    """Before each request. The first page takes the key, alone or in the address that holds it, and hides it again."""
    key = current_app.config["KEY"]
    # A cookie holds for every port, so each store's has a name of its own.
    cookie = f"gpustroke-{digest(key)[:12]}"
    given = request.args.get("key", "").partition("#")[0].strip().rpartition("=")[2]
    if request.path == "/" and _is_same(given, key):
        response = redirect("/")
        response.set_cookie(cookie, key, _COOKIE_AGE, httponly=True, samesite="Lax")
        return response
    if _is_same(request.cookies.get(cookie, ""), key) or request.path in _PUBLIC:
        return None
    if request.path == "/":
        return (Path(str(current_app.static_folder)) / "key.html").read_bytes(), 403
    abort(403, "The viewer needs its key. Open the address that `gpustroke view` printed.")


def _is_same(given: str, key: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), key.encode())
