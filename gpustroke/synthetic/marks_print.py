"""A simulated page of an old printed book, with all that must not be taken for a reader's mark."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gpustroke.pictures.lettering import typeface
from gpustroke.synthetic.canvas import smooth_noise

_FONTS = ("STIXGeneral", "DejaVuSerif", "cmr10")
_LETTERS = list("eeeeaaaiiiooouunnnrrrsssttllmmccddpgbhqyfv")
_PAGE = (58, 84)  # letter heights
_FOXING = np.array([0.4, 0.68, 1.0], np.float32)


@dataclass(frozen=True)
class PrintedPage:
    """`light` is RGB as floats. The text runs from `left` to `right` on its `baselines`, in letters `letter` high."""

    light: np.ndarray
    letter: float
    left: float
    right: float
    baselines: np.ndarray


def printed_page(rng: np.random.Generator, letter: float) -> PrintedPage:
    """Simulate text with a head rule, a page number and a side note, on foxed paper through which the verso shows.

    Parameters
    ----------
    rng : numpy.random.Generator
    letter : float
        The height of a small letter in px. The page is 58 such heights wide, and 84 high.

    Returns
    -------
    PrintedPage
    """
    font = typeface(100, rng.choice(_FONTS))
    font = font.font_variant(size=100 * letter / -font.getbbox("x", anchor="ls")[1])
    size = round(_PAGE[0] * letter), round(_PAGE[1] * letter)
    left, right = 10 * letter, size[0] - 10 * letter
    baselines = np.arange(11 * letter, size[1] - 9 * letter, rng.uniform(2.5, 3) * letter)
    recto, verso = (_typeset(rng, font, size, left, right, baselines + shift) for shift in (0, letter))
    black = rng.uniform(0.68, 0.88) * (1 + 0.05 * smooth_noise(recto.shape, letter / 2, rng))
    ink = (1 - black.clip(0, 0.97) * recto) * (
        1 - rng.uniform(0, 0.14) * cv2.GaussianBlur(verso[:, ::-1], (0, 0), letter / 12)
    )
    return PrintedPage(_paper(rng, recto.shape, letter) * ink[..., None], letter, left, right, baselines)


def _typeset(
    rng: np.random.Generator,
    font: ImageFont.FreeTypeFont,
    size: tuple[int, int],
    left: float,
    right: float,
    baselines: np.ndarray,
) -> np.ndarray:
    image = Image.new("L", size)
    draw, pitch = ImageDraw.Draw(image), baselines[1] - baselines[0]

    def word(longest: int = 9) -> str:
        return "".join(rng.choice(_LETTERS, rng.integers(2, longest)))

    for y in baselines:
        words = [word() for _ in range(14)]
        widths = np.array([font.getlength(each) for each in words])
        count = int(((widths + pitch / 4).cumsum() < right - left).sum())
        steps = widths[:count] + (right - left - widths[:count].sum()) / (count - 1)
        for each, x in zip(words, left + steps.cumsum() - steps, strict=False):
            draw.text((x, y), each, 255, font, "ls")
    head = baselines[0] - 1.6 * pitch
    draw.line([(left, head), (right, head)], 255, max(1, round(pitch / 20)))
    draw.text(((left + right) / 2, head - pitch / 2), str(rng.integers(2, 400)), 255, font, "ms")
    for y in baselines[-2:]:
        draw.text((right + pitch / 2, y), word(6), 255, font.font_variant(size=0.85 * font.size), "ls")
    return np.asarray(image, np.float32) / 255


def _paper(rng: np.random.Generator, shape: tuple[int, ...], letter: float) -> np.ndarray:
    """Yellowed, unevenly lit and foxed, with the scanner's bed along one side."""
    yellowing = rng.uniform(0, 1) * np.array([0, 14, 45])
    tone = 1 + 0.025 * smooth_noise(shape, shape[0] / 3, rng) + 0.008 * smooth_noise(shape, letter / 6, rng)
    spots = smooth_noise(shape, 2 * letter, rng) + 0.3 * smooth_noise(shape, letter / 2, rng)
    foxing = (0.25 * (spots - rng.uniform(1.8, 2.6))).clip(0, 0.35)
    tone[:, : round(1.5 * letter)] *= 0.2
    return (tone[..., None] * (1 - foxing[..., None] * _FOXING) * (rng.uniform(195, 235) - yellowing)).astype(
        np.float32
    )
