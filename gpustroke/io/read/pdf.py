"""The pages of a scanned PDF, at the resolution of their scans."""

import math
import threading
import warnings
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

import cv2
import numpy as np
import pikepdf
import pypdfium2 as pdfium
from pikepdf import Matrix, Rectangle

from gpustroke.errors import ImageError
from gpustroke.io.read.images import DAMAGE
from gpustroke.io.read.levels import check_size
from gpustroke.io.read.pdf_layers import Layer, finest_scan, page_content, page_layers, units_an_inch
from gpustroke.io.read.resolutions import Resolution, known_dpi
from gpustroke.io.read.scans import Picture, upright

_DPI_WITHOUT_A_SCAN = 300
_ORIENTATIONS = {90: 6, 180: 3, 270: 8}  # EXIF's, for a page's rotation
_INSET = 0.02  # px
_ONE_THREAD = threading.Lock()  # PDFium is not thread-safe


@contextmanager
def _document(file: Any) -> Iterator[tuple[Any, Any]]:
    """As PDFium has it, which draws the pages, and as pikepdf does, which tells what they are made of."""
    try:
        with _ONE_THREAD, closing(pdfium.PdfDocument(file)) as document:
            file.seek(0)
            with warnings.catch_warnings(action="ignore"), pikepdf.open(file) as structure:
                if len(document) != len(structure.pages):
                    raise ImageError("the PDF cannot be read: its list of pages is damaged")
                yield document, structure
    except (pdfium.PdfiumError, pikepdf.PdfError, *DAMAGE) as error:
        raise ImageError(f"the PDF cannot be read: {error}") from error


def count_pages(file: IO[bytes]) -> int:
    with _document(file) as (document, _):
        return len(document)


def page_contents(file: IO[bytes], frames: Collection[int] | None) -> dict[int, str]:
    with _document(file) as (_, structure):
        pages = enumerate(structure.pages)
        return {frame: page_content(page) for frame, page in pages if frames is None or frame in frames}


def read_page(file: IO[bytes], frame: int) -> Picture:
    """A plain scan comes out pixel for pixel; layers and masks are drawn."""
    with _document(file) as (document, structure):
        page, layers, inch = document[frame], page_layers(structure.pages[frame]), units_an_inch(structure.pages[frame])
        box, orientation = Rectangle(*page.get_bbox()), _ORIENTATIONS.get(page.get_rotation())
        scan = finest_scan(layers, box, inch)
        densities = scan.densities if scan else (_DPI_WITHOUT_A_SCAN / inch,) * 2
        is_square = math.isclose(*densities, rel_tol=0.005)
        across, down = densities if is_square else (max(densities),) * 2
        size = max(1, round(box.width * across)), max(1, round(box.height * down))
        check_size(*size)
        images = list(page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        if scan and len(images) == len(layers) == 1 and is_square and _is_plain(scan, box):
            bitmap = images[0].get_bitmap()
        else:
            to_pixels = _pixel_grid(box, across, down, scan)
            to_page = Matrix(box.width / size[0], 0, 0, box.height / size[1], box.llx, box.lly)
            for image in images:
                _snap(image, to_pixels, to_page)
            bitmap = _drawn(page, *size)
        pixels = bitmap.to_numpy()
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB) if bitmap.n_channels > 1 else pixels.copy()
        return Picture(upright(pixels, orientation), Resolution(known_dpi(max(densities) * inch)))


def _is_plain(scan: Layer, page_box: Rectangle) -> bool:
    """Upright, as large as the page, and opaque."""
    a, b, c, d, _, _ = scan.matrix.shorthand
    fills_page = scan.share_of(page_box) > 0.98 and a * d < 1.02 * page_box.width * page_box.height
    return a > 0 and d > 0 and b == c == 0 and fills_page and not scan.is_stencil and not scan.is_masked


def _pixel_grid(page_box: Rectangle, across: float, down: float, scan: Layer | None) -> Matrix:
    """From the page's units to pixels, with the scan's corner on that of a pixel."""
    grid = Matrix(across, 0, 0, down, -page_box.llx * across, -page_box.lly * down)
    x, y = (scan.matrix @ grid).transform((0, 0)) if scan else (0, 0)
    return grid @ Matrix(1, 0, 0, 1, round(x) - x, round(y) - y)


def _snap(image: Any, to_pixels: Matrix, to_page: Matrix) -> None:
    """PDFium stretches an image over every pixel that it touches, and one pixel more blurs all of it."""
    forms, form = Matrix(), image.container
    while form is not None:
        forms = forms @ Matrix(*form.get_matrix().get())
        form = form.container
    placed = Matrix(*image.get_matrix().get()) @ forms @ to_pixels
    origin, right, top = np.rint([placed.transform(corner) for corner in ((0, 0), (1, 0), (0, 1))])
    sides = np.array([right - origin, top - origin])
    if abs(np.linalg.det(sides)) > 0.5:
        insets = _INSET * sides / np.linalg.norm(sides, axis=1, keepdims=True)
        snapped = Matrix(*(sides - 2 * insets).ravel(), *(origin + insets.sum(axis=0)))
        image.set_matrix(pdfium.PdfMatrix(*(snapped @ to_page @ forms.inverse()).shorthand))


def _drawn(page: Any, width: int, height: int) -> Any:
    """Unrotated, and without annotations. `page.render` would round the size up."""
    bitmap = pdfium.PdfBitmap.new_native(width, height, pdfium.raw.FPDFBitmap_BGR)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    pdfium.raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, -page.get_rotation() // 90 % 4, 0)
    return bitmap
