"""The addresses that the browser calls. Each checks its arguments and hands them on."""

import io
import math
from typing import Any

from flask import Blueprint, Response, current_app, request, send_file

from gpustroke.errors import UsageError
from gpustroke.io.export.findings import page_credits
from gpustroke.io.stored_labels import QUESTIONS
from gpustroke.run.status import suspicion
from gpustroke.viewer.app import features, images, items, labelling, predictions, similar, training
from gpustroke.viewer.app.catalogue import Entry, named
from gpustroke.viewer.app.labelling import Target
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace, plain, scratch_file

routes = Blueprint("api", __name__, url_prefix="/api")
_PAGES_SHOWN, _LARGEST_CROP = 60, 1600
_PAGE_FACTS = ("page", "status", "error", "width", "height", "dpi", "stroke_width_px", "preview_factor", "simulated")


def _space() -> Workspace:
    return current_app.extensions["workspace"]


def _page(key: str = "page") -> StoredPage:
    return _space().page(request.args[key])


def _number(key: str, default: float = math.nan) -> float:
    if not abs(value := request.args.get(key, default, float)) < 1e12:
        raise UsageError(f"{key} must be a number.")
    return value


def _start() -> int:
    return max(0, int(_number("start", 0)))


def _item() -> tuple[StoredPage, str, int]:
    page, target = _page(), Target.parse(request.args.to_dict())
    return page, request.args["table"], target.row(page)


def _sent(key: str, kind: type) -> Any:
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(body.get(key), kind):
        raise UsageError(f"The request lacks its {key}.")
    return body[key]


def _targets() -> list[Target]:
    return [Target.parse(target) for target in _sent("targets", list)]


def _chosen(entries: list[Entry]) -> list[Entry]:
    entries, show = named(entries, request.args.get("find", "")), request.args.get("show", "")
    if show in ("labelled", "unlabelled"):
        labelled = {page for question in QUESTIONS for page in _space().labels.labels(question).by_page}
        return [entry for entry in entries if (entry.page in labelled) == (show == "labelled")]
    return [entry for entry in entries if show in ("", entry.status) or (show == "suspect" and entry.suspect)]


@routes.get("/store")
def store() -> Any:
    return _space().catalogue.summary(_space().catalogue.listing())


@routes.get("/tables")
def tables() -> Any:
    return items.declarations()


@routes.get("/pages")
def pages() -> Any:
    space = _space()
    listing = space.catalogue.listing()
    entries, labels = _chosen(listing.entries), {question: space.labels.labels(question) for question in QUESTIONS}
    shown = [
        entry._asdict()
        | {"labels": {q: sorted({r.label for r in labels[q].by_page.get(entry.page, [])} - {""}) for q in QUESTIONS}}
        for entry in entries[_start() :][:_PAGES_SHOWN]
    ]
    return {"total": len(entries), "step": _PAGES_SHOWN, "pages": shown, "store": space.catalogue.summary(listing)}


@routes.get("/page-names")
def page_names() -> Any:
    return [entry.page for entry in _chosen(_space().catalogue.entries())]


@routes.get("/page")
def page() -> Any:
    space, page = _space(), _page()
    rows = [(q, row) for q in QUESTIONS for row in space.labels.labels(q).by_page.get(page.name, [])]
    return {name: getattr(page.record, name) for name in _PAGE_FACTS} | {
        "version": page.version,
        "rows": page.record.rows,
        "suspect": suspicion(page.record),
        "credit": page_credits(page.record),
        "has_image": page.has_image("grey"),
        "has_model": training.saved(space, "tool") is not None,
        "hand": training.predicted_hand(space, page.name),
        "labels": [{"question": q, "label": row.label, "group": row.group, "box": row.box} for q, row in rows],
    }


@routes.get("/neighbours")
def neighbours() -> Any:
    names, name = [None, *(entry.page for entry in _space().catalogue.entries()), None], _page().name
    at = names.index(name) if name in names else 0
    return {"previous": names[at - 1], "next": names[at + 1] if at else None}


@routes.get("/thumbnail")
def thumbnail() -> Response:
    return Response(images.thumbnail(_page()), mimetype="image/jpeg")


@routes.get("/preview")
def preview() -> Response:
    return Response(images.jpeg(_page().preview()), mimetype="image/jpeg")


@routes.get("/tile/<any(image, ink):kind>/<int:level>/<int:column>/<int:row>")
def tile(kind: str, level: int, column: int, row: int) -> Response:
    draw, mimetype = (images.ink_tile, "image/png") if kind == "ink" else (images.image_tile, "image/jpeg")
    return Response(draw(_page(), level, column, row), mimetype=mimetype)


@routes.get("/layer")
def layer() -> Any:
    return plain(items.layer(_page(), request.args["table"]))


@routes.get("/curves")
def curves() -> Response:
    return Response(items.packed_curves(_page(), request.args["table"]), mimetype="application/octet-stream")


@routes.get("/pick")
def pick() -> Any:
    page = _page()
    found = items.pick(page, _number("x"), _number("y"), _number("reach"), request.args["tables"].split(","))
    return {"item": found and plain(items.describe(page, *found))}


@routes.get("/item")
def item() -> Any:
    return plain(items.describe(*_item()))


@routes.get("/crop")
def crop() -> Response:
    found, side = _item(), min(max(int(_number("side", 256)), 16), _LARGEST_CROP)
    picture = images.crop(found[0], items.surroundings(*found), items.outline(*found), side)
    return Response(picture, mimetype="image/jpeg")


@routes.get("/scatter")
def scatter() -> Any:
    table, across, up, colour, text = (request.args.get(key, "") for key in ("table", "across", "up", "colour", "find"))
    return plain(features.scatter(_space(), table, (across, up), colour, text))


@routes.get("/queries/<any(hands, initials):table>")
def queries(table: str) -> Any:
    found = similar.queries(_space(), table, request.args.get("find", ""), _start(), _PAGES_SHOWN)
    return plain(found | {"step": _PAGES_SHOWN})


@routes.get("/similar")
def matches() -> Any:
    page, table, number = _item()
    if table == "initials":
        return similar.initials_like(_space(), page, number, request.args.get("by", "style"))
    return similar.hands_like(_space(), page)


@routes.get("/evidence")
def evidence() -> Any:
    (page, table, number), other = _item(), _page("other")
    if table == "initials":
        other_number = items.locate(other, table, int(_number("other_number")))
        return similar.initial_evidence((page, number), (other, other_number))
    return plain(similar.hand_evidence(_space(), page, other))


@routes.get("/labels")
def labels() -> Any:
    return labelling.overview(_space())


@routes.post("/labels")
def give_label() -> Any:
    question, label, group = (_sent(key, str) for key in ("question", "label", "group"))
    return {"change": labelling.give_label(_space(), question, label, group, _targets())}


@routes.post("/reject")
def reject() -> Any:
    change, count = labelling.reject(_space(), _sent("table", str), _targets(), _sent("rejected", bool))
    return {"change": change, "count": count}


@routes.post("/kind")
def kind() -> Any:
    return {"change": labelling.set_kind(_space(), _targets(), _sent("kind", str))}


@routes.post("/undo")
def undo() -> Any:
    _space().labels.undo(_sent("change", str))
    return {}


@routes.get("/labels/<any(tool, hand, reader):question>.<any(csv, xlsx):suffix>")
def export_labels(question: str, suffix: str) -> Response:
    with scratch_file(f"{question}-labels.{suffix}") as path:
        _space().labels.export(question, path)
        return send_file(io.BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)


@routes.post("/labels/<any(tool, hand, reader):question>.<any(csv, xlsx):suffix>")
def import_labels(question: str, suffix: str) -> Any:
    pages = [entry.page for entry in _space().catalogue.entries()]
    with scratch_file(f"labels.{suffix}") as path:
        path.write_bytes(request.get_data())
        try:
            change, warnings = _space().labels.add_file(question, path, pages)
        except UsageError as error:
            raise UsageError(str(error).replace(str(path), "the file")) from None
    return {"change": change, "warnings": warnings}


@routes.route("/training/<any(tool, hand):question>", methods=["GET", "POST"])
def train(question: str) -> Any:
    if request.method == "POST":
        training.start(_space(), question)
    return training.state(_space(), question)


@routes.get("/tools.model")
def model() -> Response:
    return send_file(io.BytesIO(predictions.model_file(_space())), as_attachment=True, download_name="tools.model")


@routes.get("/tools")
def tools() -> Any:
    return plain(predictions.predict_tools(_space(), _page()))
