import numpy as np
import pytest

from gpustroke.backend import kernels
from gpustroke.resources import resource_folder
from tests.conftest import require
from tests.emulator.arrays import ndarray

FILES = sorted(path.stem for path in resource_folder("kernels").glob("*.cu"))


@pytest.mark.parametrize("architecture", ["sm_75", "sm_80", "sm_90"])
@pytest.mark.parametrize("file", FILES)
def test_nvrtc_compiles_without_a_warning(file, architecture):
    try:
        from cuda.bindings import nvrtc
    except ImportError:
        require(False, "needs NVRTC, which the dev extra brings")
    _, program = nvrtc.nvrtcCreateProgram(kernels.source(file).encode(), f"{file}.cu".encode(), 0, [], [])
    options = [option.encode() for option in (*kernels.OPTIONS, f"--gpu-architecture={architecture}")]
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
    nvrtc.nvrtcGetProgramLog(program, log)
    assert (status, log.strip(b"\0 ")) == (nvrtc.nvrtcResult.NVRTC_SUCCESS, b"")
    binary = bytearray(nvrtc.nvrtcGetCUBINSize(program)[1])
    nvrtc.nvrtcGetCUBIN(program, binary)
    assert all(name.encode() in binary for name in kernels.signatures(file))


@pytest.mark.parametrize("image", [np.zeros((4, 4), np.float32), np.zeros((4, 8), np.uint8)[:, ::2]])
def test_wrong_dtype_or_layout_is_refused(emulated, image):
    with pytest.raises(TypeError, match="argument 0 of edges"):
        kernels.launch("edges.edge_strength", (4, 1), (32,), ndarray(image), ndarray(np.zeros((4, 4), np.uint8)), 4, 4)


def test_host_array_never_reaches_a_kernel():
    image = np.zeros((4, 4), np.uint8)
    with pytest.raises(TypeError, match="on the GPU"):
        kernels.launch("edges.edge_strength", (4, 1), (32,), image, image, 4, 4)


def test_emulator_notices_a_missing_barrier(emulated, monkeypatch):
    from gpustroke import gvf

    edges = ndarray(np.random.default_rng(0).random((40, 40)))
    right = gvf(edges)[0].get()
    broken = kernels.source("gvf").replace("__syncthreads();", "")
    monkeypatch.setattr(kernels, "source", lambda file: broken)
    assert not np.allclose(gvf(edges)[0].get(), right, atol=1e-4)
