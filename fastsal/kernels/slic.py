"""SLIC (Achanta et al. 2012): k-means in colour and position, each centre searching a window."""

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import (
    LANES,
    Vector,
    convert,
    iota,
    load,
    load_first,
    splat,
    store,
    sum_of,
    where,
)

ROW_STRIDE = 3
"""Centres settle as well on every third row, if each iteration takes a different third."""

_X, _Y = 3, 4  # a centre is L, a, b, x, y
_UNREACHED = np.float32(np.inf)


@inline
def _reach(centre: float, step: float, size: int) -> tuple[int, int]:
    return max(int(centre - step + 1), 0), min(int(centre + step + 1), size)


@inline
def _pixels(lab: F32, y: int, x: int, count: int) -> tuple[Vector, Vector, Vector, Vector]:
    index, plane = y * lab.shape[2] + x, lab.shape[1] * lab.shape[2]
    return (
        load_first(lab, index, LANES, count),
        load_first(lab, index + plane, LANES, count),
        load_first(lab, index + 2 * plane, LANES, count),
        convert(iota(LANES) + x, np.float32),
    )


@inline
def _claim(
    lab: F32,
    centres: F32,
    k: int,
    window: tuple[int, ...],
    weight: np.float32,
    nearest: F32,
    labels: I32,
) -> None:
    """Give centre k the pixels of its window to which it is the nearest so far."""
    left, right, top, bottom, stride = window
    cl, ca, cb, cx, cy = centres[k, 0], centres[k, 1], centres[k, 2], centres[k, _X], centres[k, _Y]
    for x in range(left, right, LANES):
        dx = convert(iota(LANES) + x, np.float32) - cx
        across = where(iota(LANES) < right - x, dx * dx * weight, _UNREACHED)
        for y in range(top, bottom, stride):
            light, a, b, _ = _pixels(lab, y, x, right - x)
            dl, da, db, dy = light - cl, a - ca, b - cb, np.float32(y) - cy
            distance = across + dy * dy * weight + dl * dl + da * da + db * db
            i = y * labels.shape[1] + x
            best = load(nearest, i, LANES)
            store(labels, i, where(distance < best, k, load(labels, i, LANES)))
            store(nearest, i, min(distance, best))


@inline
def _recentre(lab: F32, centres: F32, k: int, window: tuple[int, ...], labels: I32) -> None:
    """Move centre k to the mean of its pixels."""
    left, right, top, bottom, stride = window
    sum_l = sum_a = sum_b = sum_x = sum_y = area = splat(np.float32(0), LANES)
    for x in range(left, right, LANES):
        for y in range(top, bottom, stride):
            light, a, b, column = _pixels(lab, y, x, right - x)
            mine = (load(labels, y * labels.shape[1] + x, LANES) == k) & (iota(LANES) < right - x)
            share = convert(mine, np.float32)
            sum_l, sum_a, sum_b = sum_l + share * light, sum_a + share * a, sum_b + share * b
            sum_x, sum_y, area = sum_x + share * column, sum_y + share * y, area + share
    pixels = sum_of(area)
    if pixels > 0:
        sums = (sum_of(sum_l), sum_of(sum_a), sum_of(sum_b), sum_of(sum_x), sum_of(sum_y))
        for i in range(5):
            centres[k, i] = sums[i] / pixels


@inline
def _window(
    centres: F32, k: int, steps: tuple[float, float], lab: F32, phase: int, stride: int
) -> tuple[int, ...]:
    left, right = _reach(centres[k, _X], steps[0], lab.shape[2])
    top, bottom = _reach(centres[k, _Y], steps[1], lab.shape[1])
    return left, right, top + (phase - top) % stride, bottom, stride


@kernel
def slic_clusters(
    lab: F32, columns: int, rows: int, compactness: float, iterations: int
) -> tuple[I32, F32]:
    """Labels and centres (L, a, b, x, y) from a grid of seeds, numbered row by row.

    A cluster may be empty, or in several pieces.
    """
    _, height, width = lab.shape
    steps = (width / columns, height / rows)
    weight = np.float32(compactness**2 / (steps[0] * steps[1]))
    centres = np.empty((rows * columns, 5), np.float32)
    # Rows are padded, so that a vector may run past the last pixel.
    padded = np.empty((height, width + LANES), np.int32)
    nearest = np.empty((height, width + LANES), np.float32)
    for k in range(len(centres)):
        row, column = k // columns, k % columns
        x, y = (column + 0.5) * steps[0], (row + 0.5) * steps[1]
        for channel in range(3):
            centres[k, channel] = lab[channel, int(y), int(x)]
        centres[k, _X], centres[k, _Y] = x - 0.5, y - 0.5
        for line in range(row * height // rows, (row + 1) * height // rows):
            for i in range(column * width // columns, (column + 1) * width // columns, LANES):
                store(padded, (line, i), splat(np.int32(k), LANES))

    for iteration in range(iterations + 1):
        stride = ROW_STRIDE if iteration < iterations and steps[1] >= 2 * ROW_STRIDE else 1
        phase = iteration % stride
        for line in range(phase, height, stride):
            for i in range(width + LANES):
                nearest[line, i] = _UNREACHED
        for k in range(len(centres)):
            window = _window(centres, k, steps, lab, phase, stride)
            _claim(lab, centres, k, window, weight, nearest, padded)
        for k in range(len(centres) if iteration < iterations else 0):
            _recentre(lab, centres, k, _window(centres, k, steps, lab, phase, stride), padded)

    labels = np.empty((height, width), np.int32)
    for line in range(height):
        for i in range(width):
            labels[line, i] = padded[line, i]
    return labels, centres
