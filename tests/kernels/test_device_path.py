"""The whole analysis on the device, and that each body is fit for one."""

import ast
import inspect
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import gpustroke
from gpustroke import analyze
from gpustroke.backend import filters
from gpustroke.backend.arrays import to_host
from gpustroke.backend.networks import run_network
from gpustroke.errors import UsageError
from gpustroke.geometry.turning import upright_components
from gpustroke.imaging.components import Components
from gpustroke.run import parity
from gpustroke.run.parity import differences, gpu_faults, sample_page, trusted_device
from tests import emulator
from tests.conftest import require, require_emulator, require_gpu
from tests.emulator.arrays import FUNCTIONS, METHODS

BOXES = [[10, 10, 120, 90]]


@pytest.fixture(scope="module")
def emulated_run():
    require_emulator()
    with pytest.MonkeyPatch.context() as monkeypatch:
        meter = emulator.install(monkeypatch)
        return analyze(sample_page(), device="cuda", boxes=BOXES), meter


def test_a_page_is_the_same_in_emulation_with_its_items_shuffled(emulated_run):
    on_cpu, emulated = analyze(sample_page(), device="cpu", boxes=BOXES), emulated_run[0]
    assert len(on_cpu.endings) > 50 and len(on_cpu.knots) > 20
    np.testing.assert_array_equal(emulated.ink, on_cpu.ink)
    for table in on_cpu.tables:
        assert emulated.table(table).round(3).equals(on_cpu.table(table).round(3)), table


def test_a_page_on_a_real_cuda_device_agrees_with_the_cpu():
    require_gpu()
    assert gpu_faults() == []


def test_every_body_compiles_for_a_gpu(emulated_run, monkeypatch):
    """Which also shows that the sample page reaches them all, so that a run's warm-up compiles them."""
    try:
        from numba.cuda import compile_ptx, dispatcher
        from numba.cuda.typing.typeof import typeof

        from gpustroke.backend.cuda_bodies import kernel_of
    except ImportError:
        require(False, "needs numba-cuda, which the dev extra brings on Linux")
    written = {
        (path.stem, node.name)
        for path in Path(gpustroke.__file__).parent.rglob("*.py")
        for node in ast.parse(path.read_text(encoding="utf-8")).body
        if "body" in map(ast.unparse, getattr(node, "decorator_list", ()))
    }
    assert {(work.__module__.rpartition(".")[2], work.__name__) for work in emulator.launched} == written
    monkeypatch.setattr(dispatcher, "get_current_device", lambda: SimpleNamespace(compute_capability=(7, 5)))
    for work, arguments in emulator.launched.items():
        ptx, _ = compile_ptx(kernel_of(work.function).py_func, (typeof(1), typeof(arguments)), device=False, cc=(7, 5))
        assert ".entry" in ptx and ".extern .func" not in ptx, work.__name__


@pytest.mark.parametrize("options", [{"config": "thesis"}, {"overrides": {"skeleton.beautify": "triple-circle"}}])
def test_other_methods_take_the_device_path_too(emulated, monkeypatch, options):
    emulator.install(monkeypatch, shuffles=False)
    image = sample_page()[:150, :200]
    assert differences(analyze(image, device="cpu", **options), analyze(image, device="cuda", **options)) == []


def test_hands_take_the_device_path(emulated, monkeypatch):
    emulator.install(monkeypatch, shuffles=False)
    on_cpu, emulated = (analyze(sample_page(), analyses="hands", device=device) for device in ("cpu", "cuda"))
    assert differences(on_cpu, emulated) == []


def test_a_page_on_its_side_has_the_same_formations_on_the_device(put):
    mask = sample_page() < 128
    found, expected = (upright_components(Components.of(each), mask, 1) for each in (put(mask), mask))
    np.testing.assert_array_equal(to_host(found.boxes), expected.boxes)


@pytest.mark.parametrize("image", [np.full((40, 50), 200, np.uint8), np.eye(1, dtype=bool), np.eye(9, dtype=bool)])
def test_hardly_any_ink_takes_the_device_path(emulated, image):
    assert differences(analyze(image, device="cpu"), analyze(image, device="cuda")) == []


def test_nothing_of_the_size_of_the_image_comes_back_but_the_packed_mask(emulated_run):
    (height, width), meter = sample_page().shape, emulated_run[1]
    planes = [shape[-2:] for shape, _ in meter.downloads if len(shape) > 1]
    assert [shape for shape in planes if shape[0] > height / 2 and shape[1] > width / 2] == []
    assert planes.count((height, -(-width // 64))) == 1


@pytest.mark.parametrize("name", ["ink", "zones"])
def test_networks_equal_onnx_runtime(put, name):
    import onnx

    rng = np.random.default_rng(0)
    graph = onnx.load(gpustroke.backend.networks.WEIGHTS / f"{name}.onnx").graph
    shapes = [[side.dim_value or 192 for side in given.type.tensor_type.shape.dim] for given in graph.input]
    inputs = [rng.integers(0, 256, s, np.uint8) if name == "zones" else rng.random(s, np.float32) for s in shapes]
    for found, expected in zip(run_network(name, *map(put, inputs)), run_network(name, *inputs), strict=True):
        np.testing.assert_allclose(to_host(found), expected, rtol=2e-3, atol=2e-3)


@pytest.mark.parametrize("fault", ["wrong", "broken"])
def test_a_faulty_gpu_is_passed_over_by_auto_and_an_error_for_cuda(emulated, monkeypatch, fault):
    emulator.install(monkeypatch, shuffles=False)
    monkeypatch.setattr(parity, "gpu_faults", gpu_faults.__wrapped__)
    assert trusted_device("auto").kind == "cuda"
    wrong = {"wrong": lambda image, weights: image.astype(np.int32) * sum(weights), "broken": None}
    monkeypatch.setattr(filters, "_correlate_on_gpu", wrong[fault])
    device = trusted_device("auto")
    assert device.kind == "cpu" and "failed its check against the CPU" in device.description
    with pytest.raises(UsageError, match="failed its check"):
        analyze(sample_page(), device="cuda")


@pytest.mark.parametrize(
    "words", ["Out of memory allocating 8 bytes", "CUDA_ERROR_OUT_OF_MEMORY", "CUBLAS_STATUS_ALLOC_FAILED"]
)
def test_a_gpu_that_is_out_of_memory_hands_over_to_the_cpu(emulated, monkeypatch, words):
    monkeypatch.setattr(parity, "gpu_faults", gpu_faults.__wrapped__)
    monkeypatch.setattr(filters, "_correlate_on_gpu", Mock(side_effect=Exception(words)))
    assert str(trusted_device("cuda")) == "cpu (no GPU in use: emulated is out of memory)"


def test_real_cuda_cupy_offers_all_that_the_emulator_does():
    require_gpu()
    import cupy

    for name, keywords in FUNCTIONS.items():
        function = getattr(cupy, name)
        assert inspect.isbuiltin(function) or set(keywords.split()) <= inspect.signature(function).parameters.keys()
    assert all(hasattr(cupy.ndarray, name) for name in METHODS)
