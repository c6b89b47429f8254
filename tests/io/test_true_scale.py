"""Resolutions and tone curves, which change what a stroke measures."""

import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, PngImagePlugin

import gpustroke
from gpustroke.io.read.reading import read_source
from tests.drawing import bars, save
from tests.io.test_images import PAGE, turned
from tests.io.test_zones import ALTO

RAMP = np.tile(np.arange(256, dtype=np.uint8), (8, 1))
LIGHT = np.where(RAMP <= 10, RAMP / 255 / 12.92, ((RAMP / 255 + 0.055) / 1.055) ** 2.4)  # IEC 61966-2-1
PRIMARIES = [0.64, 0.33, 1, 0.3, 0.6, 1, 0.15, 0.06, 1]


def profile(colours, gamma):
    primaries = {"primaries": PRIMARIES} if colours == "rgb" else {}
    return bytes(imagecodecs.cms_profile(colours, whitepoint=[0.3127, 0.329, 1], gamma=gamma, **primaries))


def camera(dpi=None):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[37386] = 50.0
    exif.update({282: dpi, 283: dpi, 296: 2} if dpi else {})
    return exif.tobytes()


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "palette.tif"])
@pytest.mark.parametrize(("orientation", "shape"), [(1, (100, 170)), (6, (170, 100))])
def test_oblong_pixels_are_made_square(tmp_path, name, orientation, shape):
    image = Image.fromarray(PAGE[::2]).convert("P" if "palette" in name else "L")
    image.save(tmp_path / name, dpi=(400, 200), exif=turned(orientation))
    scan = read_source(str(tmp_path / name))
    assert (scan.grey.shape, scan.dpi) == (shape, pytest.approx(400, abs=0.02))
    assert np.mean((np.rot90(scan.grey, orientation // 6) < 128) != (PAGE < 128)) < 0.02
    assert "not square" in scan.note and scan.with_dpi(600).dpi == 600


def test_zones_and_masks_are_stretched_with_their_image(tmp_path):
    narrow = bars(3)[:, ::2]
    path = save(tmp_path / "a.tif", narrow, dpi=(200, 400))
    (tmp_path / "a.xml").write_text(ALTO.replace("340", "170"))
    page = gpustroke.analyze(path, zones=tmp_path / "a.xml", mask=save(tmp_path / "mask.png", narrow))
    np.testing.assert_array_equal(page.ink[:60], np.repeat(narrow[:60] < 128, 2, axis=1))
    assert len(page.strokes) == 2


@pytest.mark.parametrize(
    ("tags", "width"),
    [
        ({"resolution": (1, 2), "resolutionunit": "none"}, 340),
        ({"resolution": (72, 96)}, 170),
        ({"resolution": (1, 300)}, 170),
    ],
)
def test_only_a_sensible_shape_of_pixel_counts(tmp_path, tags, width):
    tifffile.imwrite(tmp_path / "a.tif", PAGE, **tags)
    scan = read_source(str(tmp_path / "a.tif"))
    assert (scan.grey.shape[1], scan.dpi) == (width, None)


@pytest.mark.parametrize("name", ["a.jpg", "a.tif", "a.png", "a.webp"])
@pytest.mark.parametrize(("stated", "known"), [(180, None), (300, None), (350, None), (600, 600)])
def test_a_cameras_nominal_resolution_gives_no_millimetres(tmp_path, name, stated, known):
    assert read_source(str(save(tmp_path / name, PAGE, exif=camera(stated)))).dpi == known


def test_a_jpeg_xl_reads_as_the_jpeg_that_it_was(tmp_path):
    path = save(tmp_path / "a.jpg", PAGE, dpi=(400, 400), icc_profile=profile("gray", 1.8))
    (tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode_jpeg(path.read_bytes()))
    scan = read_source(str(tmp_path / "a.jxl"))
    np.testing.assert_array_equal(scan.grey, read_source(str(path)).grey)
    assert scan.dpi == 400


@pytest.mark.parametrize("is_packed", [False, True])
def test_the_resolution_in_a_jpeg_xls_exif_box(tmp_path, is_packed):
    exif = Image.Exif()
    exif.update({282: 400, 283: 400, 296: 2})
    tags = bytes(4) + exif.tobytes().removeprefix(b"Exif\0\0")
    box = b"brobExif" + imagecodecs.brotli_encode(tags) if is_packed else b"Exif" + tags
    content = imagecodecs.jpegxl_encode(PAGE, effort=1, usecontainer=True)
    (tmp_path / "a.jxl").write_bytes(content + struct.pack(">I", len(box) + 4) + box)
    assert read_source(str(tmp_path / "a.jxl")).dpi == 400


@pytest.mark.parametrize("name", ["a.png", "a.tif", "lzw.tif", "a.jpg", "a.webp"])
@pytest.mark.parametrize("colours", ["gray", "rgb"])
def test_a_tone_curve_is_brought_to_that_of_srgb(tmp_path, name, colours):
    image = Image.fromarray(np.rint(255 * LIGHT ** (1 / 1.8)).astype(np.uint8)).convert(
        "L" if colours == "gray" else "RGB"
    )
    options = {"a.jpg": {"quality": 100}, "a.webp": {"lossless": True}, "lzw.tif": {"compression": "tiff_lzw"}}.get(
        name, {}
    )
    image.save(tmp_path / name, icc_profile=profile(colours, 1.8), **options)
    scan = read_source(str(tmp_path / name), keep_colour=True)
    for levels in (scan.grey, scan.preview[..., 0], scan.colour[..., 2]):
        np.testing.assert_allclose(levels, RAMP, atol=2)


@pytest.mark.parametrize("levels", [np.rint(LIGHT * 65535).astype(np.uint16), LIGHT.astype(np.float32)])
def test_a_deep_linear_image_keeps_its_dark_levels(tmp_path, levels):
    tifffile.imwrite(tmp_path / "a.tif", levels, iccprofile=profile("gray", 1.0))
    np.testing.assert_allclose(read_source(str(tmp_path / "a.tif")).grey, RAMP, atol=1)


def test_the_profile_in_a_jpeg_2000s_colour_box(tmp_path):
    content = save(tmp_path / "a.jp2", np.rint(255 * LIGHT ** (1 / 1.8)).astype(np.uint8)).read_bytes()
    icc, header, colour = profile("gray", 1.8), content.index(b"jp2h") - 4, content.index(b"colr") - 4
    boxes = content[header + 8 : colour] + struct.pack(">I4s3B", len(icc) + 11, b"colr", 2, 0, 0) + icc
    (tmp_path / "a.jp2").write_bytes(
        content[:header] + struct.pack(">I4s", len(boxes) + 8, b"jp2h") + boxes + content[colour + 15 :]
    )
    np.testing.assert_allclose(read_source(str(tmp_path / "a.jp2")).grey, RAMP, atol=2)


@pytest.mark.parametrize(("gamma", "levels"), [(55556, LIGHT ** (1 / 1.8)), (45455, RAMP / 255)])
def test_the_gamma_of_a_png(tmp_path, gamma, levels):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", gamma))
    path = save(tmp_path / "a.png", np.rint(255 * levels).astype(np.uint8), pnginfo=chunks)
    np.testing.assert_allclose(read_source(str(path)).grey, RAMP, atol=2)


@pytest.mark.parametrize(
    "icc", [ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(), b"damaged"], ids=len
)
def test_srgb_or_a_damaged_profile_changes_nothing(tmp_path, icc):
    np.testing.assert_array_equal(read_source(str(save(tmp_path / "a.png", RAMP, icc_profile=icc))).grey, RAMP)
