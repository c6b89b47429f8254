"""From a thinned mask to its graph."""

import numpy as np

from gpustroke.backend.arrays import Array, namespace, offsets_of
from gpustroke.backend.bodies import body
from gpustroke.backend.device_functions import device_function
from gpustroke.backend.intrinsics import count_bits, zeros_below
from gpustroke.geometry.chains import joined
from gpustroke.geometry.graph import Graph
from gpustroke.imaging.bits import bits_from
from gpustroke.imaging.components import Components
from gpustroke.imaging.distance import distances_at
from gpustroke.records import Curves

# A pixel's centre is half a pixel inside the border, but the axis of a stroke seldom meets a centre.
_BORDER_OFFSET = 0.25
_SQUARE = 4.1  # px: four pixels in a square close a loop around nothing


def skeleton_graph(skeleton: Array, mask: Array, formations: Components) -> Graph:
    """The graph of a mask's skeleton, both packed, with junction pixels that touch each other made into one node."""
    xp = namespace(skeleton)
    pixels, links = _linked_pixels(skeleton)
    points = xp.empty((len(pixels), 3), np.float32)
    points[:, :2] = pixels
    points[:, 2] = np.minimum(distances_at(mask, formations.shape[1], pixels), min(formations.shape)) - _BORDER_OFFSET
    steps = Curves(points.take(links.ravel(), axis=0), 2 * xp.arange(len(links) + 1))
    paths, ends, _ = joined(steps, links, xp.ones(len(links), np.bool_), len(pixels))
    # A lone pixel has come out as a ring. Its second end becomes a node of its own.
    lone = np.flatnonzero((paths.counts == 2) & (ends[:, 0] == ends[:, 1]))
    ends[lone, 1] += 1
    graph = Graph(paths, ends, formations.label_at(paths.points.take(paths.offsets[:-1], axis=0)[:, :2]))
    graph = graph.contracted(graph.joins_junctions & (paths.counts == 2))
    is_square = graph.is_loop & graph.joins_junctions & (graph.lengths < _SQUARE)
    return graph.without(is_square) if is_square.any() else graph


def _linked_pixels(words: Array) -> tuple[Array, Array]:
    """The (x, y) pixels in raster order, and the pairs that are neighbours. A lone one is paired with itself."""
    xp = namespace(words)
    counts = xp.empty((2, len(words)), np.int32)
    _count_row(len(words), words, counts)
    pixel_rows, link_rows = offsets_of(counts[0]), offsets_of(counts[1])
    pixels = xp.empty((int(pixel_rows[-1]), 2), np.int32)
    links = xp.empty((int(link_rows[-1]), 2), np.int32)
    _list_row(len(words), words, pixel_rows, link_rows, pixels, links)
    return pixels, links


@device_function
def _links(words: Array, x: int, y: int) -> tuple[int, int, int, int, int]:
    """Which of 64 pixels link to themselves, the east, the south-west, the south and the south-east.

    A diagonal counts only where no two straight steps replace it.
    """
    west, here, east = bits_from(words, x - 1, y), bits_from(words, x, y), bits_from(words, x + 1, y)
    south_west, south = bits_from(words, x - 1, y + 1), bits_from(words, x, y + 1)
    south_east = bits_from(words, x + 1, y + 1)
    above = bits_from(words, x - 1, y - 1) | bits_from(words, x, y - 1) | bits_from(words, x + 1, y - 1)
    lone = here & ~(above | west | east | south_west | south | south_east)
    return lone, here & east, here & south_west & ~(south | west), here & south, here & south_east & ~(south | east)


@body
def _count_row(y: int, words: Array, counts: Array) -> None:
    pixels = links = 0
    for k in range(words.shape[1]):
        if words[y, k]:
            pixels += count_bits(words[y, k])
            for linked in _links(words, 64 * k, y):
                links += count_bits(linked)
    counts[0, y], counts[1, y] = pixels, links


@body
def _list_row(y: int, words: Array, pixel_rows: Array, link_rows: Array, pixels: Array, links: Array) -> None:
    pixel, link = pixel_rows[y], link_rows[y]
    passed_below = pixel_rows[y + 1]
    for k in range(words.shape[1]):
        left = words[y, k]
        below = words[y + 1, k] if y + 1 < len(words) else 0
        linked = _links(words, 64 * k, y) if left else (0, 0, 0, 0, 0)
        while left:
            bit = zeros_below(left)
            left ^= 1 << bit
            pixels[pixel, 0], pixels[pixel, 1] = 64 * k + bit, y
            south = passed_below + count_bits(below & ~(-1 << bit))
            others = (pixel, pixel + 1, south - 1, south, south)
            ways = 0
            for way in range(5):
                ways |= (linked[way] >> bit & 1) << way
            while ways:
                links[link, 0], links[link, 1] = pixel, others[zeros_below(ways)]
                ways &= ways - 1
                link += 1
            pixel += 1
        passed_below += count_bits(below)
