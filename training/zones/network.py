"""The zones network: MobileNetV4's small convolutional encoder, and a decoder with one cell for every 4 x 4 px."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_weights

from gpustroke.layout.classes import BOXED, CLASSES, SCRIPTS

ENCODER = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
# The sides of the two depthwise kernels of each block, and its inner width.
_TO_SIXTEEN = ((5, 5, 192), (0, 3, 192), (0, 3, 192), (0, 3, 192), (0, 3, 192), (3, 0, 384))
_TO_THIRTY_TWO = ((3, 3, 576), (5, 5, 512), (0, 5, 512), (0, 5, 384), (0, 3, 512), (0, 3, 512))
_USUAL_REACH = 16  # px from a cell to the side of its box
_MOMENTUM = 0.02  # a batch holds few pages, so that many are averaged
_RARE = -4.0  # the first logit of a box's middle


class Cells(NamedTuple):
    """All are logits but `reaches`: px to the left, top, right and bottom of a box. `printed` has cells of 16 px."""

    classes: Tensor
    middles: Tensor
    reaches: Tensor
    glosses: Tensor
    printed: Tensor


def _convolution(inputs: int, outputs: int, side: int, stride: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, stride, side // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=_MOMENTUM), nn.ReLU(inplace=True))


def _folded(layers: nn.Sequential, features: Tensor) -> Tensor:
    """Runs fixed layers with each normalization folded into its convolution."""
    for convolution, norm, _ in layers:
        kernel, bias = fuse_conv_bn_weights(
            convolution.weight, None, norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
        )
        features = functional.conv2d(features, kernel, bias, convolution.stride, convolution.padding).relu_()
    return features


class _Bottleneck(nn.Sequential):
    """The universal inverted bottleneck. A side of 0 leaves that kernel out."""

    def __init__(self, inputs: int, outputs: int, first: int, middle: int, inner: int) -> None:
        stride = 1 if inputs == outputs else 2
        super().__init__(
            _convolution(inputs, inputs, first, groups=inputs)[:2] if first else nn.Identity(),
            _convolution(inputs, inner, 1),
            _convolution(inner, inner, middle, stride, groups=inner) if middle else nn.Identity(),
            _convolution(inner, outputs, 1)[:2],
        )
        self.is_residual = stride == 1

    def forward(self, features: Tensor) -> Tensor:
        changed = super().forward(features)
        return changed + features if self.is_residual else changed


def _stage(inputs: int, outputs: int, blocks: tuple[tuple[int, int, int], ...]) -> nn.Sequential:
    return nn.Sequential(
        *(_Bottleneck(outputs if place else inputs, outputs, *block) for place, block in enumerate(blocks))
    )


class _Rise(nn.Module):
    """Adds what a coarser level knows to a finer one."""

    def __init__(self, coarse: int, fine: int, outputs: int) -> None:
        super().__init__()
        self.coarse = _convolution(coarse, outputs, 1)
        self.fine = _convolution(fine, outputs, 1)
        self.blend = _convolution(outputs, outputs, 3)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.blend(self.fine(fine) + functional.interpolate(self.coarse(coarse), scale_factor=2.0))


class ZonesNetwork(nn.Module):
    """Takes RGB from 0 to 1, with sides that are multiples of 32.

    The first layers of the encoder stay as they were pretrained: they would take the most time, and have the least to
    learn. Two branches grow from them and are trained apart, one for the zones and one for the lines of text.
    """

    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            [
                nn.Sequential(_convolution(3, 32, 3, 2), _convolution(32, 32, 3, 2), _convolution(32, 32, 1)),
                nn.Sequential(_convolution(32, 96, 3, 2), _convolution(96, 64, 1)),
                _stage(64, 96, _TO_SIXTEEN),
                _stage(96, 128, _TO_THIRTY_TWO),
            ]
        )
        self.rises = nn.ModuleList([_Rise(128, 96, 80), _Rise(80, 64, 48), _Rise(48, 32, 16)])
        self.classes = nn.Conv2d(16, len(CLASSES), 1)
        self.glosses = nn.Sequential(nn.Conv2d(16, 16, 1), nn.ReLU(inplace=True), nn.Conv2d(16, 1, 1))
        self.script = nn.Sequential(_convolution(80, 32, 1), nn.Conv2d(32, 1, 1))
        self.boxes = nn.Sequential(_convolution(48, 32, 3), nn.Conv2d(32, 4 * (len(BOXED) + 4), 1), nn.PixelShuffle(2))
        self.lines = nn.Sequential(
            _convolution(64, 64, 3, 2),
            _convolution(64, 64, 3),
            _convolution(64, 96, 1),
            nn.Conv2d(96, 4 + len(SCRIPTS), 1),
        )
        nn.init.constant_(self.boxes[1].bias[: 4 * len(BOXED)], _RARE)
        nn.init.constant_(self.glosses[2].bias, _RARE)

    def stem(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """The features at strides of 4 and 8 px."""
        if not self.training:
            four = self.encoder[0](image * 4.4 - 2)
            return four, self.encoder[1](four)
        with torch.no_grad():
            # One image at a time stays in the processor's cache.
            fours = [_folded(self.encoder[0], each * 4.4 - 2) for each in image.split(1)]
            return torch.cat(fours), torch.cat([_folded(self.encoder[1], four) for four in fours])

    def zones(self, four: Tensor, eight: Tensor) -> Cells:
        sixteen = self.encoder[2](eight)
        sixteen = self.rises[0](self.encoder[3](sixteen), sixteen)
        eight = self.rises[1](sixteen, eight)
        four = self.rises[2](eight, four)
        middles, reaches = self.boxes(eight).split([len(BOXED), 4], 1)
        reaches = _USUAL_REACH * torch.exp(reaches.clamp(max=5))
        return Cells(self.classes(four), middles, reaches, self.glosses(four), self.script(sixteen))

    def turns_and_scripts(self, eight: Tensor) -> tuple[Tensor, ...]:
        """Logits of both, at a stride of 16 px."""
        return self.lines(eight).float().split([4, len(SCRIPTS)], 1)

    def take_encoder(self, pretrained: dict[str, Tensor]) -> None:
        """From the tensors of `ENCODER`, under timm's names."""
        layers = [("conv_stem", "bn1")] + [
            (f"blocks.{place}.conv", f"blocks.{place}.bn1") for place in ("0.0", "0.1", "1.0", "1.1")
        ]
        for stage, blocks in ((2, _TO_SIXTEEN), (3, _TO_THIRTY_TWO)):
            parts = [
                f"blocks.{stage}.{place}.{part}"
                for place in range(len(blocks))
                for part in ("dw_start", "pw_exp", "dw_mid", "pw_proj")
            ]
            layers += [(f"{part}.conv", f"{part}.bn") for part in parts if f"{part}.conv.weight" in pretrained]
        own = [module for module in self.encoder.modules() if isinstance(module, nn.Conv2d | nn.BatchNorm2d)]
        for module, name in zip(own, (name for layer in layers for name in layer), strict=True):
            module.load_state_dict({key: pretrained[f"{name}.{key}"] for key in module.state_dict()})
