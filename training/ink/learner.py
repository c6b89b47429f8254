"""One network with its optimiser, and the step by which it learns."""

import torch
from torch import Tensor
from torch.nn import functional

from training.ink.network import InkNetwork

_RATE, _DECAY, _MOMENTUM = 0.005, 0.03, 0.92
_ADAM_RATE = 0.003


class Learner:
    """Filters learn by Muon (Jordan and others, 2024), and the few other weights by Adam."""

    def __init__(self, network: InkNetwork) -> None:
        self.network = network.to(memory_format=torch.channels_last)
        outer = {*network.stem.parameters(), *network.page.parameters(), *network.head.parameters()}
        self.filters = [weights for weights in network.parameters() if weights.ndim == 4 and weights not in outer]
        others = [weights for weights in network.parameters() if weights.ndim < 4 or weights in outer]
        self.adam = torch.optim.Adam(others, betas=(0.9, 0.98), fused=True)
        # All filters share one array, padded with zeros, so that they are made orthogonal together.
        rows = max(len(weights) for weights in self.filters)
        columns = max(weights[0].numel() for weights in self.filters)
        self.gradients = torch.zeros(len(self.filters), rows, columns)
        self.momenta = torch.zeros_like(self.gradients)

    def learn(self, planes: Tensor, traits: Tensor, truth: Tensor, weights: Tensor, pace: float) -> float:
        """Takes the fields of some examples, and returns the loss. `pace` scales the rate."""
        self.network.zero_grad()
        cells = self.network(planes.float().contiguous(memory_format=torch.channels_last), traits)
        loss = _loss(cells.permute(0, 2, 3, 1).flatten(1), 0.01 * _by_cell(truth), _by_cell(weights))
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1, foreach=True)
        self.adam.param_groups[0]["lr"] = _ADAM_RATE * pace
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


def _by_cell(images: Tensor) -> Tensor:
    """Each image's pixels in the order of the network's outputs."""
    return images.unflatten(2, (-1, 2)).unflatten(1, (-1, 2)).transpose(2, 3).flatten(1).float()


def _orthogonal(matrices: Tensor) -> Tensor:
    """Five steps of Newton and Schulz bring all singular values near 1."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        square = matrices @ matrices.mT
        matrices = 3.4445 * matrices + (-4.775 * square + 2.0315 * square @ square) @ matrices
    return matrices


def _loss(odds: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    """Cross entropy, and a soft F-measure for each example, so that a sparse one counts as much as a dense one."""
    entropy = functional.binary_cross_entropy_with_logits(odds, truth, weights)
    known = weights.clamp(max=1)
    found, truth = odds.sigmoid() * known, truth * known
    # An example without ink has an F-measure too, by this share of its area.
    prior = 0.01
    # By squares, a pixel that is half ink is best answered with a half.
    errors = (found - truth).square().mean(1) / (found.square().mean(1) + truth.square().mean(1) + prior)
    return entropy + 0.7 * errors.mean()
