import re

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.filters import threshold_otsu

import gpustroke
from gpustroke.imaging import ink_network, strips
from gpustroke.imaging.quality import f_measure
from gpustroke.synthetic.canvas import coverage, scan, smooth_noise
from tests.drawing import line, scanned


def writing(shape=(700, 600), box=(90, 110, 500, 600)):
    """Lines of letters, as ink from 0 to 1."""
    canvas = np.zeros(shape, np.uint8)
    for y in range(box[1], box[3], 45):
        cv2.putText(canvas, "lorem ipsum dolor amet", (box[0], y), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 255, 2, cv2.LINE_AA)
    canvas[:, box[2] :] = 0
    return canvas / 255


def page_of(ink, **options):
    return scan(ink, np.random.default_rng(0), **{"blur": 0.6} | options)


def ink_of(image):
    return gpustroke.analyze(image).ink


@pytest.mark.parametrize(("grain", "size"), [(0, 1), (4, 1), (3, 3), (4, 8)])
def test_paper_with_grain_and_uneven_light_is_blank(grain, size):
    rng = np.random.default_rng(size)
    paper = scan(np.zeros((900, 700)), rng) + grain * smooth_noise((900, 700), size, rng)
    assert gpustroke.analyze(paper.clip(0, 255).astype(np.uint8)).status == "blank"


def test_stain_shadow_and_show_through_are_not_ink():
    ink, (y, x) = writing(), np.indices((700, 600))
    verso = cv2.GaussianBlur(np.roll(ink[:, ::-1], 22, axis=0), (0, 0), 2)
    stain = cv2.GaussianBlur((np.hypot(x - 300, y - 300) < 90).astype(float), (0, 0), 8)
    image = page_of(ink) * (1 - 0.3 * verso) * (1 - 0.35 * stain) * (0.6 + 0.4 * x / 600)
    assert f_measure(ink_of(image.astype(np.uint8)), ink > 0.35) > 90


@pytest.mark.parametrize("colour", [(200, 50, 40), (220, 90, 70), (50, 80, 180)])
def test_rubrics_beside_black_ink(colour):
    ink = cv2.GaussianBlur(writing(), (0, 0), 0.6)[..., None]
    colours = np.where(np.arange(700)[:, None, None] < 260, colour, 25)
    found = ink_of((np.array([230, 220, 190]) * (1 - ink) + colours * ink).astype(np.uint8))
    assert f_measure(found[:260], ink[:260, :, 0] > 0.35) > 90


def test_a_solid_initial_is_not_hollowed():
    ink = writing(box=(90, 250, 500, 600))
    ink[80:180, 100:160] = 1
    ink[20:210, 250:480] = 1
    found = ink_of(page_of(ink))
    assert found[82:178, 102:158].all() and found[22:208, 252:478].all()


def test_silverpoint_is_found():
    page = gpustroke.analyze(scanned([line(60, y, 340, y + 30, 6) for y in (80, 180, 280)], (400, 400), contrast=0.1))
    assert (len(page.strokes), len(page.endings)) == (3, 6)


def test_grainy_chalk_is_whole_strokes():
    rng = np.random.default_rng(0)
    soft = cv2.GaussianBlur(coverage([line(100, y, 500, y + 40, 30) for y in (120, 280, 440)], (600, 600)), (0, 0), 3)
    chalk = (1.2 * (3.4 * soft - 2.2 + smooth_noise(soft.shape, 3, rng)) + 0.3).clip(0, 1) * (soft > 0.05)
    page = gpustroke.analyze(scan(chalk, rng, blur=0.7))
    assert (len(page.strokes), len(page.endings)) == (3, 6)


@pytest.mark.parametrize("bed", [20, 130, 245])
def test_bed_ruler_chart_and_banner_are_not_writing(bed):
    leaf = page_of(writing())
    image = np.random.default_rng(0).normal(bed, 2, (880, 800)).clip(0, 255).astype(np.uint8)
    image[40:740, 40:640], image[60:400, 690:760], image[810:] = leaf, 235, 255
    image[70:390:10, 690:720] = image[71:390:10, 690:720] = image[450:730, 690:760] = 20
    for patch in range(4):
        image[460 + 68 * patch : 518 + 68 * patch, 698:752] = 60 * patch + 50
    cv2.putText(image, "Source: a library", (40, 855), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 0, 2)
    found = ink_of(image)
    assert found[40:740, 40:640].sum() == found.sum()
    assert f_measure(found[40:740, 40:640], ink_of(leaf)) > 97


@pytest.mark.parametrize("facing_width", [130, 600])
def test_a_strip_of_the_facing_page_is_left_out_and_a_whole_one_kept(facing_width):
    ink = np.hstack([writing(), writing(box=(40, 110, 500, 600))[:, :facing_width]])
    gutter = 1 - 0.7 * np.exp(-(((np.arange(ink.shape[1]) - 600) / 14) ** 2))
    found = ink_of((page_of(ink) * gutter).astype(np.uint8))
    assert f_measure(found[:, :570], ink[:, :570] > 0.35) > 90
    assert not found[:, 570:630].any()
    assert found[:, 630:].any() == (facing_width == 600)


def test_thesis_preset_is_otsu():
    image = page_of(writing())
    np.testing.assert_array_equal(gpustroke.analyze(image, config="thesis").ink, image <= threshold_otsu(image))


def test_strips_give_the_same_ink(monkeypatch):
    image = scanned([line(30, 20 + 60 * n, 170, 100 + 60 * n) for n in range(10)], (701, 203))
    whole = ink_of(image)
    monkeypatch.setattr(strips, "STRIP_PIXELS", 1)
    np.testing.assert_array_equal(ink_of(image), whole)


def test_dibco_sample(data):
    scores = []
    for path in sorted((data / "ink/images").glob("*/*"))[::3]:
        truth = cv2.imread(str(data / "ink/masks" / path.parent.name / path.name), cv2.IMREAD_GRAYSCALE) < 128
        scores.append(f_measure(ink_of(path), truth))
    assert np.mean(scores) > 88.5


def test_silverpoint_beside_dark_ink_is_found():
    dark, pale = (coverage([line(60, y, 340, y + 30, width)], (400, 400)) for y, width in ((100, 16), (170, 6)))
    assert len(gpustroke.analyze(scan(dark + 0.42 * pale, np.random.default_rng(0))).strokes) == 2


def test_faded_writing_is_not_blank():
    ink = writing()
    assert f_measure(ink_of(page_of(ink, contrast=0.17, noise=1.5)), ink > 0.35) > 85


@pytest.mark.parametrize("bed", [0, 15])
def test_a_small_leaf_on_a_large_black_bed(bed):
    leaf = page_of(writing())
    found = ink_of(np.pad(leaf, 400, constant_values=bed))
    assert f_measure(found, np.pad(ink_of(leaf), 400)) > 97


def test_strokes_along_the_border_of_a_sheet_are_kept():
    sheet = scanned([line(60, y, 540, y, 7) for y in (15, 150, 300, 450, 585)], (600, 600))
    assert len(gpustroke.analyze(sheet).strokes) == 5


def test_hairlines_of_a_black_and_white_scan_stay_as_they_are():
    image = np.full((200, 200), 255, np.uint8)
    image[20:180:20, 20:180] = 0
    np.testing.assert_array_equal(ink_of(image), image == 0)


@pytest.mark.parametrize("turns", range(4))
def test_writing_beside_the_bed_and_across_a_fold_is_kept(turns):
    ink = writing(box=(8, 28, 600, 700))
    fold = 1 - 0.3 * np.exp(-(((np.arange(700)[:, None] - np.array([65, 335])) / 9) ** 2)).sum(axis=1, keepdims=True)
    image = np.pad((page_of(ink) * fold).astype(np.uint8), 60, constant_values=25)
    found = np.rot90(ink_of(np.rot90(image, turns)), -turns)[60:-60, 60:-60]
    for top in range(0, 675, 45):
        assert found[top : top + 45][ink[top : top + 45] > 0.9].mean() > 0.95


def test_windows_give_the_same_ink(monkeypatch):
    image = page_of(writing())
    whole = ink_of(image)
    monkeypatch.setattr(ink_network, "_WINDOW", 250)
    assert f_measure(ink_of(image), whole) > 99.5


def test_edges_keep_the_full_resolution():
    # The network sees this at a sixth of its size.
    disc = np.hypot(*(np.indices((600, 600)) - 300.3))
    ring = np.abs(disc - 200) < 14
    errors = np.abs(np.abs(disc - 200) - 14)[ink_of(page_of(ring)) != ring]
    assert errors.max(initial=0) < 2


@given(height=st.integers(1, 70), width=st.integers(1, 70), seed=st.integers(0, 99))
def test_any_size_of_crop(height, width, seed):
    top, left = np.random.default_rng(seed).integers(100, 400, 2)
    assert ink_of(page_of(writing())[top : top + height, left : left + width]).shape == (height, width)


@pytest.mark.parametrize(
    ("setting", "strokes"),
    [({}, 2), ({"ink.faintest": 0.9}, 1), ({"ink.min_contrast": 0.5}, 1), ({"ink.min_area": 100}, 0)],
)
def test_settings_select_marks(setting, strokes):
    dark, pale = (coverage([line(60, y, 340, y + 30, 8)], (300, 400)) for y in (80, 180))
    image = scan(dark + 0.55 * pale, np.random.default_rng(0))
    assert len(gpustroke.analyze(image, overrides=setting).strokes) == strokes


def test_a_blank_verso_is_blank(data):
    assert gpustroke.analyze(data / "faults/pages/blank-verso.jpg").status == "blank"


@pytest.mark.parametrize(
    "word", [(303, 385, 380, 408), (335, 457, 490, 480), (428, 492, 552, 515), (362, 525, 520, 548)]
)
def test_faded_words_are_ink(data, word):
    ink, (x0, y0, x1, y1) = ink_of(data / "faults/pages/faded-lost.webp"), word
    plain = ink[385:408, 128:295].mean()
    assert ink[y0:y1, x0:x1].mean() > plain / 2


def test_ruled_lines_do_not_join_the_words(data):
    formations = gpustroke.analyze(data / "faults/pages/ruling-as-ink.webp").formations
    # The longest word is 125 px long, and a ruled line 230 px.
    assert (formations.x1 - formations.x0).max() < 150


@pytest.mark.parametrize("name", ["2013-HW05", "2013-PR08"])
def test_no_line_of_clean_text_is_lost(data, name):
    truth = cv2.imread(str(data / f"ink-more/masks/2013/{name}.png"), cv2.IMREAD_GRAYSCALE) < 128
    found = ink_of(data / f"ink-more/images/2013/{name}.webp")
    for rows in np.array_split(np.arange(len(truth)), len(truth) // 60):
        assert truth[rows].mean() < 0.01 or found[rows][truth[rows]].mean() > 0.75


@pytest.mark.parametrize("folio", ["86r", "91r"])
def test_close_letters_in_a_corroding_ink_keep_their_eyes(folio):
    page = gpustroke.analyze(gpustroke.sample_folder() / f"{folio}.webp")
    alto = (gpustroke.sample_folder() / f"{folio}.xml").read_text("utf-8")
    eyes = sum(letter in "abdegopq" for letter in "".join(re.findall('CONTENT="(.*?)"', alto)))
    assert page.formations.holes.sum() > eyes


@pytest.mark.parametrize("shape", [(160, 3200), (400, 3200)])
def test_a_stroke_along_a_long_strip_is_ink(shape):
    ink = np.zeros(shape)
    ink[50:62, 100:300] = 1
    assert f_measure(ink_of(page_of(ink)), ink > 0.5) > 90
