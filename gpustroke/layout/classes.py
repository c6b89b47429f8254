"""What the zones network tells apart, and the role that each of these gives to its ink."""

ROLES = ("main", "margin", "initial", "picture", "stamp", "other")
# The channels of the network's map. A `label` is a running title, a page number or a quire mark.
CLASSES = ("ground", "text", "note", "label", "initial", "picture", "stamp")
GROUND, TEXT, NOTE, LABEL, INITIAL, PICTURE, STAMP = range(len(CLASSES))
ROLE_OF_CLASS = ("other", "main", "margin", "margin", "initial", "picture", "stamp")
SCRIPTS = ("handwriting", "print")
# The classes for which the network also draws a box around each instance.
BOXED = (INITIAL, NOTE)
CELL = 4  # px of the network's input to a cell of its maps
PAGE_AREA = 420_000  # px to which a larger image is reduced for the network

_CLASS_OF_SEGMONTO = {
    "MainZone": TEXT,
    "TitlePageZone": TEXT,
    "TableZone": TEXT,
    "MarginTextZone": NOTE,
    "NumberingZone": LABEL,
    "RunningTitleZone": LABEL,
    "QuireMarksZone": LABEL,
    "DropCapitalZone": INITIAL,
    "GraphicZone": PICTURE,
    "DecorationZone": PICTURE,
    "StampZone": STAMP,
    "SealZone": STAMP,
}


def class_of_zone(kind: str) -> int:
    """For a SegmOnto type. Damage, music and the types of a user's own are ground."""
    return _CLASS_OF_SEGMONTO.get(kind, GROUND)
