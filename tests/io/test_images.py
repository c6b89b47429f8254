import io

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

import gpustroke
from gpustroke.errors import ImageError, UsageError
from gpustroke.io.read import images
from gpustroke.io.read.reading import read_source, source_frames
from tests.drawing import bars, save

PAGE = bars(2)
RGB = np.dstack([PAGE] * 3)
WIDE = PAGE.astype(np.uint16) * 257


def pillow(image, **options):
    return lambda path: image.save(path, **options)


def tiff(pixels, **options):
    return lambda path: tifffile.imwrite(path, pixels, **options)


def turned(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    return exif


def pyramid(path, flag=1):
    with tifffile.TiffWriter(path) as writer:
        writer.write(PAGE, tile=(32, 32))
        writer.write(PAGE[::2, ::2], subfiletype=flag)


def lossless_pdf(path, rotation=0):
    import pypdfium2 as pdfium

    pixels = Image.fromarray(np.rot90(PAGE, rotation // 90).copy())
    document = pdfium.PdfDocument.new()
    page, image = document.new_page(*(side * 72 / 300 for side in pixels.size)), pdfium.PdfImage.new(document)
    image.set_bitmap(pdfium.PdfBitmap.from_pil(pixels))
    image.set_matrix(pdfium.PdfMatrix().scale(*page.get_size()))
    page.insert_obj(image)
    page.gen_content()
    page.set_rotation(rotation)
    document.save(path)


LOSSLESS = {
    "rgb.png": pillow(Image.fromarray(RGB)),
    "palette.png": pillow(Image.fromarray(PAGE).convert("P")),
    "alpha.png": pillow(Image.fromarray(np.dstack([0 * RGB, 255 - PAGE]))),
    "16-bit.png": pillow(Image.fromarray(WIDE)),
    "turned.png": pillow(Image.fromarray(np.rot90(PAGE)), exif=turned(6)),
    "turned.tif": pillow(Image.fromarray(np.rot90(PAGE)), exif=turned(6)),
    "cmyk.tif": pillow(Image.fromarray(RGB).convert("CMYK")),
    "16-bit.tif": tiff(WIDE, byteorder=">"),
    "12-bit.tif": tiff(np.rint(PAGE * (4095 / 255)).astype(np.uint16)),
    "16-bit-rgb.tif": tiff(np.dstack([WIDE] * 3), compression="lzw"),
    "float.tif": tiff(PAGE / np.float32(255)),
    "white-is-zero.tif": tiff(255 - PAGE, photometric="miniswhite"),
    "white-is-zero-16.tif": tiff(65535 - WIDE, photometric="miniswhite"),
    "big.tif": tiff(RGB, bigtiff=True, tile=(32, 32), compression="zlib"),
    "pyramid.tif": pyramid,
    "unflagged-pyramid.tif": lambda path: pyramid(path, flag=0),
    "big-endian-big.tif": tiff(PAGE, bigtiff=True, byteorder=">"),
    "16-bit-planar.tif": tiff(np.stack([WIDE] * 3), photometric="rgb", planarconfig="separate"),
    "12-bit-rgb.tif": tiff(np.rint(RGB * (4095 / 255)).astype(np.uint16)),
    "16-bit-alpha.tif": tiff(np.dstack([0 * WIDE, 65535 - WIDE]), extrasamples=["unassalpha"]),
    "grey.jp2": pillow(Image.fromarray(PAGE)),
    "16-bit.jp2": lambda path: path.write_bytes(imagecodecs.jpeg2k_encode(WIDE, reversible=True)),
    "16-bit-rgb.jp2": lambda path: path.write_bytes(imagecodecs.jpeg2k_encode(np.dstack([WIDE] * 3), reversible=True)),
    "scan.pdf": lossless_pdf,
    "turned.pdf": lambda path: lossless_pdf(path, 90),
}


@pytest.mark.parametrize("name", LOSSLESS)
def test_every_lossless_form_gives_the_same_pixels_and_tables(tmp_path, name):
    LOSSLESS[name](tmp_path / name)
    page = gpustroke.analyze(tmp_path / name)
    np.testing.assert_array_equal(page.grey, PAGE)
    columns = ["x", "y", "width_px", "bending"]
    assert page.endings[columns].equals(gpustroke.analyze(PAGE).endings[columns])


def test_white_in_16_bit_jpeg_2000_stays_white(tmp_path):
    (tmp_path / "a.jp2").write_bytes(imagecodecs.jpeg2k_encode(np.full((40, 40, 3), 65535, np.uint16), reversible=True))
    assert read_source(str(tmp_path / "a.jp2")).grey.min() == 255


@pytest.mark.parametrize("name", ["g4.tif", "g4.pdf"])
def test_group_4_keeps_black_black(tmp_path, name):
    Image.fromarray(PAGE > 128).save(tmp_path / name, compression="group4", resolution=300)
    np.testing.assert_array_equal(read_source(str(tmp_path / name)).grey > 128, PAGE > 128)


@pytest.mark.parametrize(("stated", "known"), [(72, None), (96, None), (100, 100), (600, 600)])
def test_a_resolution_under_100_dpi_is_a_placeholder(tmp_path, stated, known):
    page = gpustroke.analyze(save(tmp_path / "a.png", PAGE, dpi=(stated, stated)))
    assert page.scan.dpi == (known and pytest.approx(known, abs=0.02))
    assert page.strokes.width_mm.isna().all() == (known is None)


def test_a_pdf_gives_the_resolution_of_its_scan(tmp_path):
    lossless_pdf(tmp_path / "a.pdf")
    assert read_source(str(tmp_path / "a.pdf")).dpi == 300


@pytest.mark.parametrize("layout", ["frames", "contig", "separate"])
def test_a_band_of_a_multispectral_stack(tmp_path, layout):
    stack = np.stack([0 * WIDE + 60000] * 4 + [WIDE, WIDE // 2])
    options = {} if layout == "frames" else {"planarconfig": layout}
    tifffile.imwrite(
        tmp_path / "a.tif", np.dstack(stack) if layout == "contig" else stack, photometric="minisblack", **options
    )
    np.testing.assert_array_equal(gpustroke.analyze(tmp_path / "a.tif", band=5).grey, PAGE)
    with pytest.raises(ImageError, match="no band 7; the file has 6"):
        gpustroke.analyze(tmp_path / "a.tif", band=7)


def test_one_of_several_pages_must_be_chosen(tmp_path):
    save(tmp_path / "a.tif", PAGE, save_all=True, append_images=[Image.fromarray(bars(3))])
    assert len(gpustroke.analyze(tmp_path / "a.tif", frame=2).strokes) == 3
    assert len(gpustroke.analyze(tmp_path / "a.tif#2").strokes) == 3
    with pytest.raises(UsageError, match="has 2 pages"):
        gpustroke.analyze(tmp_path / "a.tif")


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".jp2", ".pdf"])
def test_a_truncated_file_is_refused(tmp_path, suffix):
    path = save(tmp_path / f"a{suffix}", PAGE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ImageError, match=r"damaged|cannot be read"):
        gpustroke.analyze(path)


def test_an_image_past_the_limit_is_refused_from_its_header():
    header = io.BytesIO(b"P5 70000 70000 255 ")
    with pytest.raises(ImageError, match="70,000 x 70,000 px is over the limit"):
        images.read_scan(header)


def test_sample_formats_equal_an_independent_decoder(data):
    for path in sorted((data / "formats").glob("*/*")):
        grey = read_source(str(path)).grey
        assert len(source_frames(str(path))) == {"tif-bw-9image.tif": 9, "g4-multi.tiff": 3, "multipage.tiff": 3}.get(
            path.name, 1
        )
        other = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE | cv2.IMREAD_ANYDEPTH)
        if other is None or Image.open(path).has_transparency_data:
            continue
        assert grey.shape == other.shape, path
        if profile := Image.open(path).mode == "RGB" and Image.open(path).info.get("icc_profile"):
            in_srgb = ImageCms.profileToProfile(
                Image.open(path), io.BytesIO(profile), ImageCms.createProfile("sRGB"), 1
            )
            other = np.asarray(in_srgb.convert("L"))
        if other.dtype == np.uint8:
            assert np.abs(grey.astype(int) - other).mean() < 3, path
        else:
            assert np.corrcoef(grey.ravel(), other.ravel())[0, 1] > 0.95, path
