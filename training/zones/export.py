"""Writes the trained network as the package runs it."""

import io
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from gpustroke.layout.classes import TEXT
from training.zones.network import ZonesNetwork

_OUTPUTS = ["shares", "middles", "reaches", "glosses", "turns", "printed"]
_LEAST_HALVED = 1000  # weights in a tensor


class _Shipped(nn.Module):
    """Takes one (h, w, 3) image of bytes. Its maps hold chances, and the main text gives the page's logits."""

    def __init__(self, network: ZonesNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        light = image.permute(2, 0, 1)[None].float() / 255
        four, eight = self.network.stem(light)
        cells = self.network.zones(four, eight)
        # ONNX Runtime's own softmax is several times as slow across channels.
        odds = cells.classes.clamp(-40, 40).exp()
        shares = odds / odds.sum(1, keepdim=True)
        # The blank paper within a zone has no vote.
        contrast = functional.avg_pool2d((light[:, 1:2, ::2, ::2] - light[:, 1:2, 1::2, 1::2]).abs(), 8)
        votes = functional.avg_pool2d(shares[:, TEXT : TEXT + 1], 4) ** 4 * contrast
        turns, scripts = self.network.turns_and_scripts(eight)
        printed = torch.cat([scripts[:, 1:] - scripts[:, :1], cells.printed], 1)
        pooled = [(logits * votes).sum((0, 2, 3)) / (votes.sum() + 1e-8) for logits in (turns, printed)]
        return shares[0], cells.middles.sigmoid()[0], cells.reaches[0], cells.glosses.sigmoid()[0], *pooled


def export(network: ZonesNetwork, path: Path) -> None:
    file = io.BytesIO()
    sides = {"image": {0: "height", 1: "width"}} | {name: {1: "rows", 2: "columns"} for name in _OUTPUTS[:4]}
    example = (torch.zeros(64, 64, 3, dtype=torch.uint8),)
    shipped = _Shipped(network).cpu().eval()
    torch.onnx.export(
        shipped, example, file, input_names=["image"], output_names=_OUTPUTS, dynamic_axes=sides, dynamo=False
    )
    onnx.save(_halved(onnx.load_from_string(file.getvalue())), path)


def _halved(model: onnx.ModelProto) -> onnx.ModelProto:
    """Keeps the kernels in 16 bits. ONNX Runtime widens them once, as it loads the file."""
    for tensor in model.graph.initializer:
        weights, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if weights.size >= _LEAST_HALVED:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights.astype(np.float16), f"{name}_half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    return model
