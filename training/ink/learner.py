"""One network with its optimiser, and the step by which it learns."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from training.ink.examples import DETAIL_UNIT, UNKNOWN
from training.ink.network import InkNetwork

# What a lost pixel in the middle of a stroke costs against any other: a lost word is worse than some show-through.
_MISS = 6
_RATE, _DECAY, _MOMENTUM = 0.008, 0.03, 0.92


class Learner:
    """Filters learn by Muon (Jordan and others, 2024), and the few other weights by Adam."""

    def __init__(self, network: InkNetwork, device: torch.device) -> None:
        self.network = network.to(device, memory_format=torch.channels_last).train()
        inner = [weights for part in (network.down, network.narrow, network.up) for weights in part.parameters()]
        self.filters = [weights for weights in inner if weights.ndim == 4]
        others = [weights for weights in network.parameters() if not any(weights is each for each in self.filters)]
        self.adam = torch.optim.Adam(others, betas=(0.9, 0.98))
        # All filters share one array, padded with zeros, so that they are made orthogonal together.
        rows = max(len(weights) for weights in self.filters)
        columns = max(weights[0].numel() for weights in self.filters)
        self.gradients = torch.zeros(len(self.filters), rows, columns, device=device)
        self.momenta = torch.zeros_like(self.gradients)

    @torch.no_grad()
    def settle(self, batches: Iterable[list[Tensor]]) -> None:
        """Fix the statistics of batch normalisation at their means over these batches."""
        for layer in self.network.modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.reset_running_stats()
                layer.momentum = None
        for planes, contrast, *_ in batches:
            self.network(planes.float(), contrast)
        self.network.eval()

    def learn(self, planes: Tensor, contrast: Tensor, detail: Tensor, truth: Tensor, pace: float) -> float:
        """Returns the loss. `pace` scales the rate."""
        self.network.zero_grad()
        cells = self.network(planes.float().contiguous(memory_format=torch.channels_last), contrast)
        coarse = functional.pixel_shuffle(cells.contiguous(), 2)
        odds = _at_corners(coarse).add(detail, alpha=DETAIL_UNIT)
        loss = _loss(odds, truth.clamp(min=0).float() * 0.01, (truth != UNKNOWN).float(), _is_ridge(planes[:, 0]))
        loss.backward()
        self.adam.param_groups[0]["lr"] = _RATE * pace
        self.adam.step()
        self._step_filters(_RATE * pace)
        return loss.item()

    @torch.no_grad()
    def _step_filters(self, rate: float) -> None:
        for weights, gradient in zip(self.filters, self.gradients, strict=True):
            gradient[: len(weights), : weights[0].numel()] = weights.grad.flatten(1)
        self.momenta.lerp_(self.gradients, 1 - _MOMENTUM)
        updates = rate * _orthogonal(self.gradients.lerp(self.momenta, _MOMENTUM))
        kept = 1 - _DECAY * rate
        for weights, update in zip(self.filters, updates, strict=True):
            weights.mul_(kept).sub_(update[: len(weights), : weights[0].numel()].reshape(weights.shape))


def corners(fine: Tensor) -> Tensor:
    """One of the four finer pixels in each of the network's, since the loss of all four takes as long as the rest.

    It is the upper left in the first half of the batch, and the lower right in the second.
    """
    first, second = fine.chunk(2)
    return torch.cat([first[:, ::2, ::2], second[:, 1::2, 1::2]])


def _at_corners(coarse: Tensor) -> Tensor:
    """`corners` of the linearly enlarged odds."""
    padded = functional.pad(coarse, (1, 1, 1, 1), mode="replicate")[:, 0]
    halves = []
    for half, beside in zip(padded.chunk(2), (slice(None, -2), slice(2, None)), strict=True):
        rows = half[:, 1:-1].lerp(half[:, beside], 0.25)
        halves.append(rows[:, :, 1:-1].lerp(rows[:, :, beside], 0.25))
    return torch.cat(halves)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Five steps of Newton and Schulz bring all singular values near 1."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        square = matrices @ matrices.mT
        matrices = 3.4445 * matrices + (-4.775 * square + 2.0315 * square @ square) @ matrices
    return matrices


def _is_ridge(darkness: Tensor) -> Tensor:
    """Weighing the borders too would widen every stroke."""
    darkness = darkness.float().contiguous()
    across = torch.maximum(darkness.roll(1, 1), darkness.roll(-1, 1))
    along = torch.maximum(darkness.roll(1, 2), darkness.roll(-1, 2))
    return darkness >= 0.8 * torch.maximum(across, along)


def _loss(odds: Tensor, truth: Tensor, known: Tensor, is_ridge: Tensor) -> Tensor:
    """Cross entropy, and a soft F-measure for each example, so that a sparse one counts as much as a dense one."""
    entropy = functional.binary_cross_entropy_with_logits(odds, truth, known * (1 + (_MISS - 1) * truth * is_ridge))
    found = odds.sigmoid() * known
    # An example without ink has an F-measure too, by this share of its area.
    prior = 0.01
    measures = (2 * (found * truth).mean((1, 2)) + prior) / (found.mean((1, 2)) + truth.mean((1, 2)) + prior)
    return entropy + 0.5 * (1 - measures.mean())
