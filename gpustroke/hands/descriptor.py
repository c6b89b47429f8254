"""The one row that a page stores about its hand. Its size is bounded, however much is written."""

import numpy as np

from gpustroke.backend.arrays import to_host
from gpustroke.geometry.turning import Turn
from gpustroke.hands import histograms
from gpustroke.hands.patches import patches
from gpustroke.hands.pen import Pen, measure_pen
from gpustroke.hands.stored import pack
from gpustroke.hands.traits import TRAITS, read_traits
from gpustroke.hands.writing import find_writing
from gpustroke.records import Columns, Scan, Tables

LEAST_WRITING = 120  # sizes of outline, or about twenty letters
_COUNTED = {"hinges": histograms.hinges, "quill": histograms.quill, "ending_shapes": histograms.ending_shapes}


def describe_hand(tables: Tables, grey: np.ndarray, line_angle: float, device: str) -> Columns:
    """From the tables of the stroke analysis, along lines that run at this angle in the grey image.

    Each histogram has a row for each part of the page.
    """
    turn = Turn.levelling(line_angle, grey.shape)
    writing = find_writing(tables, turn, device)
    row = {"enough_writing": False, "writing": writing.amount if writing else 0.0}
    row |= {"script_size_px": np.nan, "line_angle": np.nan}
    row |= {trait.column: np.nan for trait in TRAITS}
    arrays, pen = {}, Pen()
    if writing and writing.amount >= LEAST_WRITING:
        pen = measure_pen(grey, tables["strokes"], turn, writing.size)
        readings = read_traits(writing, pen)
        row |= {"enough_writing": True, "script_size_px": writing.size, "line_angle": (line_angle + 135) % 360 - 135}
        row |= {trait.column: reading.value for trait, reading in zip(TRAITS, readings, strict=True)}
        arrays = {name: to_host(count(writing)) for name, count in _COUNTED.items()}
        arrays["examples"] = turn.inverse.points(np.array([reading.example(writing.size) for reading in readings]))
        arrays["patches"] = to_host(patches(writing))
    row |= {
        "pen_angle_error": pen.angle_error,
        "nib_width_px": pen.nib_width,
        "nib_width_error_px": pen.nib_width_error,
    }
    flat = {name: np.array([value], bool if name == "enough_writing" else np.float32) for name, value in row.items()}
    return flat | pack(arrays)


def appearance(scan: Scan) -> np.ndarray:
    """(1, 8): the image's colour and size, which tell the scanner and say nothing of the scribe."""
    pixels = scan.preview[::8, ::8].reshape(-1, 3).T.astype(np.float32, order="C")
    return np.concatenate([pixels.mean(axis=1), pixels.std(axis=1), np.log(scan.grey.shape)], dtype=np.float32)[None]
