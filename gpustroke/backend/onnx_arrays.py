"""Evaluates the package's ONNX files with CuPy.

ONNX Runtime's build for CUDA cannot be installed beside its ordinary one, and these networks need few operators.
Each is here only in the forms that they use.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from gpustroke.backend.arrays import Array, beside, namespace


class ArrayNetwork:
    """What depends on the weights alone is computed once, on the host, and goes to the device when first used."""

    def __init__(self, path: Path) -> None:
        graph = onnx.load(path).graph
        self.inputs, self.outputs = ([value.name for value in values] for values in (graph.input, graph.output))
        self.constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self.placed: dict[str, Array] = {}
        self.steps = []
        for node in graph.node:
            attributes = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
            step = (node.op_type, list(node.input), list(node.output), attributes)
            if all(name in self.constants for name in node.input):
                self.constants |= self._run(step, self.constants.__getitem__)
            else:
                self.steps.append(step)
        self.last_uses = {name: number for number, step in enumerate(self.steps) for name in step[1]}

    def __call__(self, *inputs: Array) -> list[Array]:
        values = dict(zip(self.inputs, inputs, strict=True))

        def value_of(name: str) -> Array:
            if name not in values and name not in self.placed:
                self.placed[name] = beside(inputs[0], self.constants[name])
            return values[name] if name in values else self.placed[name]

        for number, step in enumerate(self.steps):
            values |= self._run(step, value_of)
            for name in step[1]:
                if self.last_uses[name] == number and name not in self.outputs:
                    values.pop(name, None)
        return [values[name] for name in self.outputs]

    def _run(self, step: Any, value_of: Callable[[str], Array]) -> dict[str, Array]:
        operator, inputs, outputs, attributes = step
        function, count = _OPERATORS[operator]
        arrays = [value_of(name) for name in inputs[:count]]
        numbers = [self.constants[name].tolist() if name else None for name in inputs[len(arrays) :]]
        results = function(*arrays, *numbers, **attributes)
        return dict(zip(outputs, results if operator == "Split" else [results], strict=True))


@cache
def array_network(path: Path, gpu: int) -> ArrayNetwork:
    """One for each GPU, since its constants stay there."""
    return ArrayNetwork(path)


def _windows(x: Array, kernel_shape: list[int], strides: list[int], pads: list[int], fill: float) -> Array:
    """A view of (1, C, H, W) as (C, kernel rows, kernel columns, rows, columns)."""
    xp = namespace(x)
    padded = x[0]
    if any(pads):
        channels, height, width = padded.shape
        top, left, bottom, right = pads
        padded = xp.full((channels, top + height + bottom, left + width + right), fill, x.dtype)
        padded[:, top : top + height, left : left + width] = x[0]
    # CuPy's sliding_window_view would wait for the GPU twice.
    shapes = zip(padded.shape[1:], kernel_shape, strides, strict=True)
    sides = [(side - kernel) // step + 1 for side, kernel, step in shapes]
    _, down, across = padded.strides
    steps = (*padded.strides, down * strides[0], across * strides[1])
    return xp.lib.stride_tricks.as_strided(padded, (len(padded), *kernel_shape, *sides), steps)


def _conv(x: Array, weights: Array, bias: Array = None, *, group: int, dilations: list[int], **shape: Any) -> Array:
    if dilations != [1, 1]:
        raise NotImplementedError("a dilated convolution")
    windows = _windows(x, **shape, fill=0)
    rows, columns = windows.shape[-2:]
    result = weights.reshape(group, len(weights) // group, -1) @ windows.reshape(group, -1, rows * columns)
    result = result.reshape(1, -1, rows, columns)
    if bias is not None:
        result += bias[:, None, None]
    return result


def _max_pool(x: Array, kernel_shape: list[int], strides: list[int], pads: list[int], **_: Any) -> Array:
    return _windows(x, kernel_shape, strides, pads, -np.inf).max(axis=(1, 2))[None]


def _average_pool(x: Array, kernel_shape: list[int], strides: list[int], pads: list[int], **_: Any) -> Array:
    return _windows(x, kernel_shape, strides, pads, 0).mean(axis=(1, 2))[None]


def _resize(x: Array, _region: None, scales: list[float], *, mode: bytes, **_: Any) -> Array:
    if mode != b"nearest":
        raise NotImplementedError(f"resizing by {mode!r}")
    return x.repeat(int(scales[2]), axis=2).repeat(int(scales[3]), axis=3)


def _depth_to_space(x: Array, blocksize: int, mode: bytes) -> Array:
    if mode != b"CRD":
        raise NotImplementedError(f"depth to space by {mode!r}")
    height, width = x.shape[2:]
    blocks = x.reshape(-1, blocksize, blocksize, height, width).transpose(0, 3, 1, 4, 2)
    return blocks.reshape(1, -1, height * blocksize, width * blocksize)


def _slice(x: Array, starts: list[int], ends: list[int], axes: list[int], steps: list[int]) -> Array:
    index = [slice(None)] * x.ndim
    for axis, *bounds in zip(axes, starts, ends, steps, strict=True):
        index[axis] = slice(*bounds)
    return x[tuple(index)]


def _reduce_sum(x: Array, axes: list[int] | None = None, keepdims: int = 1) -> Array:
    return x.sum(axis=tuple(axes) if axes else None, keepdims=bool(keepdims))


# Each operator, and how many of its inputs are arrays. The others are constants that it takes as plain numbers.
_OPERATORS: dict[str, tuple[Callable[..., Any], int | None]] = {
    "Abs": (np.abs, 1),
    "Add": (np.add, 2),
    "AveragePool": (_average_pool, 1),
    "Cast": (lambda x, to: x.astype(helper.tensor_dtype_to_np_dtype(to)), 1),
    "Clip": (lambda x, least, most: x.clip(least, most), 1),
    "Concat": (lambda *parts, axis: np.concatenate(parts, axis=axis), None),
    "Constant": (lambda value: numpy_helper.to_array(value), 0),
    "Conv": (_conv, 3),
    "DepthToSpace": (_depth_to_space, 1),
    "Div": (np.divide, 2),
    "Exp": (np.exp, 1),
    "Gather": (lambda x, indices, axis: x.take(indices, axis=axis), 2),
    "Identity": (lambda x: x, 1),
    "MaxPool": (_max_pool, 1),
    "Mul": (np.multiply, 2),
    "Pow": (np.power, 2),
    "ReduceSum": (_reduce_sum, 1),
    "Relu": (lambda x: np.maximum(x, 0), 1),
    "Resize": (_resize, 1),
    "Sigmoid": (lambda x: np.tanh(x / 2) / 2 + 0.5, 1),
    "Slice": (_slice, 1),
    "Split": (lambda x, sizes, axis: np.split(x, np.cumsum(sizes)[:-1].tolist(), axis=axis), 1),
    "Sub": (np.subtract, 2),
    "Transpose": (lambda x, perm: x.transpose(perm), 1),
    "Unsqueeze": (lambda x, axes: np.expand_dims(x, tuple(axes)), 1),
}
