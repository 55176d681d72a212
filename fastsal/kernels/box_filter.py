"""The mean over a square window. Edge pixels repeat outward."""

import numpy as np

from fastsal.arrays import F32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, load, load_first, splat, store, store_first

BLOCK = 4 * LANES


@inline
def window_means(sums: F32, row: int, radius: int, width: int, out: F32, start: int) -> None:
    """Finish one row from its column sums, which have `radius` spare items on each side of whole
    blocks. It is written to `out` from the flat index `start`."""
    taps = 2 * radius + 1
    for x in range(radius):
        sums[row, x] = sums[row, radius]
        sums[row, radius + width + x] = sums[row, radius + width - 1]
    for x in range(0, width, BLOCK):
        total = splat(np.float32(0), BLOCK)
        for tap in range(taps):
            total += load(sums, (row, x + tap), BLOCK)
        store_first(out, start + x, total * (1 / taps**2), width - x)


@kernel
def box_filter(planes: F32, radius: int) -> None:
    """Blur each of the (c, height, width) planes in place."""
    count, height, width = planes.shape
    sums = np.zeros((height, width + 2 * radius + BLOCK), np.float32)
    for c in range(count):
        for y in range(height):
            for x in range(0, width, BLOCK):
                total = splat(np.float32(0), BLOCK)
                for row in range(y - radius, y + radius + 1):
                    index = (c, min(max(row, 0), height - 1), x)
                    total += load_first(planes, index, BLOCK, width - x)
                store(sums, (y, radius + x), total)
        for y in range(height):
            window_means(sums, y, radius, width, planes, (c * height + y) * width)
