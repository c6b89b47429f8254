"""From maps that are drawn here to roles and zones, without the network."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpustroke
from gpustroke.imaging.components import Components
from gpustroke.layout.boxes import Boxes, likely_boxes
from gpustroke.layout.classes import BOXED, CELL, CLASSES, GROUND, INITIAL, LABEL, NOTE, PICTURE, STAMP, TEXT
from gpustroke.layout.initials import initial_boxes
from gpustroke.layout.lines import line_pitch
from gpustroke.layout.maps import PageMaps, without_lesser_capitals
from gpustroke.layout.page_layout import lay_out
from gpustroke.layout.ruling import is_ruled, is_ruled_stroke
from gpustroke.layout.votes import formation_votes, sampled
from gpustroke.records import Zone, box_corners

SHAPE, STEP = (480, 400), 8


def maps_of(*patches, boxes=()):
    """Each patch and box is a class with x0, y0, x1, y1 in px."""
    grid = SHAPE[0] // STEP, SHAPE[1] // STEP
    classes = np.full(grid, GROUND)
    middles, reaches = np.zeros((len(BOXED), *grid), np.float32), np.ones((4, *grid), np.float32)
    for kind, *box in patches:
        x0, y0, x1, y1 = np.array(box) // STEP
        classes[y0:y1, x0:x1] = kind
    for kind, *box in boxes:
        x0, y0, x1, y1 = np.array(box) / STEP
        x, y = int((x0 + x1) / 2), int((y0 + y1) / 2)
        middles[BOXED.index(kind), y, x] = 0.9
        reaches[:, y, x] = x + 0.5 - x0, y + 0.5 - y0, x1 - x - 0.5, y1 - y - 0.5
    shares = (classes == np.arange(len(CLASSES))[:, None, None]).astype(np.float32)
    picture = np.zeros((CELL * grid[0], CELL * grid[1], 3), np.uint8)
    return PageMaps(
        shares, middles, reaches, np.zeros((1, *grid), np.float32), picture, np.full(2, float(STEP)), 0, "print"
    )


def words(*boxes):
    """Blots of 9 x 9 px that fill each box, up to the box's last pixel where its sides are 9 more than 12 n."""
    mask = np.zeros(SHAPE, bool)
    for x0, y0, x1, y1 in boxes:
        mask[y0 : y1 + 1, x0 : x1 + 1] = np.outer(np.arange(y1 - y0 + 1) % 12 < 9, np.arange(x1 - x0 + 1) % 12 < 9)
    return mask


def layout_of(maps, mask, zones=None):
    initials = initial_boxes(maps.boxes(INITIAL), np.where(mask, 30, 220).astype(np.uint8))
    return lay_out(replace(maps, initials=initials), Components.of(mask), zones)


def listed(layout):
    return [(role, *box) for role, box in zip(layout.zones["role"], box_corners(layout.zones).tolist(), strict=True)]


def test_zones_shrink_to_their_ink_and_those_without_ink_go():
    text, note, number = (51, 61, 251, 405), (310, 100, 354, 132), (330, 21, 350, 29)
    maps = maps_of(
        (TEXT, 24, 40, 288, 440), (NOTE, 296, 80, 384, 160), (LABEL, 320, 8, 368, 40), (NOTE, 304, 304, 384, 384)
    )
    layout = layout_of(maps, words(text, note, number))
    assert listed(layout) == [("margin", *number), ("main", *text), ("margin", *note)]
    assert layout.zones["kind"].tolist() == ["label", "text", "note"]
    assert cv2.contourArea(layout.zones["outline"][1]) == pytest.approx(200 * 344, rel=0.02)
    assert layout.roles_at(np.array([[99.0, 99], [330, 120], [-5, 900]])).tolist() == ["main", "margin", "other"]


def test_an_outline_follows_a_text_that_bends_around_a_picture():
    maps = maps_of((TEXT, 40, 40, 360, 440), (PICTURE, 200, 40, 360, 240))
    layout = layout_of(maps, words((42, 42, 194, 242), (42, 246, 350, 434), (220, 60, 336, 212)))
    text = layout.zones["outline"][0]
    assert cv2.pointPolygonTest(text, (280, 140), False) < 0 < cv2.pointPolygonTest(text, (280, 340), False)


def test_notes_that_touch_are_parted_by_their_boxes():
    first, second = (306, 98, 374, 154), (306, 162, 350, 218)
    maps = maps_of(
        (TEXT, 24, 40, 288, 440),
        (NOTE, 304, 96, 376, 224),
        boxes=[(NOTE, 304, 96, 376, 160), (NOTE, 304, 160, 360, 224)],
    )
    assert listed(layout_of(maps, words((51, 61, 251, 405), first, second)))[1:] == [
        ("margin", *first),
        ("margin", *second),
    ]


def test_a_gloss_between_the_lines_is_margin_within_the_one_main_zone():
    maps = maps_of((TEXT, 24, 40, 288, 440))
    maps.glosses[0, 200 // STEP : 216 // STEP] = 1
    layout = layout_of(maps, words((51, 61, 251, 189), (100, 203, 132, 211), (51, 229, 251, 405)))
    assert (layout.formation_roles == "margin").sum() == 3
    assert listed(layout) == [("main", 51, 61, 251, 405)]


def test_boxes_that_agree_are_averaged_and_one_inside_them_goes():
    middles, reaches = np.zeros((40, 40), np.float32), np.full((4, 40, 40), 5, np.float32)
    middles[10, [10, 11]], middles[12, 12], middles[30, 30] = 0.8, 0.7, 0.5
    reaches[:, 12, 12] = 1
    boxes = likely_boxes(middles, reaches, np.array([2.0, 4]))
    np.testing.assert_allclose(boxes.corners, [[12, 22, 32, 62], [51, 102, 71, 142]])
    assert boxes.confidences == pytest.approx([0.8, 0.5])


def test_a_loose_box_is_fitted_to_its_initial():
    mask = words((160, 100, 300, 300))
    mask[101:201, 50:150] = True
    maps = maps_of((TEXT, 40, 88, 320, 320), (INITIAL, 48, 96, 152, 208), boxes=[(INITIAL, 40, 92, 158, 211)])
    zones = layout_of(maps, mask).zones
    assert np.abs(box_corners(zones)[zones["role"] == "initial"] - [50, 101, 149, 200]).max() <= 4


def test_where_text_touches_a_picture_each_place_keeps_its_own_role():
    mask = np.zeros(SHAPE, bool)
    mask[100:130, 60:260] = True
    layout = layout_of(
        maps_of((TEXT, 40, 40, 200, 440), (PICTURE, 200, 40, 360, 240)), mask | words((42, 246, 194, 434))
    )
    assert layout.formation_roles[0] == "main"
    assert layout.roles_at(np.array([[70.0, 110], [250, 110]]), np.zeros(2, int)).tolist() == ["main", "picture"]


def test_a_straight_line_is_ruling_among_text_and_a_stroke_in_a_drawing():
    line = np.zeros(SHAPE, bool)
    line[44:46, 50:250] = True
    page = layout_of(maps_of((TEXT, 24, 40, 288, 440)), line | words((51, 61, 251, 405)))
    drawing = layout_of(maps_of((PICTURE, 24, 56, 288, 440)), line | words((51, 61, 251, 405)))
    assert (page.kind, page.formation_roles[0], set(page.formation_roles[1:])) == ("print", "other", {"main"})
    assert (drawing.kind, set(drawing.formation_roles)) == ("none", {"picture"})


def test_writing_without_a_main_text_beside_it_is_the_main_text():
    assert listed(layout_of(maps_of((NOTE, 296, 80, 384, 160)), words((310, 100, 354, 132)))) == [
        ("main", 310, 100, 354, 132)
    ]


def test_the_number_of_a_blank_leaf_is_no_main_text():
    mask = words((330, 21, 350, 29))
    mask[:, :6] = True
    layout = layout_of(maps_of((LABEL, 320, 8, 368, 40)), mask)
    assert listed(layout) == [("margin", 330, 21, 350, 29)]
    assert set(layout.formation_roles) == {"other", "margin"}


@pytest.mark.parametrize("turns", [0, 1])
def test_words_that_the_map_shows_apart_are_one_block(turns):
    corners = [(40 + 96 * word + 32 * (line % 2), 40 + 96 * line) for line in range(4) for word in range(3)]
    maps = maps_of(*[(TEXT, x, y, x + 72, y + 48) for x, y in corners])
    mask = np.zeros(SHAPE, bool)
    for x, y in corners:
        mask[y + 4 : y + 44, x + 4 : x + 68] = True
    planes = {name: np.rot90(getattr(maps, name), turns, (1, 2)) for name in ("shares", "middles", "glosses")}
    maps = replace(maps, **planes, picture=np.rot90(maps.picture, turns), quarter_turns=turns)
    box = (44, SHAPE[1] - 332, 371, SHAPE[1] - 45) if turns else (44, 44, 331, 371)
    assert listed(lay_out(maps, Components.of(np.rot90(mask, turns).copy()))) == [("main", *box)]


def test_columns_that_the_map_joins_are_parted_at_the_bare_gap_between_them():
    left, right = (42, 42, 182, 434), (210, 42, 350, 434)
    assert listed(layout_of(maps_of((TEXT, 32, 32, 360, 440)), words(left, right))) == [
        ("main", *left),
        ("main", *right),
    ]


def test_the_lines_above_a_picture_do_not_join_the_next_column():
    left, above, below = (42, 42, 182, 434), (210, 42, 350, 74), (210, 270, 350, 434)
    maps = maps_of((TEXT, 32, 32, 360, 440), (PICTURE, 208, 96, 360, 256))
    assert listed(layout_of(maps, words(left, above, below))) == [("main", *box) for box in (left, above, below)]


@pytest.mark.parametrize(("share", "roles"), [(0.45, ["main"]), (0.8, ["main", "stamp"])])
def test_a_doubtful_patch_is_no_zone(share, roles):
    maps = maps_of((TEXT, 24, 40, 288, 440), (STAMP, 296, 80, 384, 160))
    maps.shares[GROUND] += (1 - share) * maps.shares[STAMP]
    maps.shares[STAMP] *= share
    assert layout_of(maps, words((51, 61, 251, 405), (310, 100, 354, 132))).zones["role"].tolist() == roles


def test_a_scribe_s_doubtful_capital_is_an_initial_only_if_it_is_tall():
    maps = maps_of((TEXT, 0, 0, 400, 480))
    noise = np.random.default_rng(0).integers(0, 200, maps.picture.shape, np.uint8)
    maps.picture[:] = np.where((np.arange(len(noise)) % 10 < 5)[:, None, None], noise, 220)
    # The lines are 20 px of the page apart.
    boxes = Boxes(np.array([[40, 40, 80, 80], [40, 120, 80, 160], [40, 200, 120, 280]]), np.array([0.9, 0.6, 0.6]))
    assert without_lesser_capitals(boxes, maps).corners[:, 1].tolist() == [40, 200]


def test_given_zones_overrule_the_network_and_the_smaller_one_holds():
    def zone(kind, x0, y0, x1, y1):
        return Zone(kind, np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], float))

    zones = [
        zone("StampZone", 100, 100, 200, 200),
        zone("MainZone", -50, 40, 300, 300),
        zone("MainZone", 900, 0, 999, 99),
    ]
    mask = words((60, 60, 68, 68), (150, 150, 158, 158), (60, 400, 68, 408))
    layout = layout_of(maps_of((PICTURE, 0, 0, 400, 480)), mask, zones)
    assert layout.formation_roles.tolist() == ["main", "stamp", "other"]
    assert listed(layout) == [("stamp", 100, 100, 200, 200), ("main", 0, 40, 300, 300)]


@given(st.integers(0, 1000))
def test_any_map_gives_every_formation_a_role_and_keeps_zones_on_the_page(seed):
    rng = np.random.default_rng(seed)
    corners = rng.integers(0, 300, (8, 2))
    patches = [(rng.integers(len(CLASSES)), *corner, *(corner + rng.integers(9, 100, 2))) for corner in corners]
    mask = cv2.blur(rng.random(SHAPE), (9, 9)) > rng.uniform(0.5, 0.62)
    layout = layout_of(maps_of(*patches, boxes=[patch for patch in patches if patch[0] in BOXED]), mask)
    boxes = box_corners(layout.zones)
    assert len(layout.formation_roles) == Components.of(mask).count
    assert (boxes[:, :2] >= 0).all() and (boxes[:, :2] <= boxes[:, 2:]).all() and (boxes[:, 2:] < SHAPE[::-1]).all()
    assert (layout.zones["outline"].counts >= 3).all()


@given(st.integers(0, 1000))
def test_votes_are_the_mean_over_the_pixels(seed):
    rng = np.random.default_rng(seed)
    mask, shares = rng.random((30, 40)) > 0.6, rng.random((3, 30, 40), np.float32)
    formations = Components.of(mask)
    labels = formations.label_at(np.argwhere(mask)[:, ::-1])
    expected = [shares[:, mask][:, labels == label].mean(axis=1) for label in range(formations.count)]
    np.testing.assert_allclose(formation_votes(formations, shares, np.ones(2)), expected, rtol=1e-4)


@given(st.integers(0, 1000), st.floats(1, 60))
def test_a_sample_of_the_runs_keeps_every_formation_s_box(seed, step):
    formations = Components.of(cv2.blur(np.random.default_rng(seed).random((90, 70)), (5, 5)) > 0.52)
    sample = sampled(formations, np.full(2, step))
    np.testing.assert_array_equal(sample.boxes, formations.boxes)
    assert (len(sample.runs) == len(formations.runs)) or step > CELL


@given(st.floats(0, 180), st.integers(1, 4))
def test_a_line_is_ruled_at_any_angle_and_a_bow_is_not(angle, width):
    def drawn(depth):
        mask = cv2.ellipse(np.zeros(SHAPE, np.uint8), (200, 200), (150, depth), angle, 0, 180, 1, width)
        return is_ruled(Components.of(mask.view(bool)), 100).tolist()

    assert (drawn(0), drawn(40)) == ([True], [False])


@pytest.mark.parametrize("quarter_turns", [0, 1])
def test_a_row_of_thin_dashes_is_ruling_and_one_dash_above_a_word_is_not(quarter_turns):
    mask = np.zeros((200, 400), bool)
    for x in range(20, 380, 20):
        mask[60:100, x : x + 10] = True
        mask[120 + x // 60 :][:2, x : x + 14] = True
    mask[40:42, 100:130] = True
    strokes = gpustroke.analyze(np.rot90(mask, quarter_turns)).tables["strokes"]
    depths = strokes["centreline"].points[strokes["centreline"].offsets[:-1], 1 - quarter_turns]
    assert (is_ruled_stroke(strokes, 100) == (depths > 110)).all() and (depths > 110).sum() == 18


@given(st.integers(7, 60))
def test_the_pitch_of_drawn_lines(pitch):
    noise = np.random.default_rng(pitch).integers(0, 200, SHAPE, np.uint8)
    grey = np.where((np.arange(SHAPE[0]) % pitch < pitch / 2)[:, None], noise, np.uint8(220))
    assert line_pitch(grey, np.ones(SHAPE, bool)) == pitch
