"""Similar hands and initials. Only pages of the store are ever the query, though the searches also take files."""

import base64
import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gpustroke.errors import UsageError
from gpustroke.viewer.app import images, items
from gpustroke.viewer.app.filtering import named
from gpustroke.viewer.app.pages import StoredPage
from gpustroke.viewer.app.workspace import Workspace, records

_MATCHES = 12
_LARGEST_INITIAL = 1024


def queries(space: Workspace, table: str, text: str, start: int, count: int) -> dict[str, Any]:
    """Some of the hands or initials that a search can start from."""
    entries = [entry for entry in named(space.catalogue.entries(), text) if entry.rows.get(table)]
    ends = np.cumsum([0, *(entry.rows[table] for entry in entries)])
    places = np.arange(min(start, ends[-1]), min(start + count, ends[-1]))
    pages = np.searchsorted(ends, places, "right") - 1
    found = []
    for n in np.unique(pages):
        if table == "hands":
            found.append({"page": entries[n].page, "table": table, "number": 0})
            continue
        page = space.page(entries[n].page)
        standing = np.flatnonzero(~items.verdicts(page, table)["rejected"])
        found += [items.reference(page, table, number) for number in standing[places[pages == n] - ends[n]]]
    return {"total": ends[-1], "items": found}


def _stored_hands(space: Workspace, *pages: StoredPage) -> list[str]:
    from gpustroke.collection.hands.index import open_index

    index = open_index(space.store, space.device)
    for page in pages:
        if page.name not in index.pages:
            raise UsageError(f"The hand of {page.name} cannot be compared: {index.left_out.get(page.name, 'too new')}.")
    return [page.name for page in pages]


def hands_like(space: Workspace, page: StoredPage) -> list[dict[str, Any]]:
    from gpustroke.collection import hands

    found = hands.search(space.store, _MATCHES, *_stored_hands(space, page), device=space.device)
    labels = space.labels.labels("hand")
    return [
        row | {"page": row["match_page"], "table": "hands", "number": 0, "label": given and given.label}
        for row in records(found)
        for given in [labels.of_page(row["match_page"])]
    ]


def hand_evidence(space: Workspace, first: StoredPage, second: StoredPage) -> dict[str, Any]:
    from gpustroke.collection import hands

    evidence = hands.compare(space.store, *_stored_hands(space, first, second), device=space.device)
    has_crops = {trait: [crop is not None for crop in crops] for trait, crops in evidence.crops.items()}
    traits = [row | {"has_crops": has_crops[row["trait"]]} for row in records(evidence.table)]
    return {"same_hand": evidence.same_hand, "traits": traits}


def trait_example(page: StoredPage, trait: str) -> tuple[Sequence[float], int]:
    """The box in which a trait of the page's hand shows, and the quarter turns that level its lines."""
    from gpustroke.collection.hands.evidence import example_boxes
    from gpustroke.hands.turns import line_turns

    if trait not in (boxes := example_boxes(row := page.table("hands"))):
        raise UsageError(f"{page.name} has no example of {trait}.")
    return boxes[trait], -line_turns(row)


def initials_like(space: Workspace, page: StoredPage, number: int, by: str) -> list[dict[str, Any]]:
    from gpustroke.collection import initials

    if _is_rejected(page, number):
        raise UsageError("This initial is rejected. Restore it on its page to search from it.")
    found = initials.search(space.store, _MATCHES, page.name, by)
    # By block, the nearest are no impressions of it unless they are verified.
    rows = [row for row in records(found[found["query_initial"] == number]) if row.get("same_block", True)]
    return [row | items.reference(space.page(row["match_page"]), "initials", row["match_initial"]) for row in rows]


def _is_rejected(page: StoredPage, number: int) -> bool:
    return items.verdicts(page, "initials")["rejected"][number]


def _pixels(page: StoredPage, number: int) -> np.ndarray:
    x0, y0, x1, y1 = box = items.extent(page, "initials", number)
    return images.window(page, box, min(_LARGEST_INITIAL, int(max(x1 - x0, y1 - y0)) + 1))[0]


def initial_evidence(first: tuple[StoredPage, int], second: tuple[StoredPage, int]) -> dict[str, Any]:
    """The verdict on two impressions and, if they are of one block, a picture of where they differ."""
    from gpustroke.collection import initials

    comparison, picture = initials.compare(_pixels(*first), _pixels(*second)), io.BytesIO()
    if not comparison.alignment.same_block:
        return {"summary": comparison.summary(), "picture": None}
    replace(comparison, names=("A", "B")).figure().savefig(picture, format="png")
    encoded = base64.b64encode(picture.getvalue()).decode()
    return {"summary": comparison.summary(), "picture": f"data:image/png;base64,{encoded}"}
