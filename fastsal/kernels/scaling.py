"""The range of each row of a matrix, and scaling by it."""

import numpy as np

from fastsal.arrays import F32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, iota, load_first, max_of, min_of, splat, where

_ROUNDING = np.float32(1e-5)


@inline
def _extremes(rows: F32, row: int) -> tuple[float, float]:
    length = rows.shape[1]
    low = high = splat(rows[row, 0], LANES)
    for i in range(0, length, LANES):
        values = where(iota(LANES) < length - i, load_first(rows, (row, i), LANES, length - i), low)
        low, high = min(low, values), max(high, values)
    return min_of(low), max_of(high)


@kernel
def row_ranges(rows: F32, least: float) -> tuple[F32, F32]:
    """Each row's minimum, and its span, or `least` if that is more."""
    lows, spans = np.empty(len(rows), np.float32), np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        low, high = _extremes(rows, row)
        lows[row], spans[row] = low, max(high - low, least)
    return lows, spans


@kernel
def stretch_rows(rows: F32) -> F32:
    """Scale each row to span [0, 1]. A span of mere rounding error gives zeros."""
    out = np.empty(rows.shape, np.float32)
    for row in range(len(rows)):
        low, high = _extremes(rows, row)
        span = high - low if high - low > _ROUNDING * abs(high) else np.float32(np.inf)
        for i in range(rows.shape[1]):
            out[row, i] = (rows[row, i] - low) / span
    return out
