"""Plain words for readers, where the name of a column or of a kind would mislead them. The tables keep their names."""

_PLAIN = {
    "strokes": {"open": "two free ends", "half-open": "one free end", "closed": "no free end"},
    "formations": {"ligature": "wider than two line heights"},
    "letters": {"ligature": "joined to a neighbour", "reservoirs": "hollows", "holes": "closed counters"},
    "marks": {"writing": "written note", "vertical": "upright line", "horizontal": "level line"},
    "hands": {"writing": "amount of writing", "enough_writing": "enough to judge"},
    "zones": {"main": "main text"},
}


def plain(table: str, name: str) -> str:
    """For a column of that table, or one of its kinds."""
    return _PLAIN.get(table, {}).get(name, name.replace("_", " "))
