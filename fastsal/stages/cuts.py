"""Exact minimisers of energies on a four-connected grid."""

import numpy as np

from fastsal.arrays import F32, U8, Bool
from fastsal.kernels.gridgraph import new_graph
from fastsal.kernels.levelsets import Terms, ask
from fastsal.kernels.maxflow import source_side
from fastsal.stages.windows import window_around


def best_mask(unary: F32, right: F32, down: F32, strength: float = 1.0) -> Bool:
    """The mask of least cost: `unary` where it is true, and the weights where it changes."""
    graph = new_graph(right, down, float(strength))
    np.negative(unary.ravel(), out=graph.excess[graph.first : graph.end])
    return source_side(graph).reshape(unary.shape)


def best_levels(terms: Terms, right: F32, down: F32, strength: float = 1.0) -> U8:
    """The levels that minimise Eq. 6. Nodes with one choice matter only beside the others."""
    rows, columns = window = window_around(terms.floor != terms.ceiling, 1)
    inside = Terms._make(x[window].copy() if isinstance(x, np.ndarray) else x for x in terms)
    right = right[rows, columns.start : columns.stop - 1].copy()
    down = down[rows.start : rows.stop - 1, columns].copy()
    levels = terms.floor.copy()
    levels[window] = _bisect_levels(inside, right, down, strength)
    return levels


def _bisect_levels(terms: Terms, right: F32, down: F32, strength: float) -> U8:
    """One cut for each bit of the levels."""
    graph = new_graph(right, down, float(strength))
    known = np.zeros(graph.excess.size, np.uint8)
    levels = known[graph.first : graph.end]
    paid = np.zeros(levels.size, np.float32)
    for power in reversed(range(terms.top.bit_length())):
        ask(graph, terms, known, 1 << power, paid)
        levels += source_side(graph) * np.uint8(1 << power)
    return levels.reshape(terms.initial.shape)
