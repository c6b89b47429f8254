"""Text in pictures. Names come in any script, so each character is set in the first font that has it."""

import logging
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any

from PIL import ImageDraw, ImageFont

log = logging.getLogger("gpustroke")


def usual_font(name: str = "DejaVuSans") -> str:
    """The file of one that Matplotlib brings along, so that the letters are the same on every machine."""
    from matplotlib import get_data_path  # slow to import

    return str(Path(get_data_path(), "fonts", "ttf", f"{name}.ttf"))


def further_fonts() -> list[str]:
    """For medieval abbreviations and Devanagari, and for Chinese, Japanese and Korean."""
    return [
        str(files("fontpkg_noto_sans") / "files/NotoSans[wdth,wght].ttf"),
        str(files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf"),
    ]


def any_font(character: str) -> str | None:
    """The fonts that come with gpustroke cover most scripts. For the others, those of this computer are asked."""
    own = next((font for font in (usual_font(), *further_fonts()) if has_character(font, character)), None)
    return own or next((font for font in _installed_fonts() if has_character(font, character)), None)


def typeface(size: int, name: str = "DejaVuSans") -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(usual_font(name), size)


def font_runs(text: str) -> list[tuple[str, str]]:
    """The pieces of a line of text, each with the file of its font. An accent or a space goes with what it follows."""
    fonts: list[str] = []
    for character in text:
        follows = fonts and unicodedata.category(character)[0] in "MZC" and has_character(fonts[-1], character)
        fonts.append(fonts[-1] if follows else _font_for(character))
        # A mark sits right only on a letter of its own font.
        if len(fonts) > 1 and unicodedata.combining(character) and has_character(fonts[-1], text[len(fonts) - 2]):
            fonts[-2] = fonts[-1]
    runs = groupby(zip(text, fonts, strict=True), key=lambda pair: pair[1])
    return [("".join(character for character, _ in run), font) for font, run in runs]


def text_width(text: str, size: int) -> float:
    return sum(_sized(font, size).getlength(piece) for piece, font in font_runs(text))


def draw_text(pen: ImageDraw.ImageDraw, corner: tuple[float, float], text: str, size: int) -> None:
    """One line in black, from its top left corner."""
    x, baseline = corner[0], corner[1] + size
    for piece, font in font_runs(" ".join(text.splitlines())):
        pen.text((x, baseline), piece, "black", _sized(font, size), anchor="ls")
        x += _sized(font, size).getlength(piece)


def shortened(text: str, most: int) -> str:
    """Its end, since the names of pages differ there."""
    return text if len(text) <= most else f"…{text[1 - most :]}"


@lru_cache(32)
def _sized(font: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, size)


@cache
def _font_for(character: str) -> str:
    if character.isascii() or unicodedata.category(character) in ("Cc", "Cf", "Cs"):
        return usual_font()
    if font := any_font(character):
        return font
    _warn_once(unicodedata.name(character, "unnamed").split()[0].title())
    return usual_font()


@cache
def _warn_once(script: str) -> None:
    log.warning("No font on this computer has the %s letters of a name. Install one, such as Noto Sans.", script)


@cache
def _installed_fonts() -> list[str]:
    """The plain ones first. Matplotlib's own list of them would miss one that was installed a moment ago."""
    from matplotlib.font_manager import findSystemFonts

    usable = (font for font in findSystemFonts() if "lastresort" not in font.lower() and "emoji" not in font.lower())
    return sorted(usable, key=lambda font: (any(word in font.lower() for word in ("bold", "italic", "serif")), font))


def has_character(font: str, character: str) -> bool:
    try:
        return bool(_opened(font).get_char_index(ord(character)))
    except (OSError, RuntimeError):
        return False


@lru_cache(16)
def _opened(font: str) -> Any:
    from matplotlib.ft2font import FT2Font

    return FT2Font(font)
