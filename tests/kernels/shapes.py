import numpy as np
from scipy import ndimage

# On both sides of every word, warp, tile and strip size.
SHAPES = [
    (1, 1),
    (1, 70),
    (70, 1),
    (2, 3),
    (31, 33),
    (44, 108),
    (45, 109),
    (64, 64),
    (65, 449),
    (130, 257),
    (9, 1030),
]


def blobs(shape, seed=0, size=3.0):
    return ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), size) > 0
