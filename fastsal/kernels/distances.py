"""Euclidean distances between the columns of two matrices."""

import numpy as np

from fastsal.arrays import F32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, Vector, load_first, splat, sqrt, store_first


@inline
def squared_distances(first: F32, i: int, second: F32, j: int) -> Vector:
    """From column i of `first` to the columns of `second` from j on."""
    count = second.shape[1]
    total = splat(np.float32(0), LANES)
    for c in range(len(first)):
        difference = load_first(second, c * count + j, LANES, count - j) - first[c, i]
        total += difference * difference
    return total


@kernel
def distances(first: F32, second: F32) -> F32:
    """(n, m), between the columns of (c, n) and (c, m) arrays."""
    count = second.shape[1]
    result = np.empty((first.shape[1], count), np.float32)
    for i in range(first.shape[1]):
        for j in range(0, count, LANES):
            store_first(result, (i, j), sqrt(squared_distances(first, i, second, j)), count - j)
    return result
