"""Coarser segmentations, by merging neighbouring regions of a fine one."""

import numpy as np

from fastsal.arrays import F32, I32, I64
from fastsal.kernels.jit import inline, kernel


@inline
def _cost(features: F32, area: F32, a: int, b: int) -> float:
    """Ward's cost with the root of its size term: small regions go first, but not at any price."""
    squared = np.float32(0)
    for k in range(features.shape[1]):
        squared += (features[a, k] - features[b, k]) ** 2
    return squared * np.sqrt(area[a] * area[b] / (area[a] + area[b]))


@kernel
def merge_upward(features: F32, area: F32, pairs: I64, counts: I64) -> I32:
    """For each of the falling `counts`, the region of that level that holds each fine region.

    Always merges the cheapest of the (edges, 2) `pairs`, which must connect all regions.
    Uses up `features` (n, d), `area` and `pairs`.
    """
    n, edges = len(area), len(pairs)
    costs = np.empty(edges, np.float32)
    for edge in range(edges):
        costs[edge] = _cost(features, area, pairs[edge, 0], pairs[edge, 1])
    owner = np.empty(n, np.int32)
    for region in range(n):
        owner[region] = region

    levels = np.empty((len(counts), n), np.int32)
    left = n
    for level in range(len(counts)):
        while left > counts[level]:
            cheapest = 0
            for edge in range(edges):
                if costs[edge] < costs[cheapest]:
                    cheapest = edge
            a, b = pairs[cheapest, 0], pairs[cheapest, 1]
            keep, gone = min(a, b), max(a, b)
            area[keep] += area[gone]
            for k in range(features.shape[1]):
                step = features[gone, k] - features[keep, k]
                features[keep, k] += step * area[gone] / area[keep]
            for region in range(n):
                owner[region] = keep if owner[region] == gone else owner[region]
            kept = 0
            for edge in range(edges):
                a, b = owner[pairs[edge, 0]], owner[pairs[edge, 1]]
                if a != b:
                    pairs[kept, 0], pairs[kept, 1] = a, b
                    costs[kept] = _cost(features, area, a, b) if keep in (a, b) else costs[edge]
                    kept += 1
            edges, left = kept, left - 1

        count = 0
        for region in range(n):  # An owner comes before the regions that it holds.
            levels[level, region] = (
                count if owner[region] == region else levels[level, owner[region]]
            )
            count += owner[region] == region
    return levels
