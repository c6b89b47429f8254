"""The addresses from which the browser reads. Each checks its arguments and hands them on."""

import io
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response, request, send_file

from gpustroke.records import Curves
from gpustroke.viewer.app import arguments, features, images, items, predictions, similar, sources, summaries, training
from gpustroke.viewer.app.arguments import SHOWN, space
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import plain

routes = Blueprint("api", __name__, url_prefix="/api")
_LARGEST_CROP = 1600


def _jpeg(content: bytes) -> Response:
    return Response(content, mimetype="image/jpeg")


@routes.get("/store")
def store() -> Any:
    return summaries.of_store(space(), space().catalogue.listing())


@routes.get("/tables")
def tables() -> Any:
    return items.declarations()


@routes.get("/pages")
def pages() -> Any:
    listing = space().catalogue.listing()
    entries = arguments.chosen(listing.entries)
    cards = summaries.of_cards(space(), entries[arguments.start() :][:SHOWN])
    return {"total": len(entries), "step": SHOWN, "pages": cards, "store": summaries.of_store(space(), listing)}


@routes.get("/page-names")
def page_names() -> Any:
    return [entry.page for entry in arguments.chosen(space().catalogue.entries())]


@routes.get("/page")
def page() -> Any:
    return summaries.of_page(space(), arguments.page())


@routes.get("/neighbours")
def neighbours() -> Any:
    entries = space().catalogue.entries()
    return summaries.neighbours(entries, arguments.chosen(entries), arguments.page().name)


@routes.get("/thumbnail")
def thumbnail() -> Response:
    """Its `v` is the catalogue's, and only keeps the browser's cache fresh."""
    return _jpeg(images.thumbnail(space().page(request.args["page"])))


@routes.get("/preview")
def preview() -> Response:
    return _jpeg(images.jpeg(arguments.page().preview()))


@routes.get("/colour")
def colour() -> Any:
    """Answers once the source is read, which for one on the web may take long."""
    page = arguments.page()
    return {"is_full": sources.adds_detail(page) and sources.pixels(page) is not None}


@routes.get("/tile/<any(image, colour, ink):kind>/<int:level>/<int:column>/<int:row>")
def tile(kind: str, level: int, column: int, row: int) -> Response:
    if kind == "ink":
        return Response(images.ink_tile(arguments.page(), level, column, row), mimetype="image/png")
    return _jpeg(images.image_tile(arguments.page(), level, column, row, kind == "colour"))


@routes.get("/layer")
def layer() -> Any:
    return plain(items.layer(arguments.page(), request.args["table"]))


@routes.get("/curves")
def curves() -> Response:
    return Response(items.packed_curves(arguments.page(), request.args["table"]), mimetype="application/octet-stream")


@routes.get("/pick")
def pick() -> Any:
    page, place = arguments.page(), [arguments.number(key) for key in ("x", "y", "reach")]
    found = items.pick(page, place[0], place[1], place[2], request.args["tables"].split(","))
    return {"item": found and plain(items.describe(page, *found))}


@routes.get("/item")
def item() -> Any:
    return plain(items.describe(*arguments.item()))


@routes.get("/crop")
def crop() -> Response:
    """Of an item, or of a `trait` of a hand."""
    found, side = arguments.item(), min(max(int(arguments.number("side", 256)), 16), _LARGEST_CROP)
    page, trait = found[0], request.args.get("trait")
    box, turns = similar.trait_example(page, trait) if trait else (items.surroundings(*found), 0)
    return crop_answer(page, box, side, items.outline(*found), turns)


def crop_answer(
    page: StoredPage, box: Sequence[float], side: int, lines: Curves | None = None, turns: int = 0
) -> Response:
    """Asked for with `colour`, it is the source's, or empty if that is no better."""
    in_colour = "colour" in request.args
    if in_colour and not images.gains_from_source(page, box, side):
        return Response(status=204)
    return _jpeg(images.crop(page, box, lines, side, in_colour, turns))


@routes.get("/scatter")
def scatter() -> Any:
    table, across, up, colour, text = (request.args.get(key, "") for key in ("table", "across", "up", "colour", "find"))
    return plain(features.scatter(space(), table, (across, up), colour, text, request.args.get("scale") == "log"))


@routes.get("/queries/<any(hands, initials):table>")
def queries(table: str) -> Any:
    found = similar.queries(space(), table, request.args.get("find", ""), arguments.start(), SHOWN)
    return plain(found | {"step": SHOWN})


@routes.get("/similar")
def matches() -> Any:
    page, table, number = arguments.item()
    if table == "initials":
        return similar.initials_like(space(), page, number, request.args.get("by", "style"))
    return similar.hands_like(space(), page)


@routes.get("/evidence")
def evidence() -> Any:
    page, table, number = arguments.item()
    if table == "initials":
        return similar.initial_evidence((page, number), arguments.other_item())
    return plain(similar.hand_evidence(space(), page, arguments.page("other")))


@routes.route("/training/<any(tool, hand):question>", methods=["GET", "POST"])
def train(question: str) -> Any:
    if request.method == "POST":
        training.start(space(), question)
    return training.state(space(), question)


@routes.get("/tools.model")
def model() -> Response:
    return send_file(io.BytesIO(predictions.model_file(space())), as_attachment=True, download_name="tools.model")


@routes.get("/tools")
def tools() -> Any:
    return plain(predictions.predict_tools(space(), arguments.page()))
