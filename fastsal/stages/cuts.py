"""Exact minimisers of energies on a four-connected grid."""

import numpy as np

from fastsal.arrays import F32, U8, Bool
from fastsal.kernels.gridgraph import new_graph
from fastsal.kernels.levelsets import Terms, ask
from fastsal.kernels.maxflow import source_side


def best_mask(unary: F32, right: F32, down: F32, strength: float = 1.0) -> Bool:
    """The mask of least cost: `unary` where it is true, and the weights where it changes."""
    graph = new_graph(right, down, float(strength))
    np.negative(unary.ravel(), out=graph.excess[graph.first : graph.end])
    return source_side(graph).reshape(unary.shape)


def best_levels(terms: Terms, right: F32, down: F32, strength: float = 1.0) -> U8:
    """The levels that minimise Eq. 6, one cut for each of their bits."""
    graph = new_graph(right, down, float(strength))
    known = np.zeros(graph.excess.size, np.uint8)
    levels = known[graph.first : graph.end]
    paid = np.zeros(levels.size, np.float32)
    for power in reversed(range(terms.top.bit_length())):
        ask(graph, terms, known, 1 << power, paid)
        levels += source_side(graph) * np.uint8(1 << power)
    return levels.reshape(terms.initial.shape)
