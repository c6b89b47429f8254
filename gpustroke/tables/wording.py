"""Plain words for readers, where the name of a column or of a kind would mislead them. The tables keep their names."""

_ROLES = {"main": "main text", "other": "ruling, edges and the like"}
_PLAIN = {
    "strokes": {"open": "two free ends", "half-open": "one free end", "closed": "no free end", **_ROLES},
    "formations": {"ligature": "wide formation", **_ROLES},
    "letters": {
        "ligature": "joined to a neighbour",
        "reservoirs": "open hollows",
        "straight": "straight strokes",
        "bent": "bent strokes",
    },
    "marks": {"writing": "written note", "vertical": "upright line", "horizontal": "level line"},
    "hands": {"writing": "amount of writing", "label": "hand", "given": "labelled", "nearest_label": "nearest hand"},
    "initials": {"medoid": "most typical", "distance": "distance from it"},
    "zones": {"main": "main text"},
}


def plain(table: str, name: str) -> str:
    """For a column of that table, or one of its kinds."""
    return _PLAIN.get(table, {}).get(name, name.replace("_", " "))
