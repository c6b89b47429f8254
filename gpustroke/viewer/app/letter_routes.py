"""The plates of letters, and the search by example."""

from base64 import b64encode
from functools import lru_cache
from io import BytesIO
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from flask import Blueprint, Response, request

from gpustroke.collection import letters
from gpustroke.errors import UsageError
from gpustroke.io.export.plot_files import save_figure
from gpustroke.viewer.app import arguments
from gpustroke.viewer.app.routes import crop_answer
from gpustroke.viewer.app.workspace import Workspace, records

if TYPE_CHECKING:
    from gpustroke.collection.letters.alphabets import Entry, Instance
    from gpustroke.collection.letters.plates import Plate

routes = Blueprint("letters", __name__, url_prefix="/api")
_CROP_SIDE = 256
# How many typical, unusual and doubtful instances a letter has, by the number of alphabets shown.
_SHOWN = {1: (6, 3, 3), 2: (3, 1, 1)}


@routes.get("/letter-groups")
def groups() -> Any:
    from gpustroke.collection.letters.groups import StoredLetters

    has_letters = any(entry.rows.get("letters") for entry in arguments.space().catalogue.entries())
    return StoredLetters(arguments.space().store).names if has_letters else {}


@routes.get("/letter-plate")
def plate() -> Any:
    """Of `first`, or of it and `second`. With a `label` it has that letter alone, and more of its instances."""
    found = _plate()
    most = None if request.args.get("label") else _SHOWN[len(found.groups)]
    rows: dict[str, list[Any]] = {}
    for entry in found.entries:
        rows.setdefault(entry.label, []).append(_entry(entry, most))
    return {
        "groups": found.groups,
        "rows": [{"label": key, "difference": found.differences.get(key), "entries": own} for key, own in rows.items()],
    }


@routes.get("/letter-plate.pdf")
def plate_file() -> Response:
    save_figure(_plate().figure(), content := BytesIO(), "pdf")
    headers = {"Content-Disposition": "attachment; filename=letters.pdf"}
    return Response(content.getvalue(), mimetype="application/pdf", headers=headers)


@routes.get("/letter-matches")
def matches() -> Any:
    return records(letters.search(arguments.space().store, arguments.page().name, arguments.box(), arguments.SHOWN))


@routes.get("/letter-crop")
def crop() -> Response:
    box = np.array(arguments.box())
    border = 0.2 * (box[3] - box[1]) * np.array([-1, -1, 1, 1])
    return crop_answer(arguments.page(), (box + border).tolist(), _CROP_SIDE)


def _plate() -> "Plate":
    space, asked = arguments.space(), (request.args.get(key) or None for key in ("first", "second", "label"))
    listing = space.catalogue.listing()
    return _kept_plate(space, repr((listing.state, listing.edits)), *asked)


@lru_cache(4)
def _kept_plate(space: Workspace, state: str, first: str | None, second: str | None, label: str | None) -> "Plate":
    """It is made again only when `state` changes, so that Back from a page is quick."""
    from gpustroke.collection.letters.groups import StoredLetters
    from gpustroke.collection.letters.plates import plate_of

    if second and not first:
        raise UsageError("Choose the first of the two to compare.")
    if first and second:
        return letters.compare(space.store, first, second, label=label)
    return plate_of(space.store, {first or "": StoredLetters(space.store).named(first or "*")}, label)


def _entry(entry: "Entry", most: tuple[int, int, int] | None) -> dict[str, Any]:
    typical, unusual, doubtful = most or (max(len(entry.forms[0].typical), 1), 9, len(entry.doubtful))
    kinds = {
        "typical": entry.typical(typical),
        "unusual": entry.unusual[:unusual],
        "doubtful": entry.doubtful[:doubtful],
    }
    shown = {(each.page, each.letter) for each in kinds["unusual"] + kinds["doubtful"]}
    kinds["typical"] = [each for each in kinds["typical"] if (each.page, each.letter) not in shown]
    forms = [{"share": form.share, "picture": _inline(form.mean)} for form in entry.forms]
    return {"count": entry.count, "forms": forms} | {kind: list(map(_item, own)) for kind, own in kinds.items()}


def _item(instance: "Instance") -> dict[str, Any]:
    x0, y0, x1, y1 = instance.box
    place = {"x": round((x0 + x1) / 2, 2), "y": round((y0 + y1) / 2, 2)}
    return {
        "page": instance.page,
        "table": "letters",
        "number": instance.letter,
        **place,
        "picture": _inline(instance.picture),
    }


def _inline(picture: np.ndarray) -> str:
    return f"data:image/jpeg;base64,{b64encode(cv2.imencode('.jpg', picture)[1].tobytes()).decode()}"
