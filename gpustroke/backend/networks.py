"""Runs the small networks in `gpustroke/weights`: with ONNX Runtime on the CPU, and with CuPy on a GPU."""

from functools import cache
from pathlib import Path
from typing import Any

from gpustroke.backend.arrays import Array, namespace, on_gpu

WEIGHTS = Path(__file__).parents[1] / "weights"


def run_network(name: str, *inputs: Array) -> list[Array]:
    """The outputs of `weights/<name>.onnx`, for arrays in the order of its inputs, on their device."""
    if on_gpu(inputs[0]):
        from gpustroke.backend.onnx_arrays import array_network

        return array_network(WEIGHTS / f"{name}.onnx", namespace(inputs[0]).cuda.Device().id)(*inputs)
    session = _session(name)
    return session.run(None, {given.name: array for given, array in zip(session.get_inputs(), inputs, strict=True)})


@cache
def _session(name: str) -> Any:
    import onnxruntime

    # Its builds for some platforms report usage to their maker unless told not to.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Pages are spread over the cores, so each network keeps to one.
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(WEIGHTS / f"{name}.onnx", options, providers=["CPUExecutionProvider"])
