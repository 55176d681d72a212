"""Eq. 6 of the transfer paper, exactly, over equally spaced levels.

The energy is a sum of one binary cut for each step between levels, and those cuts are nested
(Hochbaum, JACM 2001). So each node bisects its range of levels, and all nodes do so in one cut:
the arcs between nodes that have parted are full, and are dropped. The flow carries over.
"""

from typing import NamedTuple

import numpy as np

from fastsal.arrays import F32, U8
from fastsal.kernels.gridgraph import Graph, neighbour
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, Vector, convert, load, load_first, store, store_first, where


class Terms(NamedTuple):
    """What a node pays on its own. Arrays are (height, width)."""

    initial: F32
    initial_weight: float
    foreground: F32
    colour_weight: float
    floor: U8
    """The lowest level that a node may take."""
    ceiling: U8
    barrier: float
    """A cost that outweighs all others of one node."""
    top: int
    """The highest level, which stands for S = 1."""


@inline
def _step_cost(terms: Terms, i: int, rest: int, level: Vector) -> Vector:
    """The cost of rising from `level` to the next, per unit of S."""
    step = convert(level, np.float32) + 0.5
    past_initial = 2 * (step - terms.top * load_first(terms.initial, i, LANES, rest))
    cost = terms.initial_weight * min(max(past_initial, -1), 1)
    cost += terms.colour_weight * (1 - 2 * load_first(terms.foreground, i, LANES, rest))
    cost = where(level < load_first(terms.floor, i, LANES, rest), -terms.barrier, cost)
    return where(level >= load_first(terms.ceiling, i, LANES, rest), terms.barrier, cost)


@kernel
def ask(graph: Graph, terms: Terms, known: U8, bit: int, paid: F32) -> None:
    """Make `graph` the cut that decides one bit of each node's level, given the higher bits.

    `paid` holds the costs that the graph's excess stands for, before and after.
    """
    for i in range(0, paid.size, LANES):
        rest, node = paid.size - i, graph.first + i
        level = load(known, node, LANES)
        cost = _step_cost(terms, i, rest, level + (bit - 1))
        change = load_first(paid, i, LANES, rest) - cost
        store_first(graph.excess, node, load(graph.excess, node, LANES) + change, rest)
        store_first(paid, i, cost, rest)
        for direction in range(4):
            together = level == load(known, neighbour(graph, node, direction), LANES)
            room = load(graph.residual, (direction, node), LANES)
            store(graph.residual, (direction, node), where(together, room, 0))
