"""Graph-based segmentation (Felzenszwalb and Huttenlocher 2004), in linear time.

Edge lengths are rounded to `STEPS_PER_UNIT`, so that a counting sort can order them.
"""

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.jit import inline, kernel

STEPS_PER_UNIT = 16
LONGEST = 4095
"""Steps in the longest edge: 256 units, the width of the Lab gamut."""

_ABSENT = LONGEST + 1


@inline
def _measure(lab: F32, offset: int, lengths: I32) -> None:
    """The colour distance from each pixel to the one `offset` further on."""
    light, a, b = lab[0], lab[1], lab[2]
    next_light, next_a, next_b = light[offset:], a[offset:], b[offset:]
    for i in range(len(next_light)):
        squared = (light[i] - next_light[i]) ** 2 + (a[i] - next_a[i]) ** 2
        distance = np.sqrt(squared + (b[i] - next_b[i]) ** 2)
        steps = np.int32(distance * np.float32(STEPS_PER_UNIT) + np.float32(0.5))
        lengths[i] = np.minimum(steps, LONGEST)


@kernel
def _sorted_edges(lab: F32, width: int) -> tuple[I32, I32]:
    """Edges, as 2·pixel + (0: to the right, 1: downward), and where those of each length end."""
    pixels = lab.shape[1]
    lengths = np.full((2, pixels), _ABSENT, np.int32)
    _measure(lab, 1, lengths[0])
    _measure(lab, width, lengths[1])
    for last in range(width - 1, pixels, width):
        lengths[0, last] = _ABSENT

    ends = np.zeros(_ABSENT + 1, np.int32)
    for pixel in range(pixels):
        for direction in range(2):
            ends[np.uint32(lengths[direction, pixel])] += 1
    start = 0
    for length in range(len(ends)):
        ends[length], start = start, start + ends[length]
    edges = np.empty(2 * pixels, np.int32)
    for pixel in range(pixels):
        for direction in range(2):
            key = np.uint32(lengths[direction, pixel])
            edges[np.uint32(ends[key])] = 2 * pixel + direction
            ends[key] += 1
    return edges, ends


@inline
def _root(parent: I32, node: int) -> np.uint32:
    """Follow the parents, and hang `node` on the root. The first two steps need no branch."""
    at = np.uint32(parent[np.uint32(parent[np.uint32(node)])])
    while parent[at] != at:
        parent[at] = parent[np.uint32(parent[at])]
        at = np.uint32(parent[at])
    parent[np.uint32(node)] = at
    return at


@inline
def _roots(parent: I32, edge: int, width: int) -> tuple[np.uint32, np.uint32]:
    return _root(parent, edge >> 1), _root(parent, (edge >> 1) + (width if edge & 1 else 1))


@inline
def _join(parent: I32, area: I32, a: np.uint32, b: np.uint32) -> np.uint32:
    large, small = (a, b) if area[a] >= area[b] else (b, a)
    parent[small] = large
    area[large] += area[small]
    return large


@kernel
def segment(lab: F32, scale: float, min_area: int) -> tuple[I32, int]:
    """Labels of 4-connected regions in a (3, height, width) image, in raster order, and how many.

    An edge joins two regions unless it is longer, by `scale / area`, than the longest inside one.
    Regions under `min_area` pixels then join across their shortest edge.
    """
    _, height, width = lab.shape
    pixels = height * width
    edges, ends = _sorted_edges(lab.reshape(3, pixels), width)
    parent = np.empty(pixels, np.int32)
    area = np.empty(pixels, np.int32)
    tolerance = np.empty(pixels, np.float32)
    slack = np.float32(scale * STEPS_PER_UNIT)
    for pixel in range(pixels):
        parent[pixel], area[pixel], tolerance[pixel] = pixel, 1, slack

    start = refused = 0
    for length in range(LONGEST + 1):
        for i in range(start, ends[length]):
            a, b = _roots(parent, edges[i], width)
            if a == b:
                continue
            if length <= min(tolerance[a], tolerance[b]):
                root = _join(parent, area, a, b)
                tolerance[root] = np.float32(length) + slack / np.float32(area[root])
            elif min(area[a], area[b]) < min_area:
                edges[refused] = edges[i]
                refused += 1
        start = ends[length]

    for i in range(refused):
        a, b = _roots(parent, edges[i], width)
        if a != b and min(area[a], area[b]) < min_area:
            _join(parent, area, a, b)

    labels = np.full(pixels, -1, np.int32)
    count = 0
    for pixel in range(pixels):
        root = _root(parent, pixel)
        if labels[root] < 0:
            labels[root] = count
            count += 1
        labels[pixel] = labels[root]
    return labels.reshape(height, width), count
