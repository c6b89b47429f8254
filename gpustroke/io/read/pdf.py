"""The pages of a scanned PDF, at the resolution of their scans."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

import pypdfium2 as pdfium
from PIL import Image

from gpustroke.errors import ImageError
from gpustroke.io.read.levels import check_size

_POINTS_AN_INCH, _DPI_WITHOUT_A_SCAN = 72, 300
_LEAST_SCAN = 5000  # pixels
_ONE_THREAD = threading.Lock()  # PDFium is not thread-safe


@contextmanager
def _document(file: IO[bytes]) -> Iterator[Any]:
    try:
        with _ONE_THREAD, closing(pdfium.PdfDocument(file)) as document:
            yield document
    except pdfium.PdfiumError as error:
        raise ImageError(f"the PDF cannot be read: {error}") from error


def count_pages(file: IO[bytes]) -> int:
    with _document(file) as document:
        return len(document)


def read_page(file: IO[bytes], frame: int) -> tuple[Image.Image, float]:
    """The page and its dpi. A plain scan comes out pixel for pixel; layers and masks are rendered."""
    with _document(file) as document:
        page = document[frame]
        width, height = page.get_size()
        scans = list(page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
        # A scan may come in strips or layers, beside a logo of a few pixels.
        largest = max(map(_pixels, scans), default=0)
        large = [scan for scan in scans if _pixels(scan) >= max(largest / 10, _LEAST_SCAN) and _area(scan)]
        pixels_a_point = max((_pixels(scan) / _area(scan) for scan in large), default=0) ** 0.5
        scale = pixels_a_point or _DPI_WITHOUT_A_SCAN / _POINTS_AN_INCH
        check_size(round(width * scale), round(height * scale))
        if len(scans) == 1 and _is_plain(scans[0], width * height):
            image = scans[0].get_bitmap().to_pil().rotate(-page.get_rotation(), expand=True)
        else:
            image = page.render(scale=scale, draw_annots=False).to_pil()
        return image.copy(), scale * _POINTS_AN_INCH


def _area(scan: Any) -> float:
    a, b, c, d, _, _ = scan.get_matrix().get()
    return abs(a * d - b * c)


def _pixels(scan: Any) -> int:
    width, height = scan.get_px_size()
    return width * height


def _is_plain(scan: Any, page_area: float) -> bool:
    """Upright, undistorted, as large as the page, and no stencil."""
    (a, b, c, d, _, _), (width, height) = scan.get_matrix().get(), scan.get_px_size()
    is_upright = a > 0 and d > 0 and b == c == 0 and abs(a * height / (d * width) - 1) < 0.01
    has_colours = scan.get_metadata().colorspace != pdfium.raw.FPDF_COLORSPACE_UNKNOWN
    return is_upright and has_colours and abs(a * d / page_area - 1) < 0.02
