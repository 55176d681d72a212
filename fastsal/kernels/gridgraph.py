"""The residual graph of a four-connected grid, which the cut's kernels share.

Nodes are numbered row by row, between two margins of isolated nodes, so that every pixel has four
neighbours in memory and arcs need no table. Arcs that would leave the grid have no capacity.
"""

from typing import NamedTuple

import numpy as np

from fastsal.arrays import F32
from fastsal.kernels.jit import inline, kernel

RIGHT, LEFT, DOWN, UP = range(4)
"""Directions of arcs. `direction ^ 1` is the opposite one."""


class Graph(NamedTuple):
    residual: F32
    """(4, nodes): what each node may still send in each direction."""

    excess: F32
    """(nodes,): supply from the source if positive, demand of the sink if negative."""

    width: int
    first: int
    """The node of the top left pixel."""

    end: int
    """The node after the bottom right pixel."""


@inline
def neighbour(graph: Graph, node: int, direction: int) -> int:
    step = graph.width if direction & 2 else 1
    # Unsigned, so that indexing with it needs no test for a negative index.
    return np.uint32(node - step if direction & 1 else node + step)  # type: ignore[return-value]


@inline
def _scale(source: F32, factor: np.float32, target: F32) -> None:
    for i in range(source.size):
        target[i] = factor * source[i]


@kernel
def new_graph(right: F32, down: F32, strength: float) -> Graph:
    """A graph without excess, whose capacities are `strength` times the weights.

    Those have the shapes (height, width − 1) and (height − 1, width).
    """
    height, width = right.shape[0], down.shape[1]
    first = (width + 127) // 64 * 64  # a row and the widest vector
    end = first + height * width
    residual = np.zeros((4, end + first), np.float32)
    factor = np.float32(strength)
    for y in range(height):
        row = first + y * width
        _scale(right[y], factor, residual[RIGHT, row:])
        _scale(right[y], factor, residual[LEFT, row + 1 :])
        if y + 1 < height:
            _scale(down[y], factor, residual[DOWN, row:])
            _scale(down[y], factor, residual[UP, row + width :])
    return Graph(residual, np.zeros(end + first, np.float32), width, first, end)
