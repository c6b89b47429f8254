"""Choosing between the CPU and a GPU."""

import re
import sys
from dataclasses import dataclass
from functools import cache

from gpustroke.errors import UsageError

_turn: int | None = None


@dataclass(frozen=True)
class Device:
    kind: str
    description: str

    def __str__(self) -> str:
        return f"{self.kind} ({self.description})"


@cache
def _best_device() -> Device:
    try:
        import cupy
    except ImportError as error:
        cause = "is not installed" if error.name == "cupy" else f"does not load: {error}"
        return Device("cpu", f"no GPU in use: CuPy {cause}")
    try:
        _select_gpu()
        # A driver alone is not enough: the kernels are compiled at run time.
        cupy.arange(2).sum().item()
        if _turn is not None:
            _sleep_while_waiting(cupy.cuda.Device().id)
        name = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"]
    except Exception as error:
        return Device("cpu", f"no GPU in use: {error}")
    return Device("cuda", name.decode())


def _sleep_while_waiting(gpu: int) -> None:
    """CUDA would spin, and take a worker's core from its thread that reads and saves."""
    from cuda.bindings import driver

    driver.cuDevicePrimaryCtxSetFlags(gpu, driver.CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC)


def choose_device(wanted: str) -> Device:
    """Resolve `auto`, `cpu` or `cuda`."""
    if wanted not in ("auto", "cpu", "cuda"):
        raise UsageError(f"`device` must be auto, cpu or cuda, not {wanted!r}.")
    if wanted == "cpu":
        return Device("cpu", "as asked")
    best = _best_device()
    if wanted == "cuda" and best.kind != "cuda":
        raise UsageError(
            f"The device cuda was asked for, but there is {best.description}. On a machine with an NVIDIA "
            "GPU, install the cuda12 or cuda13 extra; elsewhere use `device='cpu'`."
        )
    if best.kind == "cuda":
        _select_gpu()
    return best


def _select_gpu() -> None:
    """CUDA keeps the choice for each thread."""
    if _turn is not None:
        runtime = sys.modules["cupy"].cuda.runtime
        runtime.setDevice(_turn % runtime.getDeviceCount())


def prefer_gpu(turn: int) -> None:
    """Have this process use one of the visible GPUs, counted round."""
    global _turn
    _turn = turn


def is_out_of_gpu_memory(error: Exception) -> bool:
    """If so, what CuPy keeps in reserve is given back, for the other workers on this GPU."""
    cupy = sys.modules.get("cupy")
    # CuPy, the driver and cuBLAS each say it in their own way.
    if cupy is None or not re.search("out.of.memory|ALLOC_FAILED", str(error), re.IGNORECASE):
        return False
    cupy.get_default_memory_pool().free_all_blocks()
    return True
