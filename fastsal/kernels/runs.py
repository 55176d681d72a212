"""Runs of equal labels along rows: per-region work then costs a step a run, not a step a pixel."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from fastsal.arrays import F32, I32, Bool
from fastsal.kernels.jit import kernel
from fastsal.kernels.simd import LANES, bits, load, load_first, store, sum_of


@kernel
def run_starts(labels: I32) -> I32:
    """The flat index at which each run starts, and then the number of pixels."""
    height, width = labels.shape
    starts = np.empty(labels.size + 1, np.int32)
    count = 0
    for row in range(0, height * width, width):
        starts[count] = row
        count += 1
        for i in range(row + 1, row + width, 32):
            rest = row + width - i
            changes = bits(load_first(labels, i, 32, rest) != load_first(labels, i - 1, 32, rest))
            while changes:
                starts[count] = i + trailing_zeros(changes)
                count += 1
                changes &= changes - 1
    starts[count] = labels.size
    return starts[: count + 1]


@kernel
def region_shapes(labels: I32, starts: I32, count: int) -> tuple[F32, F32]:
    """Each region's area in pixels, and its centroid (x, y) as a fraction of the image."""
    height, width = labels.shape
    flat = labels.reshape(labels.size)
    sums = np.zeros((count, 3), np.float64)
    y = 0
    for run in range(len(starts) - 1):
        start, length = starts[run], starts[run + 1] - starts[run]
        y += start == (y + 1) * width
        sums[flat[start], 0] += length
        sums[flat[start], 1] += length * (start - y * width + length / 2)
        sums[flat[start], 2] += length * (y + 0.5)
    area, centre = np.empty(count, np.float32), np.empty((count, 2), np.float32)
    for region in range(count):
        area[region] = sums[region, 0]
        centre[region, 0] = sums[region, 1] / (max(sums[region, 0], 1.0) * width)
        centre[region, 1] = sums[region, 2] / (max(sums[region, 0], 1.0) * height)
    return area, centre


@kernel
def region_means(planes: F32, labels: I32, starts: I32, area: F32) -> F32:
    """The mean of each of the (c, height, width) planes over each region, as (regions, c)."""
    flat = labels.reshape(labels.size)
    sums = np.zeros((len(area), len(planes), LANES), np.float32)
    for run in range(len(starts) - 1):
        region, end = np.uintp(flat[starts[run]]), starts[run + 1]
        for i in range(starts[run], end, LANES):
            for plane in range(len(planes)):
                values = load_first(planes, plane * labels.size + i, LANES, end - i)
                store(sums, (region, plane, 0), load(sums, (region, plane, 0), LANES) + values)
    means = np.empty((len(area), len(planes)), np.float32)
    for k in range(len(area)):
        for plane in range(len(planes)):
            means[k, plane] = sum_of(load(sums, (k, plane, 0), LANES)) / max(area[k], np.float32(1))
    return means


@kernel
def region_adjacency(labels: I32, count: int) -> Bool:
    """Which regions share an edge. No region is adjacent to itself."""
    height, width = labels.shape
    adjacent = np.zeros((count, count), np.bool_)
    for y in range(height):
        row, below = labels[y], labels[min(y + 1, height - 1)]
        for x in range(width):
            here = np.uintp(row[x])
            for other in (np.uintp(row[min(x + 1, width - 1)]), np.uintp(below[x])):
                adjacent[here, other] = adjacent[other, here] = True
    for region in range(count):
        adjacent[region, region] = False
    return adjacent
