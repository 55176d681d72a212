"""SLIC's last step: every region becomes one connected piece."""

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, splat, store_first


@inline
def _find(parent: I32, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _pieces(flat: I32, starts: I32, width: int) -> tuple[I32, I32]:
    """Each run's 4-connected piece, named by its first run, and each piece's area."""
    count = len(starts) - 1
    piece, area = np.empty(count, np.int32), np.zeros(count, np.int32)
    above = 0
    for run in range(count):
        piece[run] = run
        start, end = starts[run] - width, starts[run + 1] - width
        while start >= 0:
            if flat[starts[above]] == flat[starts[run]]:
                a, b = _find(piece, above), _find(piece, run)
                piece[max(a, b)] = min(a, b)
            start = starts[above + 1]
            above += start <= end
            if start >= end:
                break
    for run in range(count):
        piece[run] = piece[piece[run]]  # parents come first, so they are final
        area[piece[run]] += starts[run + 1] - starts[run]
    return piece, area


@inline
def _colour_distance(centres: F32, a: int, b: int) -> float:
    difference = (
        centres[a, 0] - centres[b, 0],
        centres[a, 1] - centres[b, 1],
        centres[a, 2] - centres[b, 2],
    )
    return difference[0] ** 2 + difference[1] ** 2 + difference[2] ** 2


@kernel
def connect_regions(labels: I32, starts: I32, centres: F32) -> int:
    """Relabel in place with connected regions 0, 1, ..., and return their number.

    A cluster's largest piece stays, as does any piece of half a mean cluster's area. Each other
    piece joins the one beside it that is nearest in colour.
    """
    width, flat = labels.shape[1], labels.reshape(labels.size)
    piece, area = _pieces(flat, starts, width)
    runs = len(piece)
    largest = np.zeros(len(centres), np.int32)
    for run in range(runs):
        largest[flat[starts[run]]] = max(largest[flat[starts[run]]], area[run])

    region, gap = np.empty(runs, np.int32), np.empty(runs, np.float32)
    count = 0
    for run in range(runs):
        cluster = flat[starts[run]]
        if area[run] == largest[cluster] or 2 * area[run] * len(centres) >= labels.size:
            largest[cluster] = -1 if area[run] == largest[cluster] else largest[cluster]
            region[run], gap[run] = count, -1
            count += 1
        else:
            region[run], gap[run] = -1, np.inf

    for run in range(1, runs):
        if (gap[piece[run]] < 0) != (gap[piece[run - 1]] < 0) and starts[run] % width:
            kept, stray = (run, run - 1) if gap[piece[run]] < 0 else (run - 1, run)
            distance = _colour_distance(centres, flat[starts[run]], flat[starts[run - 1]])
            if distance < gap[piece[stray]]:
                region[piece[stray]], gap[piece[stray]] = region[piece[kept]], distance

    for run in range(runs):
        start, end = starts[run], starts[run + 1]
        if region[piece[run]] < 0:  # only strays beside it: join a pixel that is already final
            region[run] = flat[start - (1 if start % width else width)] if run else count
            count += run == 0
        for i in range(start, end, LANES):
            store_first(flat, i, splat(region[piece[run]], LANES), end - i)
    return count
