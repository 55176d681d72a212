"""Colour Harris corners."""

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.box_filter import box_filter
from fastsal.kernels.jit import kernel
from fastsal.kernels.simd import LANES, bits, load_first, splat, store_first


@kernel
def harris_response(lab: F32, radius: int) -> F32:
    """det − 0.04 trace² of the structure tensor, summed over channels and a square window."""
    _, height, width = lab.shape
    tensor = np.zeros((3, height, width), np.float32)
    for y in range(1, height - 1):
        for x in range(1, width - 1, LANES):
            n = width - 1 - x
            xx = xy = yy = splat(np.float32(0), LANES)
            for c in range(len(lab)):
                dx = load_first(lab, (c, y, x + 1), LANES, n) - load_first(
                    lab, (c, y, x - 1), LANES, n
                )
                dy = load_first(lab, (c, y + 1, x), LANES, n) - load_first(
                    lab, (c, y - 1, x), LANES, n
                )
                xx, xy, yy = xx + dx * dx, xy + dx * dy, yy + dy * dy
            store_first(tensor, (0, y, x), xx, n)
            store_first(tensor, (1, y, x), xy, n)
            store_first(tensor, (2, y, x), yy, n)
    box_filter(tensor, radius)
    response = np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            a, b, d = tensor[0, y, x], tensor[1, y, x], tensor[2, y, x]
            response[y, x] = a * d - b * b - np.float32(0.04) * (a + d) * (a + d)
    return response


@kernel
def strongest_peaks(response: F32, count: int, margin_x: int, margin_y: int) -> I32:
    """(x, y) of up to `count` positive 3×3 maxima, best first, outside margins of at least 1."""
    height, width = response.shape
    points, strengths = np.empty((count + 1, 2), np.int32), np.zeros(count + 1, np.float32)
    found = 0
    for y in range(margin_y, height - margin_y):
        for left in range(margin_x, width - margin_x, LANES):
            n = width - margin_x - left
            here = highest = load_first(response, (y, left), LANES, n)
            for k in range(9):
                index = (y + k // 3 - 1, left + k % 3 - 1)
                highest = max(highest, load_first(response, index, LANES, n))
            peaks, x = bits((here == highest) & (here > strengths[count - 1])), left
            while peaks:
                if peaks & 1:
                    i = found
                    while i > 0 and strengths[i - 1] < response[y, x]:
                        strengths[i] = strengths[i - 1]
                        points[i, 0], points[i, 1] = points[i - 1, 0], points[i - 1, 1]
                        i -= 1
                    strengths[i], points[i, 0], points[i, 1] = response[y, x], x, y
                    found = min(found + 1, count)
                peaks, x = peaks >> 1, x + 1
    return points[:found]
