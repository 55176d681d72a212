"""Shortest paths between all nodes of a small graph."""

import numpy as np

from fastsal.arrays import F32, Bool
from fastsal.kernels.jit import kernel
from fastsal.kernels.simd import LANES, load, store


@kernel
def shortest_paths(lengths: F32, adjacent: Bool) -> F32:
    """Floyd-Warshall along the `adjacent` entries of (n, n) `lengths`."""
    count = len(lengths)
    paths = np.full((count, (count + LANES - 1) // LANES * LANES), np.inf, np.float32)
    for i in range(count):
        for j in range(count):
            if adjacent[i, j]:
                paths[i, j] = lengths[i, j]
        paths[i, i] = 0
    for via in range(count):
        for i in range(count):
            first_leg = paths[i, via]
            if first_leg < np.inf:
                for j in range(0, count, LANES):
                    detour = load(paths, (via, j), LANES) + first_leg
                    store(paths, (i, j), min(load(paths, (i, j), LANES), detour))
    return paths[:, :count]
