"""The few rare letters of a report's names and labels, for a reader whose computer has no font with them."""

import base64
import io
import string

from gpustroke.pictures.lettering import further_fonts, has_character, usual_font


def embedded_fonts(text: str) -> list[str]:
    """As data URLs, cut down to what the text needs."""
    lacking = {each for each in set(text) if not each.isascii() and not has_character(usual_font(), each)}
    urls = []
    for font in further_fonts():
        if wanted := {each for each in lacking if has_character(font, each)}:
            # A browser takes a letter and its combining mark from one font.
            urls.append(_cut(font, wanted | set(string.ascii_letters)))
            lacking -= wanted
    return urls


def _cut(font: str, characters: set[str]) -> str:
    from fontTools import subset  # slow to import, and seldom needed

    options = subset.Options(flavor="woff", name_IDs=["*"])  # The names hold its licence.
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=list(map(ord, characters)))
    with subset.load_font(font, options) as loaded:
        cutter.subset(loaded)
        subset.save_font(loaded, file := io.BytesIO(), options)
    return f"data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()}"
