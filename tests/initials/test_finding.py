import cv2
import numpy as np
import pandas as pd
import pytest

import gpustroke
from gpustroke.config import load_settings
from gpustroke.geometry import mark_boxes
from gpustroke.io.read.images import scan_from_array
from gpustroke.pipeline.initials import run
from gpustroke.pipeline.work import PageWork
from gpustroke.records import Guidance, Zone
from gpustroke.synthetic.initials import STYLES, initial_page

BOX = ["x0", "y0", "x1", "y1"]


def overlaps(boxes, others):
    """Intersection over union, of each with each."""
    return mark_boxes.overlaps(*(np.reshape(np.asarray(side, float), (-1, 4)) for side in (boxes, others)), padding=0)


def initials_of(image, config="default", zones=None):
    return run(PageWork(scan_from_array(image), load_settings(config), "cpu", Guidance(zones=zones)))["initials"]


def boxes_of(*arguments, **keywords):
    table = initials_of(*arguments, **keywords)
    return np.column_stack([table[side] for side in BOX])


@pytest.mark.parametrize("style, scale", list(zip(STYLES, (0.6, 1, 1.7, 3), strict=True)))
def test_initials_are_found_and_the_headpiece_is_not(style, scale):
    page = initial_page("page", np.random.default_rng(0), style)
    found = boxes_of(cv2.resize(page.image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    assert len(found) == 2
    assert np.diag(overlaps(found / scale, pd.DataFrame(page.truth["initials"])[BOX])).min() > 0.75


def test_a_block_without_text_beside_it_is_no_initial():
    page = initial_page("page", np.random.default_rng(0), "vines")
    first = page.truth["initials"][0]
    page.image[first["y0"] - 20 : first["y1"] + 20, first["x1"] + 4 :] = 205
    assert (boxes_of(page.image)[:, 1] > first["y1"]).tolist() == [True]


def test_initials_of_fewer_lines_than_asked_for_are_left_out():
    page = initial_page("page", np.random.default_rng(0), "vines")
    low, high = sorted(round((box["y1"] - box["y0"]) / 40) for box in page.truth["initials"])
    assert low < high
    counts = [
        len(gpustroke.analyze(page.image, analyses="initials", overrides={"initials.min_lines": lines}).initials)
        for lines in (low - 1, high, high + 1)
    ]
    assert counts == [2, 1, 0]


@pytest.mark.parametrize("config", ["default", "crops"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (400, 300)])
def test_a_blank_image_has_all_columns_and_no_row(config, shape):
    paper = np.random.default_rng(0).normal(220, 2, shape).astype(np.uint8)
    table, full = initials_of(paper, config), initials_of(np.eye(40, dtype=bool), "crops")
    assert table.keys() == full.keys()
    assert {len(column) for column in table.values()} == {0}


@pytest.mark.parametrize("shape", [(2, 2), (3, 2000), (700, 20), (300, 300)])
def test_any_crop_with_ink_is_one_initial(shape):
    image = np.full(shape, 230, np.uint8)
    image[: shape[0] // 2, : shape[1] // 2] = 20
    assert boxes_of(image, "crops").tolist() == [[0, 0, shape[1] - 1, shape[0] - 1]]


def test_given_zones_replace_the_search_and_are_cut_to_the_page():
    image = initial_page("page", np.random.default_rng(0), "vines").image
    square = np.array([[-20, 350], [300, 350], [300, 560], [-20, 560]])
    zones = (Zone("MainZone", square), Zone("DropCapitalZone", square), Zone("DropCapitalZone", square + 5000))
    assert boxes_of(image, zones=zones).tolist() == [[0, 350, 300, 560]]
    assert len(boxes_of(image, zones=zones[:1])) == 0


def test_printed_sample_pages(data):
    zones, right, found = pd.read_csv(data / "initials/zones.csv"), 0, 0
    for page, truth in zones.groupby("page"):
        boxes = gpustroke.analyze(data / "initials/pages" / page, analyses="initials").initials[BOX]
        right, found = right + (overlaps(boxes, truth[BOX]) >= 0.5).any(axis=0).sum(), found + len(boxes)
    assert right >= 0.85 * len(zones) and right >= 0.8 * found
