"""Small pages that are told apart by their number of strokes, and labels that say which page they were given to."""

from functools import cache

from PIL import Image

from gpustroke import StoredLabels
from gpustroke.io.edits.places import label_row
from tests.drawing import line, save, scanned


@cache
def picture(strokes):
    """All have one size, as a scanner's have."""
    places = [(12 + 45 * (n % 3), 14 + 22 * (n // 3)) for n in range(strokes)]
    return scanned([line(x, y, x + 25, y + 4, 6) for x, y in places], (120, 140), seed=strokes)


def write(folder, pages, **options):
    """`pages` has the number of strokes by file name, or for a file with frames a list of them."""
    for name, strokes in pages.items():
        first, *others = strokes if isinstance(strokes, list) else [strokes]
        frames = {"save_all": True, "append_images": [Image.fromarray(picture(n)) for n in others]} if others else {}
        save(folder / name, picture(first), **frames, **options)
    return folder


def label(store, labels):
    return StoredLabels(store).add("hand", [label_row(page, str(text)) for page, text in labels.items()])


def labels(store):
    return {row.page: row.label for row in StoredLabels(store).rows("hand")}
