import io

import numpy as np
import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pikepdf import Name

from gpustroke.errors import ImageError
from gpustroke.io.read import pdf
from gpustroke.io.read.reading import read_source
from gpustroke.io.read.scans import scan_of

INK = np.random.default_rng(0).random((160, 120)) < 0.3  # Noise shows the least blur.
SCAN = np.where(INK, 30, 225).astype(np.uint8)
FULL = "21.6 0 0 28.8 0 0 cm"  # the page, at 400 dpi


class Book:
    def __init__(self):
        self.pdf = pikepdf.new()

    def image(self, pixels, **entries):
        """A boolean array is a stencil, or with `ColorSpace` an image of one bit."""
        is_bits = pixels.dtype == bool
        kind = {"ImageMask": True} if is_bits and "ColorSpace" not in entries else {"ColorSpace": Name.DeviceGray}
        size = {"Width": pixels.shape[1], "Height": pixels.shape[0], "BitsPerComponent": 1 if is_bits else 8}
        content = np.packbits(pixels, axis=1) if is_bits else pixels
        return self.pdf.make_stream(content.tobytes(), Subtype=Name.Image, **size | kind | entries)

    def form(self, content, matrix, **painted):
        resources = {"/XObject": {f"/{name}": each for name, each in painted.items()}}
        box = [-9999, -9999, 9999, 9999]
        return self.pdf.make_stream(content.encode(), Subtype=Name.Form, BBox=box, Matrix=matrix, Resources=resources)

    def page(self, content, entries=(), **painted):
        page = self.pdf.add_blank_page()
        page.MediaBox = [0, 0, 21.6, 28.8]
        page.Contents = self.pdf.make_stream(content.encode("latin-1"))
        page.Resources = {"/XObject": {f"/{name}": each for name, each in painted.items()}}
        for key, value in dict(entries).items():
            page[f"/{key}"] = value
        return self

    def file(self, **options):
        self.pdf.save(file := io.BytesIO(), **options)
        return file

    def scan(self):
        return scan_of(pdf.read_page(self.file(), 0))


def flat(level, factor):
    return np.full((160 // factor, 120 // factor), level, np.uint8)


def layered(book, mask_kind, ink=INK):
    mask = book.image(~ink) if mask_kind == "Mask" else book.image(ink, ColorSpace=Name.DeviceGray)
    return book.page(f"{FULL} /B Do /F Do", B=book.image(flat(225, 4)), F=book.image(flat(30, 8), **{mask_kind: mask}))


def strips(book):
    content = " ".join(f"q 21.6 0 0 1.8 0 {27 - 1.8 * row:.1f} cm /S{row} Do Q" for row in range(16))
    return book.page(content, **{f"S{row}": book.image(SCAN[10 * row : 10 * row + 10]) for row in range(16)})


def nested_forms(book):
    inner = book.form("120 0 0 160 0 0 cm /I Do", [0.5, 0, 0, 0.5, 0, 0], I=book.image(SCAN))
    return book.page("0.09 0 0 0.09 0 0 cm /F Do", F=book.form("2 0 0 2 0 0 cm /F Do", [2, 0, 0, 2, 0, 0], F=inner))


FORMS = {
    "stencil mask": lambda book: layered(book, "Mask"),
    "soft mask": lambda book: layered(book, "SMask"),
    "stencil": lambda book: book.page(f"{FULL} /B Do 0.1176 g /T Do", B=book.image(flat(225, 4)), T=book.image(~INK)),
    "strips": strips,
    "nested forms": nested_forms,
    "user unit": lambda book: book.page(
        "2.16 0 0 2.88 0 0 cm /I Do", {"MediaBox": [0, 0, 2.16, 2.88], "UserUnit": 10}, I=book.image(SCAN)
    ),
    "inline": lambda book: book.page(f"{FULL} BI /W 120 /H 160 /CS /G /BPC 8 ID {SCAN.tobytes().decode('latin-1')} EI"),
    "inverted": lambda book: book.page(f"{FULL} /I Do", I=book.image(255 - SCAN, Decode=[1, 0])),
    "lying": lambda book: book.page("0 -28.8 21.6 0 0 28.8 cm /I Do", I=book.image(np.rot90(SCAN))),
    "half of an opening": lambda book: book.page(
        "43.2 0 0 28.8 0 0 cm /I Do",
        {"MediaBox": [0, 0, 43.2, 28.8], "CropBox": [21.6, 0, 43.2, 28.8]},
        I=book.image(np.hstack([0 * SCAN, SCAN])),
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_every_form_of_a_scan_gives_its_pixels_and_resolution(form, rotation):
    book = FORMS[form](Book())
    book.pdf.pages[0].Rotate = rotation
    scan = book.scan()
    assert scan.dpi == 400
    np.testing.assert_array_equal(scan.grey, np.rot90(SCAN, -rotation // 90))


@given(st.floats(1, 9), st.floats(1, 9))
def test_a_scan_within_margins_is_not_blurred(left, bottom):
    book = Book()
    content = f"21.6 0 0 28.8 {left:.3f} {bottom:.3f} cm /I Do"
    grey = book.page(content, {"MediaBox": [0, 0, 33.3, 41.7]}, I=book.image(SCAN)).scan().grey
    np.testing.assert_array_equal(grey[grey < 255], SCAN.ravel())


@pytest.mark.parametrize("stamp", [SCAN[:120], INK[:120]], ids=["grey", "stencil"])
def test_a_fine_stamp_does_not_enlarge_the_page(stamp):
    book = Book()
    scan = book.page(f"q {FULL} /I Do Q 5.4 0 0 5.4 0 0 cm /S Do", I=book.image(SCAN), S=book.image(stamp)).scan()
    assert scan.dpi == 400
    np.testing.assert_array_equal(scan.grey[:130], SCAN[:130])


def test_a_few_words_over_a_coarse_background_keep_their_resolution():
    book = Book()
    book.page(f"q {FULL} /B Do Q 7.2 0 0 1.8 0 0 cm /T Do", B=book.image(flat(225, 4)), T=book.image(~INK[:10, :40]))
    np.testing.assert_array_equal(book.scan().grey[150:, :40] < 128, INK[:10, :40])


def test_what_a_mask_hides_is_white():
    book = Book()
    book.page(f"{FULL} /I Do", I=book.image(flat(30, 1), SMask=book.image(INK, ColorSpace=Name.DeviceGray)))
    np.testing.assert_array_equal(book.scan().grey, np.where(INK, 30, 255))


def test_a_fax_gets_square_pixels():
    book = Book()
    scan = book.page(f"{FULL} /I Do", I=book.image(SCAN[::2])).scan()
    assert (scan.grey.shape, scan.dpi) == (SCAN.shape, 400)


def test_a_page_without_a_scan_is_drawn_at_300_dpi():
    book = Book()
    scan = book.page("0 0 7.2 7.2 re f 1 0 0 1 20 20 cm /L Do", L=book.image(SCAN)).scan()
    assert (scan.grey.shape, scan.dpi, scan.grey[-30:, :30].max()) == ((120, 90), 300, 0)


def test_a_pages_content_is_its_images_and_where_they_lie():
    book = layered(layered(Book(), "Mask"), "Mask", ~INK)
    FORMS["half of an opening"](FORMS["half of an opening"](book)).page("0 0 1 1 re f").page("0 0 2 2 re f")
    book.pdf.pages[2].CropBox = [0, 0, 21.6, 28.8]
    before = pdf.page_contents(book.file(), None)
    assert len(set(before.values())) == 6
    del book.pdf.pages[0]
    book.pdf.pages[0].contents_add(b"BT 3 Tr ET")
    assert list(pdf.page_contents(book.file(), None).values()) == list(before.values())[1:]


def test_only_a_password_for_opening_stops_it():
    book = strips(Book())
    assert pdf.read_page(book.file(encryption=pikepdf.Encryption(owner="a")), 0).size == (120, 160)
    with pytest.raises(ImageError, match="password"):
        pdf.read_page(book.file(encryption=pikepdf.Encryption(owner="a", user="b")), 0)


def test_the_faulty_samples_have_the_ink_of_the_plain_one(data):
    plain = read_source(str(data / "faults/pdf/plain.pdf"))
    for path in (data / "faults/pdf").iterdir():
        scan = read_source(str(path))
        assert (scan.grey.shape, scan.dpi) == ((1600, 1200), 400)
        np.testing.assert_array_equal(scan.grey < 128, plain.grey < 128)
