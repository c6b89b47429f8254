"""Whether a GPU gives what the CPU gives. The two round differently, so a few pixels and rows may differ."""

import threading
from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np

from gpustroke.backend.devices import Device, choose_device, is_out_of_gpu_memory
from gpustroke.config import load_settings
from gpustroke.errors import UsageError
from gpustroke.io.read.images import scan_from_array
from gpustroke.page import Page
from gpustroke.pipeline.work import PageWork, run_analysis
from gpustroke.records import Columns, box_corners, flat_columns, row_counts
from gpustroke.tables import choose_analyses

COUNT_TOLERANCE = 0.005  # of the ink's pixels, and of each table's rows
FEATURE_TOLERANCE = 0.01  # of a column's standard deviation, plus a tenth of this of the value itself
DIFFERING_SHARE = 0.02  # of a column's rows
# On a small page a single stroke that rounding has tipped is more than those shares.
_FEW_ROWS = 4
_checking = threading.Lock()


def trusted_device(wanted: str) -> Device:
    """`choose_device`, after a GPU has analyzed a small page as the CPU does."""
    device = choose_device(wanted)
    try:
        with _checking:
            faults = gpu_faults() if device.kind == "cuda" else []
    except Exception as error:
        if not is_out_of_gpu_memory(error):
            raise
        return Device("cpu", f"no GPU in use: {device.description} is out of memory")
    if not faults:
        return device
    reason = f"{device.description} failed its check against the CPU: {'; '.join(faults[:3])}"
    if wanted == "cuda":
        raise UsageError(f"The device cuda was asked for, but {reason}. Use `device='cpu'`, or run `gpustroke doctor`.")
    return Device("cpu", f"no GPU in use: {reason}")


@cache
def gpu_faults() -> list[str]:
    on_cpu = _analyzed("cpu")
    try:
        return differences(on_cpu, _analyzed("cuda"))
    except Exception as error:
        if is_out_of_gpu_memory(error):  # That may pass, so it must not be remembered.
            raise
        return [f"{type(error).__name__}: {error}"]


def sample_page() -> np.ndarray:
    """A small simulated page that takes every step: writing, thin and solid ink, a ring and a crossing."""
    page = np.full((260, 380), 215, np.uint8)
    for row, words in enumerate(("quick brown fox, vexed", "jumps over a lazy dog", "& packs my box: 8 jugs")):
        cv2.putText(page, words, (14, 40 + 42 * row), cv2.FONT_HERSHEY_SCRIPT_SIMPLEX, 1, 40, 2, cv2.LINE_AA)
    for start, end in (((20, 165), (170, 235)), ((20, 225), (170, 175))):
        cv2.line(page, start, end, 30, 5, cv2.LINE_AA)
    cv2.circle(page, (220, 200), 24, 30, 3, cv2.LINE_AA)
    cv2.circle(page, (310, 200), 36, 30, -1, cv2.LINE_AA)
    # Nothing is left level or symmetric, where rounding alone would choose between equal answers.
    page = cv2.warpAffine(page, cv2.getRotationMatrix2D((190, 130), 2, 1), page.shape[::-1], borderValue=215)
    return page + np.random.default_rng(0).integers(0, 6, page.shape, np.uint8)


def _analyzed(device: str) -> Page:
    work = PageWork(scan_from_array(sample_page()), load_settings(), device)
    return Page("sample", work.scan, work.mask, run_analysis(choose_analyses("strokes")["strokes"], work))


def differences(one: Page, other: Page) -> list[str]:
    """What lies beyond the tolerances. Rows are compared with those that are nearest on the page."""
    found = ["the ink differs"] if (one.ink != other.ink).sum() > COUNT_TOLERANCE * one.ink.sum() else []
    counts, other_counts = row_counts(one.tables), row_counts(other.tables)
    for table, count in counts.items():
        if abs(count - other_counts[table]) > max(COUNT_TOLERANCE * count, _FEW_ROWS / 2):
            found.append(f"{other_counts[table]} {table}, not {count}")
        elif count and other_counts[table]:
            found += [f"{table}.{name} differs" for name in _differing(one.tables[table], other.tables[table])]
    return found


def _differing(one: Columns, other: Columns) -> Iterator[str]:
    from scipy.spatial import KDTree

    nearest = KDTree(_places(other)).query(_places(one))[1]
    for name, mine in flat_columns(one).items():
        theirs = other[name][nearest]
        if name.rpartition("_")[2] in ("formation", "stroke", "knot", "ending", "zone"):
            continue  # one row more renumbers all after it
        if mine.dtype.kind in "fi":
            measured = mine[np.isfinite(mine)]
            spread = measured.std() if len(measured) else 0
            agree = np.isclose(mine, theirs, FEATURE_TOLERANCE / 10, FEATURE_TOLERANCE * spread, equal_nan=True)
        else:
            agree = mine == theirs
        if (~agree).sum() > max(DIFFERING_SHARE * len(agree), min(_FEW_ROWS, len(agree) // 2)):
            yield name


def _places(columns: Columns) -> np.ndarray:
    if "x0" in columns:
        return box_corners(columns)
    if "x" in columns:
        return np.column_stack([columns["x"], columns["y"]])
    if "centreline" in columns:
        lines = columns["centreline"]
        return lines.points[np.column_stack([lines.end_indices, lines.end_indices.sum(axis=1) // 2]), :2].reshape(-1, 6)
    return np.arange(len(next(iter(columns.values()))))[:, None]
