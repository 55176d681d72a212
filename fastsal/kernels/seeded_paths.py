"""Shortest paths on a graph of regions, from `LANES` sets of seeds at once."""

import numpy as np

from fastsal.arrays import F32, I64
from fastsal.kernels.jit import kernel
from fastsal.kernels.simd import LANES, bits, load, store


@kernel
def relax_distances(sources: I64, targets: I64, lengths: F32, distances: F32) -> None:
    """Lower (nodes, LANES) `distances`, 0 at seeds and infinite elsewhere, to the shortest paths.

    Bellman-Ford, over the directed edges forwards and backwards in turn. Superpixels are numbered
    by rows, so a few passes do where the edges are sorted by target.
    """
    backwards = False
    lowered = np.int64(1)
    while lowered:
        lowered = np.int64(0)
        for index in range(len(lengths)):
            edge = len(lengths) - 1 - index if backwards else index
            known = load(distances, (targets[edge], 0), LANES)
            offered = load(distances, (sources[edge], 0), LANES) + lengths[edge]
            lowered |= bits(offered < known)
            store(distances, (targets[edge], 0), min(known, offered))
        backwards = not backwards
