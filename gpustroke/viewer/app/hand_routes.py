"""Hands within a page: the hand of each line, that of a region, and a search from a region."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response

from gpustroke.errors import UsageError
from gpustroke.viewer.app import arguments
from gpustroke.viewer.app.routes import crop_answer
from gpustroke.viewer.app.workspace import Workspace, records

if TYPE_CHECKING:
    from gpustroke.collection.hands.specimens import NamedHands

routes = Blueprint("hands", __name__, url_prefix="/api")
_MATCHES, _CROP_SIDE = 12, 900


@routes.get("/line-hands")
def line_hands() -> Any:
    """A line has the user's name for its hand where that is known, and else the number of the hand that was found."""
    from gpustroke.collection.hands.lines import parted_pages
    from gpustroke.collection.hands.regions import named_lines
    from gpustroke.collection.hands.scribes import UNKNOWN

    space, page = arguments.space(), arguments.page()
    if not page.count("lines"):
        return []
    parted, named = parted_pages(space.store), _named_hands(space)
    lines = parted.lines_of(page.name)
    table = parted.table(lines).assign(colour=parted.part_hands[parted.line_parts[lines]], given=False)
    if named and len(table):
        found = named_lines(space.store, parted, space.labels.labels("hand"), named, 0.5, lines)
        names = sorted({row.label for row in space.labels.labels("hand").rows if row.is_known})
        found["colour"] = found["label"].map({name: place for place, name in enumerate(names)})
        table["colour"] += len(names)
        for column in ("label", "confidence", "given", "colour"):
            table[column] = table[column].where(found["label"] == UNKNOWN, found[column])
    return records(table.assign(letter_height_px=page.table("lines")["letter_height_px"][: len(table)]))


@routes.get("/region-hand")
def region_hand() -> Any:
    """The likeliest of the named hands, if there are any and the region holds handwriting."""
    from gpustroke.collection.hands.lines import stated
    from gpustroke.collection.hands.specimens import LinedPage

    space, page = arguments.space(), arguments.page()
    if not (named := _named_hands(space)) or not (
        specimen := LinedPage(space.store, page.name).specimen(arguments.box())
    ):
        return {}
    if named.is_print(page.name, specimen):
        return {}
    hands, chances = named.likeliest(specimen)
    return {"nearest_label": named.names[hands[0]], "confidence": float(stated(chances)[0])}


@routes.get("/region-matches")
def region_matches() -> Any:
    from gpustroke.collection.hands.regions import search_box

    return records(search_box(arguments.space().store, arguments.page().name, arguments.box(), _MATCHES))


@routes.get("/region-crop")
def region_crop() -> Response:
    page, (x0, y0, x1, y1) = arguments.page(), arguments.box()
    width, height = page.size
    if x1 < 0 or y1 < 0 or x0 >= width or y0 >= height:
        raise UsageError("That region lies outside the page.")
    box = max(x0, 0), max(y0, 0), min(x1, width - 1), min(y1, height - 1)
    return crop_answer(page, box, _CROP_SIDE)


def _named_hands(space: Workspace) -> "NamedHands | None":
    return _examples(space, repr((space.store.attributes.get("revision"), space.labels.rows("hand"))))


@lru_cache(1)
def _examples(space: Workspace, state: str) -> "NamedHands | None":
    """They are measured again only when `state` changes. None where no label holds writing."""
    from gpustroke.collection.hands.lines import analyzed_pages
    from gpustroke.collection.hands.specimens import NamedHands

    return NamedHands.of(space.store, space.labels.labels("hand"), analyzed_pages(space.store))
