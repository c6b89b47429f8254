"""The steps by which the zones network learns."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_WARM_UP, _COOL_DOWN = 0.01, 0.85  # of the run
_MANY = 16  # channels
_LONGEST_GRADIENT = 2.0
_MOMENTUM = 0.95
_NEWTON_SCHULZ, _ROUNDS = (3.4445, -4.7750, 2.0315), 5
_LIKE_ADAM = 0.2  # the root mean square of a step at a rate of 1


class Optimizers:
    """Muon has the kernels that mix many channels, and AdamW the rest. `peak_rate` is given a tensor's name."""

    def __init__(self, network: nn.Module, peak_rate: Callable[[str], float], decay: float) -> None:
        mixing, others = [], []
        for name, weights in network.named_parameters():
            is_kernel = weights.ndim > 1
            groups = mixing if is_kernel and min(weights.shape[:2]) >= _MANY else others
            groups.append({"params": [weights], "peak": peak_rate(name), "weight_decay": decay * is_kernel})
        self._network = network
        self._optimizers = _Muon(mixing), torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)

    def descend(self, loss: Tensor, progress: float) -> None:
        """The rates fall to 0 as `progress` reaches 1."""
        self._network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), _LONGEST_GRADIENT)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * min(progress / _WARM_UP, 1, (1 - progress) / _COOL_DOWN)
            optimizer.step()


class _Muon(torch.optim.Optimizer):
    """Momentum whose step for each kernel is made orthogonal (Jordan and others, 2024).

    PyTorch's own takes no convolutions, and reckons in 16 bits, which is slow on a CPU.
    """

    def __init__(self, groups: list[dict]) -> None:
        super().__init__(groups, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for kernel in group["params"]:
                if kernel.grad is not None:
                    mean = self.state[kernel].setdefault("mean", torch.zeros_like(kernel))
                    mean.lerp_(kernel.grad, 1 - _MOMENTUM)
                    step = _orthogonal(kernel.grad.lerp(mean, _MOMENTUM).flatten(1))
                    kernel.mul_(1 - group["lr"] * group["weight_decay"])
                    kernel.sub_(step.reshape_as(kernel), alpha=group["lr"] * _LIKE_ADAM * max(step.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
