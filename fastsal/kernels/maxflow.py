"""Maximum flow on a grid by push-relabel (Goldberg and Tarjan, JACM 1988), in rounds.

A round labels nodes by their distance from unmet demand, sweeps supply down those labels from the
farthest node inward, and lets what got stuck look for detours for a while. Two things differ from
the textbook. The search stops where it has found more supply than its path can carry, so a round
costs the band around the cut, not the image. And supply and demand swap roles in the first rounds,
which gathers both from afar, where paths of one unit each would take quadratic time.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from fastsal.arrays import F32, I32, Bool
from fastsal.kernels.gridgraph import Graph, neighbour
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, bits, load, splat, store, where

_FAR = 1 << 30
_SWAPPING_ROUNDS = 6

_THRIFT = 3
"""How many times over the search counts the supply that it meets, as other paths meet some too."""

_THRIFTY_ROUNDS = 100
"""Later searches are complete, which gives the textbook algorithm and its polynomial bound."""


class _Round(NamedTuple):
    sign: np.float32
    """1 if supply moves to demand, -1 if demand moves to supply. Names below assume 1."""

    label: I32
    order: NDArray[np.uint32]
    """The labelled nodes, nearest first."""

    wanted: F32
    """For each of those, how much more its path could carry."""

    queue: NDArray[np.uint32]


@inline
def _room(graph: Graph, sign: np.float32, node: int, direction: int) -> np.float32:
    if sign > 0:
        return graph.residual[direction, node]
    return graph.residual[direction ^ 1, neighbour(graph, node, direction)]


@inline
def _push(graph: Graph, node: int, direction: int, flow: np.float32) -> None:
    """The caller takes `flow` off the node's own excess."""
    other = neighbour(graph, node, direction)
    graph.excess[other] += flow
    graph.residual[direction, node] -= flow
    graph.residual[direction ^ 1, other] += flow


@inline
def _find_roots(graph: Graph, state: _Round) -> int:
    """Label demand 0 and the rest far. List and count the demand that a far node has an arc to."""
    for i in range(graph.first, graph.end, LANES):
        demands = load(graph.excess, i, LANES) * state.sign < 0
        store(state.label, i, where(demands, 0, splat(np.int32(_FAR), LANES)))
    count = 0
    for i in range(graph.first, graph.end, LANES):
        demands, roots = bits(load(state.label, i, LANES) == 0), 0
        if not demands:
            continue
        for direction in range(4):
            other = neighbour(graph, i, direction)
            beside_far = demands & bits(load(state.label, other, LANES) != 0)
            if beside_far:
                arc = (direction ^ 1, np.int64(other)) if state.sign > 0 else (direction, i)
                roots |= beside_far & bits(load(graph.residual, arc, LANES) > 0)
        while roots:
            state.order[count], state.wanted[count] = i + trailing_zeros(roots), np.inf
            count += 1
            roots &= roots - 1
    return count


@inline
def _search(graph: Graph, state: _Round, roots: int, thrift: np.float32) -> int:
    """Label outward from the roots, breadth first. Returns the length of `order`."""
    done, count = np.uint32(0), np.uint32(roots)
    while done < count:
        node, wanted = state.order[done], state.wanted[done]
        done = np.uint32(done + 1)
        if wanted <= 0:
            continue
        label = state.label[node] + 1
        for direction in range(4):
            other = neighbour(graph, node, direction)
            room = _room(graph, -state.sign, node, direction)
            is_new = (state.label[other] == _FAR) & (room > 0)
            # Written whether new or not: a branch here would be mispredicted all the time.
            state.label[other] = label if is_new else state.label[other]
            state.order[count] = other
            state.wanted[count] = min(wanted, room) - graph.excess[other] * state.sign * thrift
            count = np.uint32(count + is_new)
    return int(count)


@inline
def _sweep(graph: Graph, state: _Round, count: int) -> tuple[bool, int]:
    """Push supply downhill, farthest first. Returns whether there was any, and the stuck count."""
    found, stuck = False, 0
    for index in range(count - 1, -1, -1):
        node = state.order[np.uint32(index)]
        supply = graph.excess[node] * state.sign
        if supply > 0:
            found = True
            for direction in range(4):
                if state.label[neighbour(graph, node, direction)] < state.label[node]:
                    amount = min(supply, _room(graph, state.sign, node, direction))
                    _push(graph, node, direction, amount * state.sign)
                    supply -= amount
            graph.excess[node] = supply * state.sign
            state.queue[stuck] = node
            stuck += supply > 0
    return found, stuck


@inline
def _discharge(graph: Graph, state: _Round, stuck: int, steps: int) -> None:
    """Relabel and push the queued nodes, first in first out, for about `steps` pushes."""
    wrap = state.queue.size - 1
    taken, added = 0, stuck
    while taken < added and steps > 0:
        node = state.queue[np.uint32(taken & wrap)]
        taken += 1
        supply = graph.excess[node] * state.sign
        while supply > 0:
            steps -= 1
            lowest = _FAR << 2  # a neighbour's label, then two bits of its direction
            for direction in range(4):
                key = state.label[neighbour(graph, node, direction)] << 2 | direction
                is_open = _room(graph, state.sign, node, direction) > 0
                lowest = min(lowest, key if is_open else _FAR << 2)
            label, direction = lowest >> 2, lowest & 3
            state.label[node] = min(label + 1, _FAR)
            if label == _FAR:
                break
            other = neighbour(graph, node, direction)
            amount = min(supply, _room(graph, state.sign, node, direction))
            before = graph.excess[other] * state.sign
            _push(graph, node, direction, amount * state.sign)
            supply -= amount
            state.queue[np.uint32(added & wrap)] = other
            added += (before <= 0) & (before + amount > 0)
        graph.excess[node] = supply * state.sign


@kernel
def source_side(graph: Graph) -> Bool:
    """Push a maximum flow, and tell for each pixel whether the supply that is left can reach it."""
    nodes, ring = graph.excess.size, 1
    while ring <= nodes:
        ring *= 2
    label = np.empty(nodes, np.int32)
    label[: graph.first] = label[graph.end :] = _FAR
    order, wanted = np.empty(nodes, np.uint32), np.empty(nodes, np.float32)
    queue = np.empty(ring, np.uint32)
    done = 0
    while True:
        sign = np.float32(1 if done < _SWAPPING_ROUNDS and done % 2 == 0 else -1)
        state = _Round(sign, label, order, wanted, queue)
        thrift = np.float32(_THRIFT if done < _THRIFTY_ROUNDS else 0)
        count = _search(graph, state, _find_roots(graph, state), thrift)
        found, stuck = _sweep(graph, state, count)
        if sign < 0 and not found:
            break
        _discharge(graph, state, stuck, count // 2 + nodes // 64)
        done += 1

    pixels = label[graph.first : graph.end]
    reached = np.empty(pixels.size, np.bool_)
    for i in range(pixels.size):
        reached[i] = pixels[i] != _FAR
    return reached
