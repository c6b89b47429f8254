import io

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

import gpustroke
from gpustroke.errors import ImageError, UsageError
from gpustroke.io.read import containers, images
from gpustroke.io.read.reading import read_source, source_frames
from gpustroke.io.read.sources import find_sources
from tests.drawing import bars, save

PAGE = bars(2)
RGB = np.dstack([PAGE] * 3)
WIDE = PAGE.astype(np.uint16) * 257
TWELVE = RGB.astype(np.uint16) << 4
COLOURS = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)


def pillow(image, **options):
    return lambda path: image.save(path, **options)


def tiff(pixels, **options):
    return lambda path: tifffile.imwrite(path, pixels, **options)


def coded(encode, pixels, **options):
    return lambda path: path.write_bytes(encode(pixels, **options))


def below_a_thumbnail(path, extratags=(), **options):
    with tifffile.TiffWriter(path) as writer:
        writer.write(RGB[::4, ::4], subfiletype=1, subifds=1, extratags=extratags)
        writer.write(PAGE, **options)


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
    "12-bit-rgb.png": coded(imagecodecs.png_encode, TWELVE),
    "12-bit-rgb-alpha.png": coded(imagecodecs.png_encode, np.dstack([TWELVE, 0 * WIDE + 65535])),
    "12-bit-rgb.jp2": coded(imagecodecs.jpeg2k_encode, TWELVE, reversible=True),
    "12-bit-stated.jp2": coded(imagecodecs.jpeg2k_encode, TWELVE, reversible=True, bitspersample=12),
    "12-bit-rgb.pnm": lambda path: cv2.imwrite(str(path), TWELVE),
    "12-bit-rgb.jxl": coded(imagecodecs.jpegxl_encode, TWELVE, lossless=True),
    "10-bit-packed.tif": tiff(PAGE.astype(np.uint16) << 2, bitspersample=10),
    "grey.pnm": pillow(Image.fromarray(PAGE), format="PPM"),
    "grey.jxl": coded(imagecodecs.jpegxl_encode, PAGE, lossless=True, usecontainer=True),
    "rgb.avif": coded(imagecodecs.avif_encode, RGB, level=100, speed=10, numthreads=1),
    "rgb.jph": coded(imagecodecs.htj2k_encode, RGB, reversible=True),
    **{f"{codec}.tif": tiff(RGB, compression=codec) for codec in ("jpeg2000", "jpegxl", "png", "zstd", "lzma", "lerc")},
    "webp.tif": tiff(RGB, compression="webp", compressionargs={"lossless": True}),
    "alpha-multiplied.tif": tiff(np.dstack([0 * RGB, 255 - PAGE]), extrasamples=["assocalpha"]),
    "raw-ycbcr.tif": tiff(np.dstack([PAGE, *[0 * PAGE + 128] * 2]), photometric="ycbcr", subsampling=(1, 1)),
    "below-a-thumbnail.tif": below_a_thumbnail,
    "pdf-by-another-name.jpg": lossless_pdf,
    "scan.pdf": lossless_pdf,
    "turned.pdf": lambda path: lossless_pdf(path, 90),
}


@pytest.mark.parametrize("name", LOSSLESS)
def test_every_lossless_form_is_found_and_gives_the_same_pixels(tmp_path, name):
    LOSSLESS[name](tmp_path / name)
    (source,) = find_sources([tmp_path], 1)
    assert source_frames(source.location) == [0]
    np.testing.assert_array_equal(read_source(source.location).grey, PAGE)


def test_a_file_gives_the_tables_of_its_pixels(tmp_path):
    page = gpustroke.analyze(save(tmp_path / "a.png", RGB))
    columns = ["x", "y", "width_px", "bending"]
    assert page.endings[columns].equals(gpustroke.analyze(PAGE).endings[columns])


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0}, {"keep_rgb": True}])
def test_a_jpeg_has_the_grey_the_preview_and_the_colour_that_pillow_gives(tmp_path, options):
    path = save(tmp_path / "a.jpg", cv2.resize(COLOURS, (2051, 70)), **options)
    scan, image = read_source(str(path), keep_colour=True), Image.open(path)
    np.testing.assert_array_equal(scan.colour, image)
    np.testing.assert_allclose(scan.grey, image.convert("L"), atol=1)
    np.testing.assert_allclose(scan.preview, image.reduce(3), atol=1)


@given(st.integers(1, 3100), st.integers(1, 120), st.booleans(), st.booleans())
def test_the_preview_holds_the_means_of_blocks(long, short, is_tall, is_grey):
    pixels = np.random.default_rng(long).integers(0, 256, (short, long, 3), np.uint8)
    pixels = (pixels.swapaxes(0, 1) if is_tall else pixels)[..., 0 if is_grey else slice(None)]
    scan = images.scan_from_array(pixels)
    expected = Image.fromarray(pixels).reduce(scan.preview_factor).convert("RGB")
    np.testing.assert_allclose(scan.preview, expected, atol=1)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "ycbcr.tif"])
def test_every_orientation_is_turned_upright(tmp_path, name, orientation):
    image = Image.fromarray(COLOURS).convert("YCbCr" if "ycbcr" in name else "RGB")
    image.save(tmp_path / name, exif=turned(orientation))
    if name == "a.jpg":
        image = Image.open(tmp_path / name)
    image.getexif()[274] = orientation
    expected = ImageOps.exif_transpose(image).convert("RGB")
    np.testing.assert_allclose(read_source(str(tmp_path / name), keep_colour=True).colour, expected, atol=2)


def test_subsampled_ycbcr(tmp_path):
    """Each 2 x 2 block is stored as four lumas and one Cb and Cr."""
    page = PAGE[:, :160]
    lumas = page.reshape(-1, 2, 80, 2).swapaxes(1, 2).reshape(-1, 80, 4)
    blocks = np.dstack([lumas, np.full((*lumas.shape[:2], 2), 128, np.uint8)])
    content = io.BytesIO()
    tifffile.imwrite(content, RGB[:, :160], photometric="ycbcr", subsampling=(1, 1))
    content.seek(0)
    with tifffile.TiffFile(content) as written:
        written.pages.first.tags["YCbCrSubSampling"].overwrite((2, 2))
        written.pages.first.tags["StripByteCounts"].overwrite(blocks.size)
        content.seek(written.pages.first.dataoffsets[0])
        content.write(blocks.tobytes())
    np.testing.assert_array_equal(images.read_scan(content).grey, page)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.dng", {}),
        ("a.NEF", {}),
        ("renamed.tif", {"extratags": [(50706, "B", 4, (1, 4, 0, 0))]}),
        ("mosaic.tif", {"photometric": "cfa"}),
    ],
)
def test_a_raw_files_thumbnail_is_never_analyzed(tmp_path, name, options):
    below_a_thumbnail(tmp_path / name, **options)
    with pytest.raises(ImageError, match="camera's raw file"):
        read_source(str(tmp_path / name))


@given(st.sampled_from([(8, 8), (16, 24), (30, 40), (90, 160), (700, 3), (1, 9000), (33, 31)]), st.booleans())
def test_the_size_of_a_jpeg_xl_is_read_from_its_header(shape, in_container):
    content = imagecodecs.jpegxl_encode(np.zeros(shape, np.uint8), effort=1, usecontainer=in_container)
    assert containers.jpegxl_size(content) == shape[::-1]


def test_the_faulty_samples_read_as_the_plain_one(data):
    plain = read_source(str(data / "faults/images/plain.tif")).grey
    sources = list(find_sources([data / "faults/images"], 1))
    assert len(sources) == len(list((data / "faults/images").iterdir()))
    for source in sources:
        scan = read_source(source.location)
        np.testing.assert_allclose(scan.grey, plain, atol=8 if source.name.endswith((".jpg", ".avif")) else 0)
        assert scan.dpi is None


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


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".jp2", ".avif", ".pdf"])
def test_a_truncated_file_is_refused(tmp_path, suffix):
    path = save(tmp_path / f"a{suffix}", PAGE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ImageError, match=r"damaged|cannot be read"):
        gpustroke.analyze(path)


@pytest.mark.parametrize(
    "write",
    [
        LOSSLESS["raw-ycbcr.tif"],
        LOSSLESS["grey.jxl"],
        LOSSLESS["12-bit-rgb.png"],
        pillow(
            Image.fromarray(RGB),
            format="MPO",
            save_all=True,
            append_images=[Image.new("RGB", (8, 8))],
            comment=b"\xff\xd9",
        ),
    ],
)
def test_no_decoder_fills_in_what_a_cut_file_lacks(tmp_path, write):
    write(path := tmp_path / "a")
    with pytest.raises(ImageError, match="damaged"):
        images.read_scan(io.BytesIO(path.read_bytes()[: path.stat().st_size // 2]))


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
