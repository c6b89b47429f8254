"""Runs the analysis `hands`."""

from gpustroke.hands.descriptor import appearance, describe_hand
from gpustroke.hands.skew import line_angle
from gpustroke.hands.texture import describe_texture, four_directions
from gpustroke.hands.within.finding import find_courses
from gpustroke.hands.within.strips import Course
from gpustroke.hands.within.table import describe_lines
from gpustroke.pipeline.work import PageWork
from gpustroke.records import Tables


def run(work: PageWork) -> Tables:
    settings = work.settings.hands
    angle = line_angle(work.strokes, work.layout.quarter_turns)
    hand = describe_hand(work.strokes, work.scan.grey, angle, work.device)
    tables = {"hands": hand | {"appearance": appearance(work.scan)}}
    tables["lines"] = describe_lines(work.scan, line_courses(work))
    if settings.method == "zipf":
        offsets = four_directions(settings.offset_x, settings.offset_y)
        tables["textures"] = describe_texture(work.grey, offsets if settings.four_directions else offsets[:1])
    return tables


def line_courses(work: PageWork) -> list[Course]:
    return find_courses(work.strokes["strokes"], work.upright.lines.candidates, work.upright.turn, work.mask.shape)
