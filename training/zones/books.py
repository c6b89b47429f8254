"""Which books are kept from the network."""

# Never trained on, and kept for the figures. The first four hold the pages of `faults/pages`, and the last
# five are not in `layout`.
TEST = (
    "LaurentianusPluteus53.08",
    "PalLat373",
    "bnf-lat-12270",
    "btv1b84260029",
    "bnf-lat-10996",
    "bnf-lat-8001",
    "bnf-nal-775",
    "bnf_fr_1728",
    "btv1b8448964p",
    "btv1b90069505",
    "bpt6k1057726c",
    "bpt6k6551882q",
    "bpt6k70526g",
    "btv1b8626243d",
    "bnf-arsenal-ms-3525",
    "bnf-esp-368",
    "bnf-it-1534",
    "bnf-it-481",
    "bnf-it-594",
)
# Never trained on either: settings are chosen on these.
TUNING = (
    "UBL758",
    "bnf-lat-15176",
    "bnf-lat-16085",
    "bnf-smith-lesouef-16",
    "bnf_fr_24428-bestiaire",
    "btv1b10549431k",
    "btv1b90595325",
    "bpt6k324358v",
    "bpt6k6127905",
    "bpt6k6258473t",
    "bpt6k8710026t",
)
# Half the books of `marks/unmarked`.
TEST_LATER_PRINTS = ("1msc", "m35r", "m3j5")
# Glossed between the lines. Only the pages of `hands/codex` have their glosses marked, and the last are left out.
GLOSSED = ("VLO41", "Lat7499", "BGO-511", "Lat14087")
TEST_GLOSSES = ("f05r", "f06r", "f21v", "f22r")
# Of the writers, Arabic manuscripts and years of DIBCO, in the order of their names, each of these is left out.
EVERY_LEFT_OUT = 4


def is_print(book: str) -> bool:
    """Gallica's identifiers of the prints in `layout` begin in these ways."""
    return book.startswith(("bpt6k", "btv1b86"))
