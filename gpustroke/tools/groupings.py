"""The thesis's experiments: which classes take part, and which are merged."""

import re
from collections.abc import Iterable

from gpustroke.errors import UsageError

GROUPINGS = ("all", "dry", "fluid", "dry-fluid", "six-shapes", "reed-metal")
# Dry comes first, since the thesis speaks of a "silver point pen".
_MEDIA = {
    "dry": r"\bdry\b|chalk|charcoal|graphite|pencil|crayon|pastel|(silver|metal|lead) ?point",
    "fluid": r"fluid|\bink\b|brush|quill|reed|juniper|\bnib\b|\bpen\b|marker|^metal$",
}
_PENS = {"reed": r"^(?!.*juniper).*reed", "metal-nib": r"(metal|steel)(?! ?point)"}
_SHAPES = {name: name for name in ("angular", "rough", "elliptic", "pointed", "round", "dovetail")}


def regroup(labels: Iterable[str], grouping: str) -> dict[str, str]:
    """The class for each label, found by the English words in it. It is "" for one that takes no part."""
    if grouping not in GROUPINGS:
        raise UsageError(f"`grouping` must be one of {', '.join(GROUPINGS)}; not {grouping!r}.")
    if grouping == "all":
        return {label: label for label in labels}
    patterns = {"six-shapes": _SHAPES, "reed-metal": _PENS}.get(grouping, _MEDIA)
    found = {label: _first_match(label, patterns) for label in labels}
    if grouping != "reed-metal" and (strangers := sorted(label for label, name in found.items() if not name)):
        raise UsageError(
            f"The grouping {grouping} cannot place {', '.join(map(repr, strangers))}. "
            f"Put one of the words {', '.join(patterns)} into each label."
        )
    if grouping in _MEDIA:
        return {label: label if medium == grouping else "" for label, medium in found.items()}
    return found


def _first_match(label: str, patterns: dict[str, str]) -> str:
    words = re.sub(r"[\W_]+", " ", label.casefold())
    return next((name for name, pattern in patterns.items() if re.search(pattern, words)), "")
