"""The transcribed sample manuscripts, and which of them the alignment's settings were chosen on."""

import cv2

import gpustroke
from benchmarks.common import SHARED
from gpustroke.io.read.transcriptions import read_lines
from gpustroke.records import Scan

DATA = SHARED / "data"
_EVERY = {"medieval": 3, "blocks": 5}


def manuscripts(is_held_out):
    """The images of each, by its set and name. Settings were chosen on every third and every fifth manuscript."""
    found = {}
    for kind, every in _EVERY.items():
        for number, folder in enumerate(sorted((DATA / "hands" / kind).iterdir())):
            if bool(number % every) == is_held_out:
                found[kind, folder.name] = sorted(path for path in folder.iterdir() if path.suffix != ".xml")
    return found


def alto_of(image):
    beside = image.with_suffix(".xml")
    return beside if beside.exists() else DATA / "hands" / "medieval-alto" / image.parent.name / beside.name


def transcribed_page(image):
    """Its grey image and its lines."""
    grey, alto = cv2.imread(str(image), cv2.IMREAD_GRAYSCALE), alto_of(image)
    return grey, read_lines(alto.read_bytes(), str(alto), Scan(grey, grey, 1))


def medieval_store(folder):
    options = {"analyses": "letters", "zones": DATA / "hands/medieval-alto", "workers": 1}
    return gpustroke.analyze_collection(DATA / "hands/medieval", folder / "medieval.store", **options).store
