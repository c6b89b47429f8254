"""The table `lines`: a row for each line of a page's main text."""

import numpy as np

from gpustroke.hands.within.model import line_model
from gpustroke.hands.within.reading import read_strip
from gpustroke.hands.within.samples import INK
from gpustroke.hands.within.strips import Course, Strip
from gpustroke.records import CORNERS, Columns, Curves, Scan


def describe_lines(scan: Scan, courses: list[Course]) -> Columns:
    corners = np.reshape([course.box() for course in courses], (-1, 4)).clip(0, np.tile(scan.grey.shape[::-1], 2) - 1)
    places = np.concatenate([np.empty(0), *(course.places for course in courses)]).astype(np.complex64)
    counts = np.array([len(course.places) for course in courses], int)
    return {
        "line": np.arange(len(courses), dtype=np.int32),
        **dict(zip(CORNERS, np.rint(corners).astype(np.int32).T, strict=True)),
        **describe_strips([Strip.cut(scan, course) for course in courses]),
        "course": Curves.from_counts(places.view(np.float32).reshape(-1, 2), counts),
    }


def describe_strips(strips: list[Strip]) -> Columns:
    readings, model = [read_strip(strip) for strip in strips], line_model()
    measures = np.array([(each.height, each.width, each.writing, *each.ink) for each in readings], np.float32)
    names = ("letter_height_px", "stroke_width_px", "writing", *INK)
    features = np.array([each.features for each in readings], np.float32).reshape(-1, len(model.mean))
    return dict(zip(names, measures.reshape(-1, len(names)).T, strict=True)) | {"style": model.styles(features)}


def stored_courses(lines: Columns) -> list[Course]:
    return [
        Course(lines["course"][line] @ [1, 1j], height)
        for line, height in enumerate(lines["letter_height_px"].tolist())
    ]
