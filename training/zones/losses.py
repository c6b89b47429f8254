"""How far the network's answers lie from a batch of samples."""

import torch
from torch import Tensor
from torch.nn import functional

from gpustroke.layout.classes import BOXED, CELL, CLASSES, TEXT
from training.zones.network import ZonesNetwork
from training.zones.patches import Patch
from training.zones.samples import Sample
from training.zones.sources import PRINT, UNKNOWN

_CLASS_WEIGHTS = {"ground": 1, "text": 1, "note": 2, "label": 2.5, "initial": 1.5, "picture": 1.5, "stamp": 2.5}
_BARE_WEIGHT = 0.25  # of a cell without ink, where the outline of a zone is anyone's choice


def zone_losses(network: ZonesNetwork, images: Tensor, batch: Sample) -> Tensor:
    """Those of the classes, the middles, the boxes, the glosses and the script."""
    classes, middles, reaches, glosses, printed = network.zones(*network.stem(images))
    class_weights = images.new_tensor([_CLASS_WEIGHTS[name] for name in CLASSES])
    wanted = batch.classes.long()
    weights, true_reaches = batch.boxes.float().split([len(BOXED), 4], 1)
    is_known = wanted != UNKNOWN
    inked = _inked(images) * is_known

    cell_weights = inked + _BARE_WEIGHT * is_known
    class_errors = functional.cross_entropy(classes, wanted, class_weights, ignore_index=UNKNOWN, reduction="none")

    overlap = _overlap(reaches, true_reaches)
    is_middle = weights > 0
    # A middle is as sure as its box is good, so that the best box of an initial comes first.
    aim = is_middle * (0.5 + 0.5 * overlap.detach()[:, None])
    middle_errors = functional.binary_cross_entropy_with_logits(middles, aim, reduction="none")
    middle_errors = middle_errors * (middles.sigmoid() - aim).abs()
    middle_weights = torch.where(
        is_middle, 2 * weights, batch.trust[:, : len(BOXED), None, None] * is_known[:, None] * 0.5
    )
    count = weights.sum() + 16

    in_text = inked * (wanted == TEXT)
    gloss_errors = functional.binary_cross_entropy_with_logits(glosses[:, 0], batch.glosses, reduction="none")
    gloss_weights = in_text * batch.trust[:, -1, None, None] * (1 + 2 * batch.glosses)
    script = batch.script[:, None, None]
    script_weights = functional.avg_pool2d(in_text, 4) * (script != UNKNOWN)
    is_print = (script == PRINT).float().expand_as(script_weights)
    script_errors = functional.binary_cross_entropy_with_logits(printed[:, 0], is_print, reduction="none")

    return torch.stack(
        [
            2 * (class_errors * cell_weights).sum() / cell_weights.sum(),
            (middle_errors * middle_weights).sum() / count,
            1.5 * ((1 - overlap) * weights.sum(1)).sum() / count,
            4 * (gloss_errors * gloss_weights).sum() / cell_weights.sum(),
            0.5 * (script_errors * script_weights).sum() / (script_weights.sum() + 10),
        ]
    )


def line_losses(network: ZonesNetwork, images: Tensor, batch: Patch) -> Tensor:
    """Those of the turn and the script. The cells along a patch's border see its padding, and do not vote."""
    answers = [logits[..., 1:-1, 1:-1].mean((2, 3)) for logits in network.turns_and_scripts(network.stem(images)[1])]
    return torch.stack(
        [functional.cross_entropy(*pair) for pair in zip(answers, (batch.turns, batch.script), strict=True)]
    )


def _inked(images: Tensor) -> Tensor:
    """From 0 to 1 for each cell: the spread of its tones, against the mean of that over the image."""
    green = images[:, 1:2].contiguous()
    mean, square = (functional.avg_pool2d(power, CELL)[:, 0] for power in (green, green * green))
    spread = 3 * (square - mean * mean).clamp(min=0).sqrt()
    return (spread / (spread.mean((1, 2), keepdim=True) + 0.02)).clamp(max=1)


def _overlap(first: Tensor, second: Tensor) -> Tensor:
    """The intersection over the union of two boxes around each cell."""

    def area(reaches: Tensor) -> Tensor:
        return (reaches[:, 0] + reaches[:, 2]) * (reaches[:, 1] + reaches[:, 3])

    common = area(torch.minimum(first, second))
    return common / (area(first) + area(second) - common + 1e-3)
