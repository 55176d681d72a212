"""Eq. 5 of the transfer paper by loopy belief propagation, at one scale.

As in SIFT flow (Liu, Yuen and Torralba 2011), u and v are two layers of nodes, joined at each pixel
by the data term. A sweep passes messages from one corner of the image to the opposite one and back,
with the tree reweighting of Kolmogorov (2006), which keeps loops from counting evidence twice.

The pixels of an anti-diagonal do not depend on each other, so they are a vector's lanes: arrays are
skewed to `[x + y + 1, ..., y + LANES]`, with infinity wherever that is no pixel.
"""

from typing import NamedTuple

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.memory import aligned
from fastsal.kernels.simd import LANES, bits, load, splat, store, where

_INFINITY = np.float32(np.inf)


class Energy(NamedTuple):
    """The constants of Eq. 5, all as Python floats."""

    mismatch_limit: float  # t, which is also the cost of pointing outside the image
    shift_cost: float  # α
    smoothness: float  # λ
    jump_limit: float  # d


def best_flow(a: F32, b: F32, centres: F32, radius: int, energy: Energy, sweeps: int) -> F32:
    """The (h, w, 2) flow from `a` to `b`, both (h, w, c), within `radius` of whole `centres`."""
    height, width = a.shape[:2]
    if height > width:  # skewed arrays take height × (height + width) cells
        a, b, centres = (image.swapaxes(0, 1) for image in (a, b, centres[..., ::-1]))
        return best_flow(a, b, centres, radius, energy, sweeps).swapaxes(0, 1)[..., ::-1]
    labels = 2 * radius + 1
    runs = _runs(height, width)
    centres = _skewed(centres)
    costs = aligned(len(runs), labels**2, LANES).reshape(-1, labels, labels, LANES)
    _fill_costs(_skewed(a), _skewed(b), centres, runs, energy.mismatch_limit, costs)
    # One message an edge: each pass overwrites the one that came the other way.
    messages = np.zeros((len(centres), 2, 2, labels, centres.shape[2]), np.float32)
    flow = np.empty((height, width, 2), np.float32)
    _propagate(costs, centres, runs, energy, sweeps, messages, flow)
    return flow


def _skewed(image: F32) -> F32:
    height, width, channels = image.shape
    skewed = np.full((height + width + 1, channels, height + 2 * LANES), np.inf, np.float32)
    _skew(np.require(image, np.float32, ["C", "W"]), skewed)
    return skewed


@kernel
def _skew(image: F32, skewed: F32) -> None:
    height, width, channels = image.shape
    for diagonal in range(height + width - 1):
        for y in range(max(0, diagonal - width + 1), min(height, diagonal + 1)):
            for channel in range(channels):
                skewed[diagonal + 1, channel, y + LANES] = image[y, diagonal - y, channel]


@kernel
def _runs(height: int, width: int) -> I32:
    """The skewed row, the column and the pixel count of each vector, from the top left corner."""
    runs = np.empty(((height + width) * (height // LANES + 1), 3), np.int32)
    count = 0
    for diagonal in range(height + width - 1):
        end = min(height, diagonal + 1)
        for y in range(max(0, diagonal - width + 1), end, LANES):
            runs[count, 0] = diagonal + 1
            runs[count, 1] = y + LANES
            runs[count, 2] = min(LANES, end - y)
            count += 1
    return runs[:count]


@kernel
def _fill_costs(a: F32, b: F32, centres: F32, runs: I32, limit: float, costs: F32) -> None:
    """The data term, as `costs[run, v, u, lane]`."""
    labels, channels = costs.shape[1], a.shape[1]
    own = aligned(1, channels, LANES)  # read once for each label, so worth aligning
    for run in range(len(runs)):
        row, column = runs[run, 0], runs[run, 1]
        for channel in range(channels):
            store(own, channel * LANES, load(a, (row, channel, column), LANES))
        centres_u = load(centres, (row, 0, column), LANES)
        centres_v = load(centres, (row, 1, column), LANES)
        done = 0
        # Lanes with one centre read neighbouring cells of b. A smooth flow has few centres a run.
        for lane in range(runs[run, 2]):
            if done >> lane & 1:
                continue
            centre_u, centre_v = centres[row, 0, column + lane], centres[row, 1, column + lane]
            alike = (centres_u == centre_u) & (centres_v == centre_v)
            first_u, first_v = int(centre_u) - labels // 2, int(centre_v) - labels // 2
            for v in range(labels):
                for u in range(labels):
                    b_row, b_column = row + first_u + u + first_v + v, column + first_v + v
                    cost = splat(np.float32(limit), LANES)
                    if 0 <= b_row < len(b) and 0 <= b_column <= b.shape[2] - LANES:
                        distance = splat(np.float32(0), LANES)
                        for channel in range(channels):
                            here = load(own, channel * LANES, LANES)
                            distance += abs(here - load(b, (b_row, channel, b_column), LANES))
                        cost = where(distance < cost, distance, cost)
                    if done:
                        cost = where(alike, cost, load(costs, (run, v, u, 0), LANES))
                    store(costs, (run, v, u, 0), cost)
            done |= bits(alike)


@kernel
def _propagate(
    costs: F32, centres: F32, runs: I32, energy: Energy, sweeps: int, messages: F32, flow: F32
) -> None:
    labels = costs.shape[1]
    priors, beliefs = aligned(2, labels, LANES), aligned(2, labels, LANES)
    scratch = aligned(1, labels, LANES)[0]
    share = np.float32(1 if len(flow) == 1 else 0.5)  # of a belief, for its row and for its column
    for half in range(2 * sweeps):
        step = 1 - 2 * (half % 2)
        for index in range(len(runs)):
            run = index if step > 0 else len(runs) - 1 - index
            row, column = runs[run, 0], runs[run, 1]
            _gather_priors(messages, centres, row, column, energy.shift_cost, priors)
            _join_layers(costs, run, priors, share, beliefs)
            for layer in range(2):
                for axis in range(2):
                    node = (row, layer, axis, column)
                    _send(beliefs, centres, messages, node, step, energy, scratch)
            if half == 2 * sweeps - 1:
                _choose(costs, run, priors, scratch)
                for lane in range(runs[run, 2]):
                    y = column + lane - LANES
                    for layer in range(2):
                        centre = centres[row, layer, column + lane]
                        flow[y, row - 1 - y, layer] = centre + scratch[layer, lane] - labels // 2


@inline
def _gather_priors(
    messages: F32, centres: F32, row: int, column: int, shift_cost: float, priors: F32
) -> None:
    """Each node's small-displacement term plus the messages from its four neighbours."""
    labels = priors.shape[1]
    for layer in range(2):
        shift = load(centres, (row, layer, column), LANES) - labels // 2
        for label in range(labels):
            total = abs(shift) * shift_cost
            for axis in range(2):
                total += load(messages, (row, layer, axis, label, column), LANES)
                total += load(messages, (row - 1, layer, axis, label, column - axis), LANES)
            store(priors, (layer, label, 0), total)
            shift += 1


@inline
def _join_layers(costs: F32, run: int, priors: F32, share: np.float32, beliefs: F32) -> None:
    """A share of the min-marginals of u and of v, through the data term that joins them."""
    labels = priors.shape[1]
    for u in range(labels):
        store(beliefs, (0, u, 0), splat(_INFINITY, LANES))
    for v in range(labels):
        prior_v = load(priors, (1, v, 0), LANES)
        best = splat(_INFINITY, LANES)
        for u in range(labels):
            total = load(costs, (run, v, u, 0), LANES) + load(priors, (0, u, 0), LANES) + prior_v
            best = min(best, total)
            store(beliefs, (0, u, 0), min(load(beliefs, (0, u, 0), LANES), total))
        store(beliefs, (1, v, 0), best * share)
    for u in range(labels):
        store(beliefs, (0, u, 0), load(beliefs, (0, u, 0), LANES) * share)


@inline
def _send(
    beliefs: F32,
    centres: F32,
    messages: F32,
    node: tuple[int, int, int, int],
    step: int,
    energy: Energy,
    scratch: F32,
) -> None:
    """Pass a message to the next (`step` 1) or the previous (-1) pixel along x or y."""
    row, layer, axis, column = node
    labels = len(scratch)
    smoothness = np.float32(energy.smoothness)
    edge_row, edge_column = (row, column) if step > 0 else (row - 1, column - axis)
    offset = load(centres, (row + step, layer, column + step * axis), LANES)
    offset -= load(centres, (row, layer, column), LANES)
    linked = abs(offset) < _INFINITY

    # The lower envelope of cones, by a distance transform: up the labels here, and down below.
    lowest = envelope = splat(_INFINITY, LANES)
    for label in range(labels):
        echo = load(messages, (edge_row, layer, axis, label, edge_column), LANES)
        own = load(beliefs, (layer, label, 0), LANES) - echo
        lowest = min(lowest, own)
        envelope = min(envelope + smoothness, own)
        store(scratch, (label, 0), envelope)
    windows_differ = bits(linked & (offset != 0)) != 0
    for label in range(labels - 1, -1, -1):
        if windows_differ:  # only at fine scales, where there are few labels
            envelope = splat(_INFINITY, LANES)
            gap = offset + label
            for source in range(labels):
                envelope = min(envelope, load(scratch, (source, 0), LANES) + abs(gap) * smoothness)
                gap -= 1
        else:
            envelope = min(envelope + smoothness, load(scratch, (label, 0), LANES))
        message = where(linked, min(envelope - lowest, energy.jump_limit), 0)
        store(messages, (edge_row, layer, axis, label, edge_column), message)


@inline
def _choose(costs: F32, run: int, priors: F32, chosen: F32) -> None:
    """The labels of the best pair (u, v), in the first two rows of `chosen`."""
    labels = priors.shape[1]
    best = splat(_INFINITY, LANES)
    best_u = best_v = splat(np.float32(0), LANES)
    for v in range(labels):
        prior_v = load(priors, (1, v, 0), LANES)
        for u in range(labels):
            total = load(costs, (run, v, u, 0), LANES) + load(priors, (0, u, 0), LANES) + prior_v
            better = total < best
            best, best_u, best_v = (
                min(total, best),
                where(better, u, best_u),
                where(better, v, best_v),
            )
    store(chosen, (0, 0), best_u)
    store(chosen, (1, 0), best_v)
