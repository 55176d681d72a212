"""Maximum flow on a grid by two search forests (Boykov and Kolmogorov, PAMI 2004).

One forest grows from the nodes with supply and one from those with demand. Where they touch, flow
runs from root to root; nodes that it cuts off look for new parents, so the forests are reused.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastsal.arrays import I32, U8
from fastsal.kernels.gridgraph import Graph, neighbour
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import bits, convert, load, splat, store, where

FREE, SOURCE, SINK = range(3)
ROOT, ORPHAN = 4, 5
"""What stands in place of the direction to a parent."""

_UNREACHED = 1 << 30
_ACTIVE, _ORPHANS, _CLOCK, _WORK = 0, 2, 4, 5


class Forests(NamedTuple):
    side: U8
    parent: U8
    queued: U8
    stamp: I32
    """When `depth` was last known to be right."""
    depth: I32
    active: NDArray[np.uint32]
    orphans: NDArray[np.uint32]
    counters: NDArray[np.int64]


@inline
def _put(ring, counters, which, node):
    ring[counters[which + 1] & (ring.size - 1)] = node
    counters[which + 1] += 1


@inline
def _take(ring, counters, which):
    counters[which] += 1
    return ring[(counters[which] - 1) & (ring.size - 1)]


@inline
def _activate(forests, node):
    if not forests.queued[node]:
        forests.queued[node] = 1
        _put(forests.active, forests.counters, _ACTIVE, node)


@inline
def _orphan(forests, node):
    forests.parent[node] = ORPHAN
    _put(forests.orphans, forests.counters, _ORPHANS, node)


@inline
def _room(graph, side, parent, direction, child):
    """What the arc from a parent to the child in `direction` can carry, the way `side` needs."""
    if side == SOURCE:
        return graph.residual[direction, parent]
    return graph.residual[direction ^ 1, child]


@inline
def _plant(graph, forests):
    for start in range(0, graph.excess.size - 15, 16):
        excess = load(graph.excess, start, 16)
        side = where(excess > 0, SOURCE, where(excess < 0, SINK, splat(np.uint8(FREE), 16)))
        store(forests.side, start, side)
    for start in range(graph.first, graph.end, 16):
        side = load(forests.side, start, 16)
        frontier = 0
        for direction in range(4):
            other = neighbour(graph, start, direction)
            theirs = load(forests.side, other, 16)
            if bits(side != theirs):
                sends = load(graph.residual, (direction, start), 16) > 0
                takes = load(graph.residual, (direction ^ 1, other), 16) > 0
                frontier |= bits((side == SOURCE) & (theirs != SOURCE) & sends)
                frontier |= bits((side == SINK) & (theirs == FREE) & takes)
        if frontier:
            for lane in range(16):
                if frontier >> lane & 1:
                    _activate(forests, start + lane)


@inline
def _bottleneck(graph, forests, side, node, amount):
    steps = 0
    while forests.parent[node] != ROOT:
        up = forests.parent[node]
        parent = neighbour(graph, node, up)
        amount = min(amount, _room(graph, side, parent, up ^ 1, node))
        node = parent
        steps += 1
    forests.counters[_WORK] += steps
    return min(amount, abs(graph.excess[node]))


@inline
def _push(graph, tail, direction, head, amount):
    graph.residual[direction ^ 1, head] += amount
    graph.residual[direction, tail] -= amount
    return graph.residual[direction, tail] == 0


@inline
def _drain(graph, forests, side, node, amount):
    while forests.parent[node] != ROOT:
        up = forests.parent[node]
        parent = neighbour(graph, node, up)
        if side == SOURCE:
            full = _push(graph, parent, up ^ 1, node, amount)
        else:
            full = _push(graph, node, up, parent, amount)
        if full:
            _orphan(forests, node)
        node = parent
    graph.excess[node] += -amount if side == SOURCE else amount
    if graph.excess[node] == 0:
        _orphan(forests, node)


@inline
def _augment(graph, forests, tail, direction):
    head = neighbour(graph, tail, direction)
    amount = _bottleneck(graph, forests, SOURCE, tail, graph.residual[direction, tail])
    amount = _bottleneck(graph, forests, SINK, head, amount)
    _push(graph, tail, direction, head, amount)
    _drain(graph, forests, SOURCE, tail, amount)
    _drain(graph, forests, SINK, head, amount)


@inline
def _depth(graph, forests, start):
    now = forests.counters[_CLOCK]
    node, depth = start, 0
    while forests.stamp[node] != now:
        up = forests.parent[node]
        if up == ORPHAN:
            return _UNREACHED
        if up == ROOT:
            forests.stamp[node], forests.depth[node] = now, 0
            break
        node = neighbour(graph, node, up)
        depth += 1
    depth += forests.depth[node]
    node, left = start, depth
    while forests.stamp[node] != now:
        forests.stamp[node], forests.depth[node] = now, left
        node = neighbour(graph, node, forests.parent[node])
        left -= 1
    return depth


@inline
def _adopt(graph, forests, node):
    side = forests.side[node]
    best, least = ORPHAN, _UNREACHED
    for direction in range(4):
        other = neighbour(graph, node, direction)
        if forests.side[other] == side and _room(graph, side, other, direction ^ 1, node) > 0:
            depth = _depth(graph, forests, other)
            if depth < least:
                best, least = direction, depth
    if best != ORPHAN:
        forests.parent[node] = best
        forests.stamp[node], forests.depth[node] = forests.counters[_CLOCK], least + 1
        return
    forests.side[node] = FREE
    for direction in range(4):
        other = neighbour(graph, node, direction)
        if forests.side[other] == side:
            if _room(graph, side, other, direction ^ 1, node) > 0:
                _activate(forests, other)
            if forests.parent[other] == direction ^ 1:
                _orphan(forests, other)


@inline
def _grow(graph, forests, node):
    side = forests.side[node]
    for direction in range(4):
        other = neighbour(graph, node, direction)
        if _room(graph, side, node, direction, other) > 0:
            theirs = forests.side[other]
            if theirs == FREE:
                forests.side[other] = side
                _activate(forests, other)
            elif theirs != side:
                return direction
            elif (
                forests.stamp[other] > forests.stamp[node]
                or forests.depth[other] <= forests.depth[node] + 1
            ):
                continue
            forests.parent[other] = direction ^ 1
            forests.stamp[other], forests.depth[other] = (
                forests.stamp[node],
                forests.depth[node] + 1,
            )
    return -1


@inline
def _search(graph, forests, budget):
    counters = forests.counters
    while counters[_ACTIVE] < counters[_ACTIVE + 1] and counters[_WORK] < budget:
        node = _take(forests.active, counters, _ACTIVE)
        forests.queued[node] = 0
        while forests.side[node] != FREE:
            direction = _grow(graph, forests, node)
            if direction < 0:
                break
            counters[_CLOCK] += 1
            tail = node
            if forests.side[node] == SINK:
                tail, direction = neighbour(graph, node, direction), direction ^ 1
            _augment(graph, forests, tail, direction)
            while counters[_ORPHANS] < counters[_ORPHANS + 1]:
                _adopt(graph, forests, _take(forests.orphans, counters, _ORPHANS))


@kernel
def search(graph, budget):
    nodes = graph.excess.size
    ring = 1
    while ring < nodes:
        ring *= 2
    forests = Forests(
        np.zeros(nodes, np.uint8),
        np.full(nodes, ROOT, np.uint8),
        np.zeros(nodes, np.uint8),
        np.zeros(nodes, np.int32),
        np.zeros(nodes, np.int32),
        np.empty(ring, np.uint32),
        np.empty(ring, np.uint32),
        np.zeros(6, np.int64),
    )
    _plant(graph, forests)
    _search(graph, forests, budget)
    return forests.side, forests.counters


@kernel
def source_side(graph):
    side, _ = search(graph, 1 << 62)
    return side[graph.first : graph.end] == SOURCE
