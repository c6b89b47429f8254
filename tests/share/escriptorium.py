"""What eScriptorium takes from a file, by the rules that its source has in `imports/parsers.py`.

It needs a database and a queue to run, so the tests follow its rules instead: where it looks, and what it converts.
"""

import re

from lxml import etree

_SCHEMAS = re.compile(
    r"http://schema\.primaresearch\.org/PAGE/gts/pagecontent/201[36-9]-07-15/pagecontent\.xsd"
    r"|http://www\.loc\.gov/standards/alto/v4/alto(-4-[0-2])?\.xsd"
)


def imported(path):
    """The image's name, and by id the blocks (type, outline) and lines (block, type, outline, baseline, text)."""
    root = etree.parse(path).getroot()
    assert _SCHEMAS.fullmatch(root.get("{http://www.w3.org/2001/XMLSchema-instance}schemaLocation").split(" ")[-1])
    return _alto(root) if "alto" in root.nsmap[None] else _page(root)


def _page(root):
    def kind(element):
        custom = re.search(r"structure ?\{.*?type: ?(.+);", element.get("custom", ""))
        return element.get("type") or (custom and custom[1])

    def points(element, name):
        found = element.find(name, root.nsmap)
        return None if found is None else [tuple(map(int, p.split(","))) for p in found.get("points").split(" ")]

    page, blocks, lines = root.find("Page", root.nsmap), {}, {}
    for block in page.findall("TextRegion", root.nsmap):
        if not block.get("id").startswith("eSc_dummyblock_"):
            blocks[block.get("id")] = kind(block), points(block, "Coords")
        for line in block.findall("TextLine", root.nsmap):
            place = "Word/TextEquiv/Unicode" if line.findall("Word", root.nsmap) else "TextEquiv/Unicode"
            text = " ".join(each.text or "" for each in line.findall(place, root.nsmap))
            lines[line.get("id")] = block.get("id"), kind(line), points(line, "Coords"), points(line, "Baseline"), text
    return page.get("imageFilename"), blocks, lines


def _alto(root):
    labels = {tag.get("ID"): tag.get("LABEL") for tag in root.findall("Tags/*", root.nsmap)}

    def kind(element):
        return labels.get(element.get("TAGREFS", "").split(" ")[0])

    def points(text):
        numbers = [float(number) for number in text.strip().split(" ")]
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def outline(element):
        if (polygon := element.find("Shape/Polygon", root.nsmap)) is not None:
            return points(polygon.get("POINTS"))
        x, y, width, height = (float(element.get(name)) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT"))
        return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]

    blocks, lines = {}, {}
    for block in root.findall("Layout/Page/PrintSpace//TextBlock", root.nsmap):
        if not block.get("ID").startswith("eSc_dummyblock_"):
            blocks[block.get("ID")] = kind(block), outline(block)
        for line in block.findall("TextLine", root.nsmap):
            strings = line.findall("String", root.nsmap)
            # Without a baseline it makes one from the strings' places, and fails if they have none.
            assert line.get("BASELINE") or all(each.get("HPOS") for each in strings)
            baseline = line.get("BASELINE") and points(line.get("BASELINE"))
            text = " ".join(each.get("CONTENT") for each in strings)
            lines[line.get("ID")] = block.get("ID"), kind(line), outline(line), baseline, text
    return root.find("Description/sourceImageInformation/fileName", root.nsmap).text, blocks, lines
