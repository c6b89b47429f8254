"""The few Chinese, Japanese and Korean letters of a report's names, for a reader whose computer has no such font."""

import base64
import io

from gpustroke.pictures.lettering import east_asian_font, has_character, usual_font


def embedded_font(text: str) -> str | None:
    """As a data URL, if the text needs one."""
    lacking = [each for each in set(text) if not each.isascii() and not has_character(usual_font(), each)]
    if not (wanted := [ord(each) for each in lacking if has_character(east_asian_font(), each)]):
        return None
    from fontTools import subset  # slow to import, and seldom needed

    options = subset.Options(flavor="woff", layout_features=[], name_IDs=["*"])  # The names hold its licence.
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=wanted)
    with subset.load_font(east_asian_font(), options) as font:
        cutter.subset(font)
        subset.save_font(font, file := io.BytesIO(), options)
    return f"data:font/woff;base64,{base64.b64encode(file.getvalue()).decode()}"
