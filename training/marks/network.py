"""The marks network: a U-Net that gives logits of free marks and of underlines for each pixel."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_RARE = -4.0  # the first logit of a mark
_MOMENTUM = 0.01  # a batch holds few pages, so that many are averaged


def _convolution(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=_MOMENTUM), nn.ReLU(inplace=True))


class MarksNetwork(nn.Module):
    """Takes (n, h, w, 4) bytes from `network_input`, with sides that are multiples of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.to_two = nn.Sequential(
            nn.Conv2d(4, 16, 4, 2, 1, bias=False), nn.BatchNorm2d(16, momentum=_MOMENTUM), nn.ReLU(inplace=True)
        )
        self.to_four = nn.Sequential(_convolution(16, 32, 2), _convolution(32, 32))
        self.to_eight = nn.Sequential(_convolution(32, 32, 2), _convolution(32, 32))
        self.to_sixteen = nn.Sequential(_convolution(32, 48, 2), _convolution(48, 48), _convolution(48, 32, dilation=2))
        self.at_eight = _convolution(32, 32)
        self.at_four = _convolution(32, 16)
        self.at_two = _convolution(16, 16)
        self.pixels = nn.Conv2d(16, 2 * 4, 1)
        nn.init.constant_(self.pixels.bias, _RARE)

    def forward(self, seen: Tensor) -> Tensor:
        red, green, blue, paper = (seen.permute(0, 3, 1, 2).float() / 240).split(1, 1)
        # The root spreads out the faint tones, in which pencil differs from paper.
        darkness = ((1 - green).clamp(min=0) + 0.02).sqrt() * 3 - 0.7
        tones = torch.cat([darkness, 8 * (red - green), 8 * (blue - green), 3 * paper - 2.5], 1)
        two = self.to_two(tones.contiguous(memory_format=torch.channels_last) if self.training else tones)
        four = self.to_four(two)
        eight = self.to_eight(four)
        eight = self.at_eight(eight + _doubled(self.to_sixteen(eight)))
        four = self.at_four(four + _doubled(eight))
        return functional.pixel_shuffle(self.pixels(self.at_two(two + _doubled(four))), 2)


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class Shipped(nn.Module):
    """Takes one picture, and gives the chances as bytes."""

    def __init__(self, network: MarksNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, seen: Tensor) -> Tensor:
        return (self.network(seen[None])[0].sigmoid() * 255).to(torch.uint8)
