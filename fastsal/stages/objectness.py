"""Refining a rough mask with object proposals (§2.4 of the transfer paper)."""

import numpy as np

from fastsal.arrays import F32, Bool
from fastsal.kernels.seeded_paths import relax_distances
from fastsal.kernels.simd import LANES
from fastsal.stages.regions import Regions

_LEVELS = LANES // 2
_OBJECT_LEVELS = np.linspace(0.65, 0.95, _LEVELS, dtype=np.float32)
_BACKGROUND_LEVELS = np.linspace(0.05, 0.5, _LEVELS, dtype=np.float32)
_EDGE_POWER = 3  # so that one strong edge parts regions more than a long run of texture does
_BETA2 = 0.4  # below 1, accuracy counts more than coverage

PROPOSALS = _LEVELS**2


def propose_objects(regions: Regions, rough: F32) -> Bool:
    """(PROPOSALS, regions): those nearer, along colour, to object seeds than to background seeds.

    The seeds are the regions above a high and below a low level of `rough`, which spans [0, 1].
    """
    seeds = np.hstack([rough[:, None] >= _OBJECT_LEVELS, rough[:, None] <= _BACKGROUND_LEVELS])
    distances = np.where(seeds, np.float32(0), np.float32(np.inf))
    targets, sources = np.divmod(np.flatnonzero(regions.adjacency), regions.count)
    steps = np.linalg.norm(regions.colour[targets] - regions.colour[sources], axis=1)
    relax_distances(sources, targets, steps**_EDGE_POWER, distances)
    to_object, to_background = np.split(np.ascontiguousarray(distances.T), 2)
    return (to_object[:, None] < to_background).reshape(PROPOSALS, regions.count)


def score_proposals(proposals: Bool, rough: F32, area: F32) -> F32:
    """The F-measure of accuracy, the mean of `rough` inside, and coverage, its share inside."""
    mass = rough * area
    inside, size = (proposals * mass).sum(axis=1), (proposals * area).sum(axis=1)
    return (1 + _BETA2) * inside / np.maximum(size + _BETA2 * mass.sum(), 1)


def objectness(regions: Regions, rough: F32, keep: int) -> F32:
    """(regions,): the mean of the `keep` proposals that fit `rough` best, weighted by their fit."""
    proposals = propose_objects(regions, rough)
    scores = score_proposals(proposals, rough, regions.area)
    best = np.argsort(-scores, kind="stable")[:keep]
    votes = (proposals[best] * scores[best, None]).sum(axis=0)
    return votes / (votes.max() or 1)
