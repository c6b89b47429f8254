"""The images that a PDF page paints, and which of them is the scan. PDFium does not tell of masks or `UserUnit`."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pikepdf
from pikepdf import Matrix, Rectangle

UNIT_SQUARE = Rectangle(0, 0, 1, 1)  # which an image fills
_POINTS_AN_INCH = 72
_LEAST_PIXELS = 256  # a smaller image is a rule or a tint
_LEAST_SHARE_OF_PAGE, _LEAST_SHARE_OF_IMAGES = 0.02, 0.15
_BACKGROUND_DPI, _TEXT_DPI = 200, 600  # at the most, in a layered scan


@dataclass(frozen=True)
class Layer:
    """An image with its masks. `size` is that of the finest of them, and `matrix` places it on the page."""

    size: tuple[int, int]
    matrix: Matrix
    parts: list[Any]
    is_stencil: bool = False
    is_masked: bool = False

    @property
    def box(self) -> Rectangle:
        return self.matrix.transform(UNIT_SQUARE)

    @property
    def densities(self) -> tuple[float, float]:
        """Its pixels in one unit of the page, across and down."""
        a, b, c, d, _, _ = self.matrix.shorthand
        along_rows, along_columns = self.size[0] / math.hypot(a, b), self.size[1] / math.hypot(c, d)
        return (along_rows, along_columns) if abs(a) >= abs(b) else (along_columns, along_rows)

    def share_of(self, page_box: Rectangle) -> float:
        box = self.box
        width = min(box.urx, page_box.urx) - max(box.llx, page_box.llx)
        height = min(box.ury, page_box.ury) - max(box.lly, page_box.lly)
        return max(width, 0) * max(height, 0) / (page_box.width * page_box.height)


def units_an_inch(page: Any) -> float:
    return _POINTS_AN_INCH / (float(page.get("/UserUnit", 1)) or 1)


def page_layers(page: Any) -> list[Layer]:
    painted = _painted(page, page.get("/Resources", {}), Matrix(), ())
    return [layer for layer in painted if layer.matrix.a * layer.matrix.d != layer.matrix.b * layer.matrix.c]


def finest_scan(layers: list[Layer], page_box: Rectangle, inch: float) -> Layer | None:
    """The layer whose resolution the page gets. A scan may come in strips or layers, and a stamp may be finer."""
    layers = [layer for layer in layers if math.prod(layer.size) >= _LEAST_PIXELS and layer.share_of(page_box)]
    layers.sort(key=lambda layer: -max(layer.densities))
    covered = min(1, sum(layer.share_of(page_box) for layer in layers))
    if covered < _LEAST_SHARE_OF_PAGE:
        return None
    as_fine = 0.0
    for scan in layers:
        as_fine += scan.share_of(page_box)
        if as_fine >= _LEAST_SHARE_OF_IMAGES * covered:
            break
    # Over a coarse background a stencil is the writing, however little of it there is.
    if round(max(scan.densities) * inch) <= _BACKGROUND_DPI:
        stencils = (each for each in layers if each.is_stencil and round(max(each.densities) * inch) <= _TEXT_DPI)
        return max([scan, *stencils], key=lambda layer: max(layer.densities))
    return scan


def page_content(page: Any) -> str:
    """A hash of its images and their places. What else it draws counts only without a scan, as OCR adds text."""
    layers = page_layers(page)
    numbers = [*page.cropbox, page.get("/Rotate", 0), units_an_inch(page)]
    numbers += [number for layer in layers for number in layer.matrix.shorthand]
    hashed = hashlib.sha256(" ".join(f"{float(number):.2f}" for number in numbers).encode())
    for part in (part for layer in layers for part in layer.parts):
        hashed.update(part.read_raw_bytes())
    if not finest_scan(layers, Rectangle(page.mediabox), units_an_inch(page)):
        objects = dict(page.get("/Resources", {}).get("/XObject", {}).items())
        for stream in (page.as_form_xobject(), *objects.values()):
            hashed.update(stream.read_raw_bytes())
    return hashed.hexdigest()


def _painted(content: Any, resources: Any, matrix: Matrix, within: tuple[Any, ...]) -> Iterator[Layer]:
    """`within` holds the forms on the way here, so that one which paints itself ends."""
    saved = []
    for step in pikepdf.parse_content_stream(content, "q Q cm Do BI ID EI"):
        operator = str(step.operator)
        if isinstance(step, pikepdf.ContentStreamInlineImage):
            yield Layer(step.iimage.size, matrix, [step.iimage], step.iimage.image_mask)
        elif operator == "q":
            saved.append(matrix)
        elif operator == "Q" and saved:
            matrix = saved.pop()
        elif operator == "cm" and len(step.operands) == 6:
            matrix = Matrix(*map(float, step.operands)) @ matrix
        elif operator == "Do" and step.operands:
            painted = resources.get("/XObject", {}).get(str(step.operands[-1]), {})
            if painted.get("/Subtype") == "/Image":
                yield _layer(painted, matrix)
            elif painted.get("/Subtype") == "/Form" and painted.objgen not in within:
                inner = Matrix(*map(float, painted.get("/Matrix", Matrix().shorthand))) @ matrix
                yield from _painted(painted, painted.get("/Resources", resources), inner, (*within, painted.objgen))


def _layer(image: Any, matrix: Matrix) -> Layer:
    masks = [image[key] for key in ("/SMask", "/Mask") if key in image]
    parts = [image, *(mask for mask in masks if isinstance(mask, pikepdf.Stream))]
    size = max(int(part.Width) for part in parts), max(int(part.Height) for part in parts)
    is_stencil = any(part.get("/ImageMask") for part in parts)
    return Layer(size, matrix, parts, is_stencil, bool(masks or image.get("/SMaskInData")))
