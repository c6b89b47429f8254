"""The sample images, and the views that are taken of each: whole, disguised, and cut into fragments."""

import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from gpustroke.synthetic.scribes import Scribe
from training.zones.books import is_print

PRINT, SIMULATED = "print", "simulated"
# Lines of each fragment that is cut from a page with an ALTO file.
_LINES_CUT = (2, 3, 2, 3, 2, 3, 1, 5, 8)
_PRINTED = ("initials/pages/*", "marks/unmarked/*", "marks/early-unmarked/*", "marks/real/*.jpg")
_LAYOUT_PAGES = 8  # of each book
_SCRIBES, _PAGES_A_SCRIBE, _FIRST_ALPHABET = 48, 3, 100


@dataclass(frozen=True)
class Source:
    """`family` says which images could well meet in one store. A `hand` is a writer, or else a book."""

    path: Path
    family: str
    hand: str
    alto: Path | None = None

    def random(self, *keys: int) -> np.random.Generator:
        return np.random.default_rng([zlib.crc32(f"{self.hand}/{self.path.name}".encode()), *keys])


def sources(data: Path) -> Iterator[Source]:
    hands = data / "hands"
    for path in sorted(hands.glob("blocks/*/*.webp")):
        yield Source(path, "latin", path.parent.name, path.with_suffix(".xml"))
    for path in sorted(hands.glob("medieval/*/*")):
        yield Source(path, "latin", path.parent.name, hands / "medieval-alto" / path.parent.name / f"{path.stem}.xml")
    for path in sorted(data.glob("pages/*.jpg")):
        yield Source(path, "latin", path.name.partition("__")[0])
    for family in ("icdar2013", "arabic-modern", "arabic-manuscripts"):
        for path in sorted(hands.glob(f"{family}/*/*")):
            yield Source(path, family, f"{family}/{path.parent.name}")
    for book in sorted((data / "layout" / "images").iterdir()):
        for path in sorted(book.iterdir())[:_LAYOUT_PAGES]:
            yield Source(path, PRINT if is_print(book.name) else "small", book.name)
    for path in sorted(path for pattern in _PRINTED for path in data.glob(pattern)):
        yield Source(path, PRINT, path.stem.split("_")[0])
    for path in sorted(data.glob("marks/chapbooks/*.webp"))[::3]:
        yield Source(path, PRINT, "chapbooks")
    for path in sorted(data.glob("ink*/images/20*/*")):
        yield Source(path, PRINT if "-P" in path.name else "letters", path.stem)
    for scribe, page in np.ndindex(_SCRIBES, _PAGES_A_SCRIBE):
        yield Source(Path(str(page)), SIMULATED, str(_FIRST_ALPHABET + scribe))


def _simulated(source: Source) -> Image.Image:
    """Stands for a script that is unlike all others."""
    alphabet = int(source.hand)
    slant, angle, width, thinness = np.random.default_rng(alphabet).uniform((-15, -50, 3, 0.3), (25, 60, 7.5, 1))
    scribe = Scribe(alphabet, slant, angle, (width, max(width * thinness, 2.2)))
    return Image.fromarray(scribe.write(int(source.path.name), source.random().integers(3, 10)))


def views(source: Source) -> Iterator[tuple[str, Image.Image]]:
    """Each with its name: `page`, `disguised`, `3 lines` and the like, or `window` where the lines are not known."""
    image = _simulated(source) if source.family == SIMULATED else Image.open(source.path).convert("RGB")
    yield "page", image
    is_small = max(image.size) <= 768 and not source.alto
    if is_small or source.family == SIMULATED:
        return
    if source.family not in ("icdar2013", "arabic-modern"):
        yield "disguised", disguised(image, source.random())
    if source.alto:
        cuts = [(f"{n} lines", strip(image, source.alto, n, source.random(k))) for k, n in enumerate(_LINES_CUT)]
    else:
        count = 1 if source.family in ("icdar2013", "arabic-modern") else 4
        cuts = [("window", window(image, source.random(k))) for k in range(count)]
    for number, (name, cut) in enumerate(cuts):
        random = source.random(number, 1)
        if cut:
            yield name, disguised(cut, random, 0) if random.random() < 0.4 else cut


def disguised(image: Image.Image, random: np.random.Generator, most_cut: float = 0.08) -> Image.Image:
    """Without what tells the scanner: grey, cropped, rescaled by 0.6 to 1, with another gamma and JPEG quality."""
    image = image.convert("L")
    cuts, scale = random.uniform(0, most_cut, 4) * (image.size * 2), random.uniform(0.6, 1)
    image = image.crop((cuts[0], cuts[1], image.width - cuts[2], image.height - cuts[3]))
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.LANCZOS)
    image = image.point(np.rint(255 * np.linspace(0, 1, 256) ** np.exp(random.uniform(-0.4, 0.4))).astype(int).tolist())
    image.save(file := io.BytesIO(), "JPEG", quality=int(random.integers(40, 96)))
    return Image.open(file)


def strip(image: Image.Image, alto: Path, lines: int, random: np.random.Generator) -> Image.Image | None:
    """The box round so many successive lines of one of the page's larger blocks, if it has so many."""
    root = ElementTree.parse(alto).getroot()
    scale = image.width / float(root.find(".//{*}Page").get("WIDTH"))
    blocks = [
        [
            [float(line.get(key, 0)) for key in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
            for line in block.findall("{*}TextLine")
        ]
        for block in root.findall(".//{*}TextBlock")
    ]
    larger = [block for block in blocks if len(block) >= max(lines, max(map(len, blocks)) / 2)]
    if not larger:
        return None
    boxes = scale * np.array(sorted(larger[random.integers(len(larger))], key=lambda box: box[1] + box[3] / 2))
    boxes = boxes[random.integers(len(boxes) - lines + 1) :][:lines]
    return image.crop((*boxes[:, :2].min(axis=0), *np.minimum((boxes[:, :2] + boxes[:, 2:]).max(axis=0), image.size)))


def window(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """A few lines' worth, from the middle of a page or from anywhere in a wide sample."""
    is_page = image.height > 0.8 * image.width
    shares = random.uniform((0.5, 0.08), (0.8, 0.2)) if is_page else random.uniform((0.5, 0.5), (1, 0.7))
    margins = np.array([0.1, 0.2]) * is_page
    corner = random.uniform(margins, 1 - margins - shares)
    return image.crop((*(corner * image.size), *((corner + shares) * image.size)))
