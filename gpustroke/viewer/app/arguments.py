"""What a request names, checked."""

import math
from typing import Any

from flask import current_app, request

from gpustroke.errors import UsageError
from gpustroke.viewer.app.catalogue import Entry
from gpustroke.viewer.app.filtering import filtered
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.targets import Target
from gpustroke.viewer.app.workspace import Workspace

SHOWN = 60  # cards or lines on one screen


def space() -> Workspace:
    return current_app.extensions["workspace"]


def page(key: str = "page") -> StoredPage:
    """`v` is the version of `page` that the browser shows."""
    return space().page(request.args[key], request.args.get("v") if key == "page" else None)


def number(key: str, default: float = math.nan) -> float:
    if not abs(value := request.args.get(key, default, float)) < 1e12:
        raise UsageError(f"{key} must be a number.")
    return value


def start() -> int:
    return max(0, int(number("start", 0)))


def box() -> tuple[float, ...]:
    return Target.parse({"page": "", "box": request.args["box"].split(",")}).box or ()


def item() -> tuple[StoredPage, str, int]:
    """Its page, its table and its present number."""
    found = page()
    return found, request.args["table"], Target.parse(request.args.to_dict()).row(found)


def other_item() -> tuple[StoredPage, int]:
    """The second of a pair, of the same table."""
    given = {key.removeprefix("other_"): value for key, value in request.args.items() if key.startswith("other_")}
    found = page("other")
    return found, Target.parse(given | {"page": found.name, "table": request.args["table"]}).row(found)


def chosen(entries: list[Entry]) -> list[Entry]:
    """Those that the collection's filter lets through."""
    return filtered(entries, request.args, space().labels)


def sent(key: str, kind: type, default: Any = None) -> Any:
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(value := body.get(key, default), kind):
        raise UsageError(f"The request lacks its {key}.")
    return value


def targets() -> list[Target]:
    return [Target.parse(target) for target in sent("targets", list)]
