"""The ink network, and its export to ONNX."""

from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

# At a half, a quarter, an eighth and a 16th of the input's size.
CHANNELS = (8, 16, 24, 40)
_CONTEXT, _REACH = 16, 7  # channels; cells of the coarsest level
TRAITS = 4


def _layer(inputs: int, outputs: int, side: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, side, stride, (side - 1) // 2)
    nn.init.kaiming_normal_(convolution.weight)
    nn.init.zeros_(convolution.bias)
    return nn.Sequential(convolution, nn.ReLU(inplace=True))


class InkNetwork(nn.Module):
    """A U-Net from a `gpustroke.imaging.ink_network.View` to each pixel's log odds of being ink."""

    def __init__(self) -> None:
        super().__init__()
        steps, finest, coarsest = list(pairwise(CHANNELS)), CHANNELS[0], CHANNELS[-1]
        self.stem = _layer(2, finest, side=4, stride=2)
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, stride=2), _layer(coarse, coarse)) for fine, coarse in steps
        )
        self.page = nn.Sequential(_layer(TRAITS, 16, 1), nn.Conv2d(16, coarsest, 1))
        self.gather = _layer(coarsest, _CONTEXT, 1)
        self.compare = nn.Sequential(_layer(coarsest + 2 * _CONTEXT, coarsest, 1), _layer(coarsest, coarsest))
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        self.up = nn.ModuleList(_layer(fine, fine) for fine in CHANNELS[:-1])
        # One output for each of a cell's four pixels.
        self.head = nn.Conv2d(finest, 4, 1)
        nn.init.constant_(self.head.bias, -2)

    def forward(self, planes: Tensor, traits: Tensor) -> Tensor:
        """From (N, 2, H, W) and (N, 4, 1, 1) to (N, 4, H / 2, W / 2). H and W are multiples of 16."""
        levels = [self.stem(planes)]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = self._in_context(levels.pop() + self.page(traits))
        for narrow, up in zip(self.narrow[::-1], self.up[::-1], strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(features)

    def _in_context(self, features: Tensor) -> Tensor:
        """Show-through is paler and softer than the firmest ink near it, which maxima tell."""
        near = functional.max_pool2d(self.gather(features), _REACH, 1, _REACH // 2)
        far = functional.max_pool2d(near, _REACH, 1, _REACH // 2)
        return self.compare(torch.cat([features, near, far], dim=1))


def export(network: InkNetwork, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sides = {2: "height", 3: "width"}
    torch.onnx.export(
        network.cpu().eval(),
        (torch.zeros(1, 2, 64, 64), torch.zeros(1, TRAITS, 1, 1)),
        folder / "ink.onnx",
        input_names=["planes", "traits"],
        output_names=["odds"],
        dynamic_axes={"planes": sides, "odds": {2: "rows", 3: "columns"}},
        dynamo=False,
    )
