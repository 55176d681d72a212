"""The errors of the weighted F-measure (Margolin, Zelnik-Manor and Tal 2014)."""

import numpy as np

from fastsal.arrays import F32, F64, I16, Bool
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import load, max_of, store

REACH = 100
"""Distances are exact up to here, where a false positive's weight is within 1e-6 of its limit."""

BLUR_RADIUS = 3

_NEAR = 2 * BLUR_RADIUS**2  # the squared distance to a corner of the blur's window
_NEAR_COLUMNS = int(_NEAR**0.5)
_LANES = 32  # of int16
_STEPS = 4  # offsets tried between two tests for an early exit


@inline
def _climb(gaps: I16, neighbours: I16) -> None:
    for x in range(len(gaps)):
        gaps[x] = min(gaps[x], np.int16(neighbours[x] + 1))


@kernel
def _column_gaps(mask: Bool) -> I16:
    """Each pixel's distance to the foreground in its own column, at most `REACH`."""
    height, width = mask.shape
    gaps = np.empty((height, width), np.int16)
    for y in range(height):
        for x in range(width):
            gaps[y, x] = 0 if mask[y, x] else REACH
        if y:
            _climb(gaps[y], gaps[y - 1])
    for y in range(height - 1, 0, -1):
        _climb(gaps[y - 1], gaps[y])
    return gaps


@inline
def _row_distances(gaps: I16, padded: I16, squares: I16) -> None:
    """Squared distances to the foreground: the least of dx² + gap(x + dx)² over all dx.

    On vectors, trying each dx until none can win beats the usual lower envelope of parabolas.
    """
    inner = padded[REACH:]
    for x in range(len(gaps)):
        inner[x] = gaps[x] * gaps[x]
    for x in range(0, len(gaps), _LANES):
        centre = REACH + x
        best = load(padded, centre, _LANES)
        for first in range(1, REACH, _STEPS):
            if first * first >= max_of(best):
                break
            for step in range(_STEPS):
                dx = first + step
                either = min(load(padded, centre - dx, _LANES), load(padded, centre + dx, _LANES))
                best = min(best, either + dx * dx)
        store(squares, x, best)


@inline
def _nearest_value(values: F64, gaps: I16, x: int, y: int, square: int) -> float:
    """The value at the nearest foreground pixel: of equals the leftmost, then the top one."""
    column = max(x - _NEAR_COLUMNS, 0)
    while (column - x) ** 2 + gaps[y, column] ** 2 != square:
        column += 1
    gap = gaps[y, column]
    above = y >= gap and gaps[y - gap, column] == 0
    return values[y - gap if above else y + gap, column]


@kernel
def spread_errors(values: F64, mask: Bool, weights: F32) -> tuple[F32, float]:
    """The foreground's errors, ready to blur, and the weighted sum of the background's.

    Background pixels that the blur would read take the error of the nearest foreground pixel.
    `weights` holds a background pixel's weight at each squared distance up to `REACH`².
    """
    height, width = mask.shape
    gaps = _column_gaps(mask)
    padded = np.full(width + _LANES + 2 * REACH, REACH**2, np.int16)
    squares = np.empty(width + _LANES, np.int16)
    errors = np.empty((height, width), np.float32)
    false_positives = 0.0
    for y in range(height):
        _row_distances(gaps[y], padded, squares)
        for x in range(width):
            errors[y, x] = 1 - values[y, x]
            false_positives += values[y, x] * weights[np.uint16(squares[x])]
        for x in range(width):
            if 0 < squares[x] <= _NEAR:
                errors[y, x] = 1 - _nearest_value(values, gaps, x, y, squares[x])
    return errors, false_positives
