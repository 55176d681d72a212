"""Manifold ranking's linear algebra: affinities, and a triangular factor of (D − αW)⁻¹."""

import numpy as np

from fastsal.arrays import F32, Bool
from fastsal.kernels.distances import squared_distances
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.memory import aligned
from fastsal.kernels.simd import LANES, load, load_first, splat, sqrt, store, store_first, sum_of
from fastsal.kernels.tile import ROWS, WIDE_COLUMNS, accumulate, repeat
from fastsal.kernels.vectormath import exp

_BLOCK = max(LANES, WIDE_COLUMNS)
_WEAKEST = -25.0
"""The log of the least affinity. It keeps an outlier's degree, and its inverse, within float32."""


@kernel
def pairwise_affinities(features: F32, scale: float, squared: bool) -> F32:
    """exp(−scale × distance) between the columns of (c, n) features, with a zero diagonal."""
    count = features.shape[1]
    weights = np.empty((count, count), np.float32)
    for i in range(count):
        for j in range(0, count, LANES):
            total = squared_distances(features, i, features, j)
            distance = total if squared else sqrt(total)
            store_first(weights, i * count + j, exp(max(distance * -scale, _WEAKEST)), count - j)
        weights[i, i] = 0
    return weights


@kernel
def widen_graph(adjacent: Bool, clique: Bool) -> Bool:
    """Join each node to its neighbours' neighbours, and all nodes of `clique` to each other."""
    count = len(adjacent)
    joined = np.empty((count, count), np.bool_)
    for i in range(count):
        row = joined[i]
        for j in range(count):
            row[j] = adjacent[i, j] | (clique[i] & clique[j])
        for neighbour in range(count):
            if adjacent[i, neighbour]:
                for j in range(count):
                    row[j] |= adjacent[neighbour, j]
        row[i] = False
    return joined


@inline
def _finish_row(rows: F32, top: int, i: int, start: int, stop: int) -> None:
    """Eliminate rows top to i − 1 from row i, and divide it by the root of its pivot."""
    pivot = rows[i, i]
    for k in range(top, i):
        pivot -= rows[k, i] * rows[k, i]
    scale = np.float32(1) / np.sqrt(pivot)
    for j in range(start, stop, WIDE_COLUMNS):
        row = load(rows, (i, j), WIDE_COLUMNS)
        for k in range(top, i):
            row -= load(rows, (k, j), WIDE_COLUMNS) * rows[k, i]
        store(rows, (i, j), row * scale)


@kernel
def inverse_factor(weights: F32, alpha: float) -> F32:
    """The lower triangular M for which MᵀM = (D − αW)⁻¹. A node without edges has degree 1.

    Cholesky's row operations turn [D − αW | I] into [U | M].
    """
    count = len(weights)
    size = (count + _BLOCK - 1) // _BLOCK * _BLOCK
    pitch = 2 * size + LANES  # a power of two would send a whole column to one cache set
    rows = aligned(1, size, pitch)[0]
    rows.fill(0)
    for i in range(size):
        total = splat(np.float32(0), LANES)
        for j in range(0, count if i < count else 0, LANES):
            row = load_first(weights, (i, j), LANES, count - j)
            store(rows, (i, j), row * -alpha)
            total += row
        degree = sum_of(total)
        rows[i, i] += degree if degree > 0 else 1
        rows[i, size + i] = 1

    zeros = repeat(splat(np.float32(0), WIDE_COLUMNS))
    for top in range(0, count, ROWS):
        start = top // WIDE_COLUMNS * WIDE_COLUMNS
        stop = size + start + WIDE_COLUMNS
        for j in range(start, stop, WIDE_COLUMNS):
            skip = max(j - size, 0)  # M is zero above its diagonal
            at, bt = skip * pitch + top, skip * pitch + j
            done = accumulate(zeros, rows, at, (1, pitch), rows, bt, pitch, top - skip)
            for r in range(ROWS):
                store(rows, (top + r, j), load(rows, (top + r, j), WIDE_COLUMNS) - done[r])
        for i in range(top, top + ROWS):
            _finish_row(rows, top, i, start, stop)

    factor = np.empty((count, count), np.float32)
    for i in range(count):
        for j in range(0, count, LANES):
            store_first(factor, (i, j), load(rows, (i, size + j), LANES), count - j)
    return factor


@kernel
def apply_inverse(factor: F32, queries: F32) -> F32:
    """MᵀM l for each row l of `queries`."""
    count = len(factor)
    ranks = np.zeros(queries.shape, np.float32)
    for q in range(len(queries)):
        for i in range(count):
            products = splat(np.float32(0), LANES)
            for j in range(0, i + 1, LANES):
                row = load_first(factor, (i, j), LANES, count - j)
                products += row * load_first(queries, (q, j), LANES, count - j)
            along = sum_of(products)
            for j in range(count):
                ranks[q, j] += along * factor[i, j]
    return ranks
