"""The addresses that change what users have said, and those that show it. Each edit is one action of the log."""

import io
from collections.abc import Callable
from functools import wraps
from pathlib import PureWindowsPath
from typing import Any

from flask import Blueprint, Response, request, send_file

from gpustroke.errors import UsageError
from gpustroke.io.names import portable_name
from gpustroke.io.stored_labels import ALL
from gpustroke.viewer.app import arguments, correcting, labelling
from gpustroke.viewer.app.arguments import SHOWN, sent, space, targets
from gpustroke.viewer.app.workspace import Edit, scratch_file

routes = Blueprint("edits", __name__, url_prefix="/api")
_FILE = "/labels/<any(tool, hand, reader, all):question>.<any(csv, xlsx):suffix>"
_PAGES_LISTED = 3


def action(make: Callable[[], Edit]) -> Callable[[], Any]:
    """Makes a route of a function that returns an edit. `change` is its name, or None if it changed nothing."""

    @wraps(make)
    def save() -> Any:
        with space().editing:
            entry, title = make()
            return _answer(change=space().store.edits.add_if_new(entry, title), title=title)

    return save


def _answer(**values: Any) -> dict[str, Any]:
    """With the state of the edits, by which the browser tells its own from those of others."""
    return values | {"edits": space().store.edits.state()}


@routes.post("/labels")
@action
def give_label() -> Edit:
    question, label, group = (sent(key, str) for key in ("question", "label", "group"))
    return labelling.give_label(space(), question, label, group, targets(), sent("keeps_group", bool, True))


@routes.post("/rename")
@action
def rename() -> Edit:
    return labelling.rename(space(), *(sent(key, str) for key in ("question", "column", "old", "new")))


@routes.post("/ungroup")
@action
def ungroup() -> Edit:
    return labelling.ungroup(space(), sent("question", str), targets())


@routes.post("/reject")
@action
def reject() -> Edit:
    return correcting.reject(space(), sent("table", str), targets(), sent("rejected", bool))


@routes.post("/kind")
@action
def kind() -> Edit:
    return correcting.set_kind(space(), targets(), sent("kind", str))


@routes.post("/draw")
@action
def draw() -> Edit:
    return correcting.draw(space(), sent("table", str), targets(), sent("kind", str, ""))


@routes.post("/<any(undo, redo):step>")
def undo_or_redo(step: str) -> Any:
    edits = space().store.edits
    with space().editing:
        (edits.undo if step == "undo" else edits.redo)(sent("change", str))
    return _answer()


@routes.get("/history")
def history() -> Any:
    actions, total = space().store.edits.history(arguments.start(), SHOWN)
    shown = [each._asdict() | {"pages": each.pages[:_PAGES_LISTED], "page_count": len(each.pages)} for each in actions]
    return {"actions": shown, "total": total, "step": SHOWN}


@routes.get("/labels")
def labels() -> Any:
    return labelling.overview(space())


@routes.post("/selection")
def selection() -> Any:
    """It changes nothing, but a selection may be too long for an address."""
    return labelling.of_selection(space(), sent("question", str), targets())


@routes.get(_FILE)
def export_labels(question: str, suffix: str) -> Response:
    with scratch_file(f"edits.{suffix}" if question == ALL else f"{question}-labels.{suffix}") as path:
        space().labels.export(question, path)
        return send_file(io.BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)


@routes.post(_FILE)
def import_labels(question: str, suffix: str) -> Any:
    pages = [entry.page for entry in space().catalogue.entries()]
    name = portable_name(PureWindowsPath(request.args.get("name", "")).stem[:60] or "labels")
    with scratch_file(f"{name}.{suffix}") as path, space().editing:
        path.write_bytes(request.get_data())
        try:
            change, warnings = space().labels.add_file(question, path, pages)
        except UsageError as error:
            raise UsageError(str(error).replace(str(path), "the file")) from None
    return _answer(change=change, title=f"Imported {path.name}", warnings=warnings)
