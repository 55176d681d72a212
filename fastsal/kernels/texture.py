"""Texture at each pixel: local binary patterns, and the responses of a small filter bank."""

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, Vector, load_first, store_first

FILTERS = 5
PATTERNS = 16


@inline
def _three(padded: F32, y: int, x: int, step: int, count: int) -> tuple[Vector, Vector, Vector]:
    return (
        load_first(padded, (y, x), LANES, count),
        load_first(padded, (y, x + step), LANES, count),
        load_first(padded, (y, x + 2 * step), LANES, count),
    )


@kernel
def filter_responses(padded: F32, step: int, out: F32) -> None:
    """Fill (FILTERS, height, width) with absolute differences in four directions, and Laplacians.

    `padded` has a margin of `step` pixels, the reach of the filters.
    """
    _, height, width = out.shape
    for y in range(height):
        for x in range(0, width, LANES):
            rest = width - x
            up_left, up, up_right = _three(padded, y, x, step, rest)
            left, centre, right = _three(padded, y + step, x, step, rest)
            down_left, down, down_right = _three(padded, y + 2 * step, x, step, rest)
            store_first(out, (0, y, x), abs(left - right), rest)
            store_first(out, (1, y, x), abs(up - down), rest)
            store_first(out, (2, y, x), abs(up_left - down_right), rest)
            store_first(out, (3, y, x), abs(up_right - down_left), rest)
            store_first(out, (4, y, x), abs(up + down + left + right - 4 * centre), rest)


@kernel
def binary_patterns(padded: F32, margin: float) -> I32:
    """A bit for each of four neighbours that is brighter by `margin`, inside a one-pixel frame."""
    height, width = padded.shape[0] - 2, padded.shape[1] - 2
    codes = np.empty((height, width), np.int32)
    for y in range(height):
        for x in range(width):
            limit = padded[y + 1, x + 1] + np.float32(margin)
            codes[y, x] = (
                (padded[y, x + 1] > limit)
                + 2 * (padded[y + 1, x] > limit)
                + 4 * (padded[y + 1, x + 2] > limit)
                + 8 * (padded[y + 2, x + 1] > limit)
            )
    return codes
