"""The ink network, and its export to ONNX."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

# At a half, a quarter ... a 32nd of the input's size. The fine levels cost the most time, so they are narrow.
CHANNELS = (8, 16, 32, 48, 48)


def _layer(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, side, stride, (side - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class InkNetwork(nn.Module):
    """A U-Net from the planes of `gpustroke.imaging.ink_network.View` to each pixel's log odds of being ink."""

    def __init__(self, channels: tuple[int, ...] = CHANNELS) -> None:
        super().__init__()
        steps = list(pairwise(channels))
        self.stem = _layer(2, channels[0], side=4, stride=2)
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, stride=2), _layer(coarse, coarse)) for fine, coarse in steps
        )
        self.page = nn.Sequential(nn.Conv2d(1, 16, 1), nn.ReLU(), nn.Conv2d(16, channels[3], 1))
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        finest = channels[0]
        # A full 3 x 3 layer at the finest level would take a sixth of all the time.
        separable = nn.Sequential(
            nn.Conv2d(finest, finest, 3, 1, 1, groups=finest, bias=False), _layer(finest, finest, 1)
        )
        self.up = nn.ModuleList([separable, *(_layer(fine, fine) for fine in channels[1:-1])])
        # One output for each of a cell's four pixels.
        self.head = nn.Conv2d(finest, 4, 1)
        nn.init.normal_(self.head.weight)
        nn.init.constant_(self.head.bias, -2)

    def forward(self, planes: Tensor, contrast: Tensor) -> Tensor:
        """From (N, 2, H, W) and (N, 1, 1, 1) to (N, 4, H / 2, W / 2). H and W are multiples of 32."""
        levels = [self.stem(planes)]
        for down in self.down:
            levels.append(down(levels[-1]))
            if len(levels) == 4:
                levels[-1] = levels[-1] + self.page(contrast)
        features = levels.pop()
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(features)


def export(network: InkNetwork, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sides = {2: "height", 3: "width"}
    torch.onnx.export(
        network.cpu().eval(),
        (torch.zeros(1, 2, 64, 64), torch.zeros(1, 1, 1, 1)),
        folder / "ink.onnx",
        input_names=["planes", "contrast"],
        output_names=["odds"],
        dynamic_axes={"planes": sides, "odds": {2: "rows", 3: "columns"}},
        dynamo=False,
    )
