"""What is rounded before a page is saved, and the files as other libraries read them."""

import io

import cv2
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import zarr
from hypothesis import given
from hypothesis import strategies as st

import gpustroke
from gpustroke.io.parquet import decode_columns, encode_table
from gpustroke.io.store import pixels
from gpustroke.pipeline import work
from gpustroke.pipeline.rounding import rounded, simplified
from gpustroke.records import Curves, Scan
from gpustroke.synthetic.sheets import hatch_sheet
from gpustroke.tables.strokes import ENDINGS
from tests.drawing import distances_to_ring

seeds = st.integers(0, 2**32 - 1)


def opened(files, path):
    buffer = zarr.core.buffer.cpu.Buffer.from_bytes
    return zarr.open_array(zarr.storage.MemoryStore({name: buffer(each) for name, each in files.items()}), path=path)


@given(seeds, st.sampled_from([0.05, 0.5, 3]), st.sampled_from([1 / 32, 1 / 8, 1]))
def test_each_point_stays_near_the_chord_that_replaces_it(seed, turning, tolerance):
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 40, 6)
    steps = rng.choice([0, 0.1, 0.7, 5], counts.sum()) * np.exp(1j * rng.normal(0, turning, counts.sum()).cumsum())
    curves = Curves.from_counts(steps.cumsum().astype(np.complex64).view(np.float32).reshape(-1, 2), counts)
    for full, thin in zip(curves, simplified(curves, tolerance), strict=True):
        np.testing.assert_array_equal(thin[:1], full[:1])
        np.testing.assert_array_equal(thin[-1:], full[-1:])
        there_and_back = np.vstack([thin, thin[::-1]])
        assert distances_to_ring(full, there_and_back).max(initial=0) <= tolerance + 1e-4


def test_a_circle_keeps_the_points_that_its_sagitta_needs():
    angles = np.linspace(0, 2 * np.pi, 5000)
    circle = Curves.from_counts(50 * np.column_stack([np.cos(angles), np.sin(angles)]), np.array([5000]))
    chords = np.pi / np.arccos(1 - 0.125 / 50)
    assert len(simplified(circle, 0.125).points) == pytest.approx(chords + 1, abs=1.5)


@given(seeds, st.sampled_from([np.float32, np.float64]))
def test_measures_keep_four_digits_and_places_their_grid(seed, dtype):
    rng = np.random.default_rng(seed)
    measures = np.append(rng.normal(size=50) * 10.0 ** rng.integers(-20, 20, 50), [0, np.nan, np.inf]).astype(dtype)
    columns = {"x": rng.uniform(0, 60_000, 53).astype(dtype), "moment_7": measures, "stroke": np.arange(53) + 99_999}
    short = rounded(columns, ENDINGS)
    np.testing.assert_allclose(short["moment_7"], measures, rtol=1 / 8192)
    np.testing.assert_allclose(short["x"], columns["x"], rtol=0, atol=1 / 128)
    np.testing.assert_array_equal(short["stroke"], columns["stroke"])
    assert all(short[name].dtype == column.dtype for name, column in columns.items())


def test_rounding_moves_no_answer(monkeypatch):
    image = hatch_sheet("", np.random.default_rng(0), 60, "wide").image
    page = gpustroke.analyze(image, device="cpu")
    monkeypatch.setattr(work, "rounded", lambda columns, table: columns)
    exact = gpustroke.analyze(image, device="cpu")
    np.testing.assert_allclose(page.landmarks, exact.landmarks, atol=0.01)
    assert (page.regions != exact.regions).sum() < 0.002 * page.ink.sum()
    pd.testing.assert_frame_equal(page.strokes, exact.strokes, rtol=2e-4)
    for thin, full in zip(*(each.tables["contours"]["contour"] for each in (page, exact)), strict=True):
        assert cv2.contourArea(thin) == pytest.approx(cv2.contourArea(full), rel=0.01)


def test_pandas_and_pyarrow_read_a_table_as_documented():
    contours = Curves.from_counts(np.arange(10, dtype=np.float32).reshape(5, 2) / 16, np.array([2, 3]))
    flat = {"formation": np.array([7, -1]), "kind": np.array(["dot", "č"]), "width_px": np.array([1.5, np.nan], "f4")}
    content = encode_table(flat | {"contour": contours, "at_edge": np.array([True, False])}).to_pybytes()
    frame = pd.read_parquet(io.BytesIO(content))
    pd.testing.assert_frame_equal(frame[list(flat)], pd.DataFrame(flat))
    for cell in (frame["contour"][1], pq.read_table(io.BytesIO(content))["contour"][1].as_py()):
        np.testing.assert_array_equal(np.frombuffer(cell, "<f4").reshape(-1, 2), contours[1])
    np.testing.assert_array_equal(decode_columns(content, ["contour"])["contour"].points, contours.points)


@given(seeds, st.integers(1, 70), st.integers(1, 70), st.sampled_from(["grey", "mask", "colour"]))
def test_zarr_reads_an_array_of_any_shape(monkeypatch, seed, height, width, kind):
    monkeypatch.setattr(pixels, "CHUNK", 16)
    monkeypatch.setattr(pixels, "_LARGEST_SHARD", 48)
    tones = np.random.default_rng(seed).integers(0, 256, (3, height, width), np.uint8)
    image = {"grey": tones[0].T, "mask": tones[0] > 200, "colour": tones}[kind]
    array = opened(pixels.encode_array("a", image), "a")
    np.testing.assert_array_equal(array[...], image)
    np.testing.assert_array_equal(array[..., -1:, 17:], image[..., -1:, 17:])


@pytest.mark.parametrize(("factor", "error"), [(1, 0), (2, 4)])
def test_only_a_reduced_preview_is_rounded(factor, error):
    preview = np.arange(768).astype(np.uint8).reshape(16, 16, 3)
    grey = np.zeros((16 * factor, 16 * factor), np.uint8)
    stored = opened(pixels.encode_pixels(Scan(grey, preview, factor), grey > 0, True), "preview/0")[...]
    assert np.abs(np.moveaxis(stored, 0, 2).astype(int) - preview).max() == error
    assert (stored.min(), stored.max()) == (0, 255)
