"""Text in pictures."""

from pathlib import Path

from PIL import ImageFont


def typeface(size: int, name: str = "DejaVuSans") -> ImageFont.FreeTypeFont:
    """One that Matplotlib brings along, so that the letters are the same on every machine."""
    from matplotlib import get_data_path  # slow to import

    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", f"{name}.ttf"), size)


def shortened(text: str, most: int) -> str:
    """Its end, since the names of pages differ there."""
    return text if len(text) <= most else f"…{text[1 - most :]}"
