"""Where the print stands on a leaf, how far it is turned, and where the leaf ends."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy import ndimage

from gpustroke.backend import filters
from gpustroke.imaging.components import Components
from gpustroke.marks.found import mean_over, painted, sides
from gpustroke.marks.leaf import Leaf, stretched
from gpustroke.marks.seams import beyond_seams

_CORE, _FULL_TONE = 0.5, 0.75  # of the print's darkness
_LETTER_HEIGHTS, _LONGEST_WORD = (0.55, 2.6), 14  # letters
_PICTURE_INK = 0.65  # letters: the area of a picture's ink over its diagonal, where a line has its width
_BLOCK_AREA = 45  # square letters: less is a page number, a catchword or a note
_BED_TONE = 0.55
_CELLS_A_LETTER = 4
_FEW = 0.015  # of the letters
_WIRY = 0.88  # of the print's stroke width: a tall blot that is thinner is no letter
_LARGEST_BLANK = 0.1  # of the image
_USUAL_SHARPNESS = 1.5
# Another ink lies further from the print's colour than so many times the scatter of its letters.
_SCATTERS, _COLOUR_TOLERANCES = 3, (0.11, 0.25)
_SKEWS = np.radians(np.arange(-80, 81) / 10)


@dataclass(frozen=True)
class Layout:
    """Masks of bytes at the leaf's size: the `pictures` (woodcuts, ornaments), the `block` that they and the
    letters fill, the `type_area` that takes in its blanks too, and the `bed` around the leaf.

    `skew` is the slope of the lines in radians, y downwards.

    `colour`, `stem` and `sharpness` are the print's, as `colour_of`, `stroke_widths` and `sharpness_of` give them.
    """

    pictures: np.ndarray
    block: np.ndarray
    type_area: np.ndarray
    bed: np.ndarray
    skew: float
    colour: np.ndarray
    colour_tolerance: float
    stem: float
    sharpness: float
    letters_touch: bool


def find_layout(leaf: Leaf) -> Layout:
    dark, bed = leaf.darkness > _CORE * leaf.print_level, _bed(leaf)
    blots = Components.of(dark)
    stems, (totals, peaks) = stroke_widths(blots, dark), blots.summarize(leaf.darkness)
    is_letter, is_picture = _sorted_print(blots, peaks, leaf, bed)
    stem = float(np.median(stems[is_letter])) if is_letter.any() else leaf.letter / 5
    is_letter &= (sides(blots)[1] < 1.7 * leaf.letter) | (stems > _WIRY * stem)
    sturdy = painted(blots, is_picture | (is_letter & (stems > _WIRY * stem)))
    block, type_area, pictures = _regions(
        painted(blots, is_letter | is_picture), sturdy, painted(blots, is_picture), leaf
    )
    is_body = is_letter & (mean_over(blots, block) > 0.5)
    colour, scatter, sharpness = np.zeros(2), 0.0, _USUAL_SHARPNESS
    if is_body.any():
        colours = colour_of(blots, leaf)[is_body]
        colour = np.median(colours, axis=0)
        scatter = float(np.quantile(np.hypot(*(colours - colour).T), 0.75))
        sharpness = float(np.median(sharpness_of(blots, dark, totals, leaf)[is_body]))
    return Layout(
        pictures=pictures,
        block=block,
        type_area=type_area,
        bed=bed | beyond_seams(leaf, type_area),
        skew=_skew(blots.boxes[is_body], leaf),
        colour=colour,
        colour_tolerance=float(np.clip(_SCATTERS * scatter, *_COLOUR_TOLERANCES)),
        stem=stem,
        sharpness=sharpness,
        letters_touch=np.count_nonzero(sides(blots)[0, is_body] > 3 * leaf.letter) > _FEW * is_body.sum() + 2,
    )


def _regions(printed: np.ndarray, sturdy: np.ndarray, pictures: np.ndarray, leaf: Leaf) -> list[np.ndarray]:
    """The block, the type area and the pictures. Their wide closings are done on a coarse grid."""
    step = min(2 ** int(np.log2(max(1, leaf.letter / _CELLS_A_LETTER))), 2 ** int(np.log2(min(printed.shape))))
    coarse, (height, width) = replace(leaf, letter=leaf.letter / step), printed.shape
    printed, sturdy, pictures = (
        (filters.shrink(m * 255, step) > 0).view(np.uint8) for m in (printed, sturdy, pictures)
    )
    block = _block(printed, sturdy, coarse)
    regions = block, _type_area(block, coarse), _filled(_closed(pictures, coarse, 3, 3))
    grown = (stretched(region, step * region.shape[1], step * len(region)) for region in regions)
    return [np.ascontiguousarray(region[:height, :width]) for region in grown]


def _sorted_print(blots: Components, peaks: np.ndarray, leaf: Leaf, bed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which blots are letters, and which are pictures. `peaks` is the darkest of each."""
    width, height = sides(blots) / leaf.letter
    is_print = peaks > _FULL_TONE * leaf.print_level
    is_print &= (mean_over(blots, bed) < 0.1) & leaf.has_print
    is_letter = is_print & (height > _LETTER_HEIGHTS[0]) & (height < _LETTER_HEIGHTS[1]) & (width < _LONGEST_WORD)
    is_dense = blots.areas > _PICTURE_INK * np.hypot(width, height) * leaf.letter**2
    is_dense &= (height < 2.5 * width) | (blots.areas > 0.4 * width * height * leaf.letter**2)  # not two bold lines
    # A word with a line of ink through its feet is one large blot too, but a flat one.
    is_flat = (height < 3.5) & (width > 2 * height)
    return is_letter | (is_print & is_dense & is_flat), is_print & is_dense & ~is_letter & ~is_flat & (width > 2)


def sharpness_of(blots: Components, mask: np.ndarray, totals: np.ndarray, leaf: Leaf) -> np.ndarray:
    """The slope of the darkness at each blot's rim, over its mean darkness. `totals` is the sum of that."""
    rim = mask.view(np.uint8) - filters.erode(mask.view(np.uint8), 1)
    slopes = blots.summarize(leaf.edges * rim)[0] / np.maximum(blots.summarize(rim)[0], 1)
    return slopes / np.maximum(totals / blots.areas, 1)


def _filled(pictures: np.ndarray) -> np.ndarray:
    """Fill the blanks within a picture, but not the page within an ornamental border."""
    if not pictures.any():
        return pictures
    blanks = Components.of(pictures == 0, diagonals=False)
    return pictures | painted(blanks, ~blanks.touch_border & (blanks.areas < _LARGEST_BLANK * pictures.size))


def colour_of(blots: Components, leaf: Leaf) -> np.ndarray:
    """(components, 2): the `hue` of each."""
    return hue(*(blots.summarize(channel)[0] for channel in leaf.channels))


def hue(red: np.ndarray, green: np.ndarray, blue: np.ndarray) -> np.ndarray:
    """How much more red, and blue, than green is absorbed, as a share of the mean, along a new last axis."""
    return np.stack([red - green, blue - green], axis=-1) / np.maximum((red + green + blue) / 3, 1)[..., None]


def stroke_widths(blots: Components, mask: np.ndarray) -> np.ndarray:
    """Twice the area over the perimeter, which is counted as the pixels that touch paper."""
    mask = mask.view(np.uint8)
    inner = cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
    return 2 / np.maximum(1 - mean_over(blots, inner), 1e-3)


def _closed(mask: np.ndarray, leaf: Leaf, width: float, height: float) -> np.ndarray:
    """With paper assumed beyond the image, so that no margin closes against its edge."""
    if not mask.any():
        return mask
    window = leaf.window(width, height)
    down, across = window.shape
    padded = cv2.copyMakeBorder(mask, down, down, across, across, cv2.BORDER_CONSTANT)
    return np.ascontiguousarray(cv2.morphologyEx(padded, cv2.MORPH_CLOSE, window)[down:-down, across:-across])


def _block(printed: np.ndarray, sturdy: np.ndarray, leaf: Leaf) -> np.ndarray:
    """Lines of letters, closed downwards. A short line with hardly a sturdy letter may be a note in black ink."""
    lines = cv2.morphologyEx(_closed(printed, leaf, 2.2, 0), cv2.MORPH_OPEN, leaf.window(2.5, 0))
    rows = Components.of(lines.view(bool))
    is_sturdy = rows.summarize(sturdy)[0] > 0.25 * rows.summarize(printed)[0]
    lines = painted(rows, is_sturdy | (sides(rows)[0] > _LONGEST_WORD * leaf.letter))
    regions = Components.of(_closed(lines | (printed & cv2.dilate(lines, leaf.window(1, 1.5))), leaf, 0, 3).view(bool))
    return painted(regions, regions.areas > _BLOCK_AREA * leaf.letter**2)


def _type_area(block: np.ndarray, leaf: Leaf) -> np.ndarray:
    """Paragraphs and headings with the blanks between them, less the ends of single lines that stick out."""
    paragraphs = cv2.morphologyEx(block, cv2.MORPH_OPEN, leaf.window(0, 4))
    headings = cv2.morphologyEx(block - paragraphs, cv2.MORPH_OPEN, leaf.window(9, 0))
    return _closed(_closed(paragraphs | headings, leaf, 0, 25), leaf, 5, 0)


def _bed(leaf: Leaf) -> np.ndarray:
    """What is far darker than the leaf and reaches the image's edge: the scanner's bed and the binding."""
    regions = Components.of(leaf.paper < _BED_TONE * np.quantile(leaf.paper[::8, ::8], 0.8))
    return cv2.dilate(painted(regions, regions.touch_border), leaf.window(1, 1))


def _skew(boxes: np.ndarray, leaf: Leaf) -> float:
    """The angle at which the feet of the letters fall into the fewest rows."""
    if len(boxes) < 10:
        return 0.0
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]
    rows = (y - np.tan(_SKEWS)[:, None] * x) / (leaf.letter / 20)
    rows = (rows - rows.min()).astype(int)
    count = rows.max() + 1
    feet = np.bincount((rows + count * np.arange(len(rows))[:, None]).ravel(), minlength=count * len(rows))
    feet = ndimage.gaussian_filter1d(feet.reshape(len(rows), count).astype(np.float32), 1.5, axis=1)
    return float(_SKEWS[(feet**2).sum(axis=1).argmax()])
