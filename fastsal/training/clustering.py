"""k-means and affinity propagation, in NumPy alone, so that a plain install builds references."""

import numpy as np
from numpy.random import Generator

from fastsal.arrays import F32, I64

_KMEANS_ROUNDS = 50
_LEAST_SHARE = 0.1  # of an even share: a smaller cluster is outliers, and moves into the largest
_DAMPING = 0.9
_MESSAGE_ROUNDS = 600
_SETTLED_ROUNDS = 40
_PREFERENCE_TRIALS = 10


def squared_distances(a: F32, b: F32) -> F32:
    """Between each row of `a` and each row of `b`."""
    squares = np.einsum("ij,ij->i", a, a)[:, None] + np.einsum("ij,ij->i", b, b)
    return np.maximum(squares - 2 * (a @ b.T), 0)


def kmeans(points: F32, count: int, rng: Generator) -> list[I64]:
    """The members of up to `count` clusters, by Lloyd's algorithm from a k-means++ start."""
    seeds = [points[rng.integers(len(points))]]
    gaps = np.full(len(points), np.inf)
    while len(seeds) < count:
        offsets = points - seeds[-1]
        gaps = np.minimum(gaps, np.einsum("ij,ij->i", offsets, offsets))
        if not gaps.any():
            break
        seeds.append(points[rng.choice(len(points), p=gaps / gaps.sum())])
    least = _LEAST_SHARE * len(points) / count
    centres, labels = np.array(seeds), np.full(len(points), -1)
    for _ in range(_KMEANS_ROUNDS):
        previous, labels = labels, squared_distances(points, centres).argmin(axis=1)
        clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        if np.array_equal(labels, previous):
            break
        kept = [points[group].mean(axis=0) for group in clusters if len(group) >= least]
        largest = max(clusters, key=len)
        splinters = rng.choice(largest, (len(seeds) - len(kept), len(largest) // 4 + 1))
        centres = np.vstack([*kept, points[splinters].mean(axis=1)])
    return clusters


def affinity_propagation(similarity: F32) -> I64:
    """The exemplars by Frey and Dueck (2007). The diagonal holds each point's preference."""
    each = np.arange(len(similarity))
    responsibility, availability = np.zeros((2, *similarity.shape), np.float32)
    exemplars, unchanged = each[:0], 0
    for _ in range(_MESSAGE_ROUNDS):
        offers = availability + similarity
        favourite = offers.argmax(axis=1)
        fresh = similarity - offers[each, favourite][:, None]
        offers[each, favourite] = -np.inf
        fresh[each, favourite] = similarity[each, favourite] - offers.max(axis=1)
        responsibility += (1 - _DAMPING) * (fresh - responsibility)

        support = np.maximum(responsibility, 0)
        support[each, each] = responsibility.diagonal()
        from_others = support.sum(axis=0) - support
        fresh = np.minimum(from_others, 0)
        fresh[each, each] = from_others.diagonal()
        availability += (1 - _DAMPING) * (fresh - availability)

        found = np.flatnonzero(availability.diagonal() + responsibility.diagonal() > 0)
        unchanged = unchanged + 1 if np.array_equal(found, exemplars) else 0
        exemplars = found
        if unchanged >= _SETTLED_ROUNDS and exemplars.size:
            break
    return exemplars


def exemplar_clusters(points: F32, count: int, rng: Generator) -> list[I64]:
    """Up to `count` clusters by affinity propagation, each with its exemplar first.

    The algorithm takes no count, so its preference is bisected until it gives this one.
    """
    distances = squared_distances(points, points)
    best = distances.sum(axis=0).argmin(keepdims=True)
    low, high = np.log(np.array([1e-4, 1]) * max(distances[best].sum(), 1e-6))
    # A little noise breaks the ties between equal points, which would oscillate.
    similarity = -distances - np.float32(1e-5) * rng.random(distances.shape, np.float32)
    for _ in range(_PREFERENCE_TRIALS):
        if len(best) >= min(count, len(points)):
            break
        middle = (low + high) / 2
        np.fill_diagonal(similarity, -np.exp(middle))
        exemplars = affinity_propagation(similarity)
        low, high = (middle, high) if len(exemplars) > count else (low, middle)
        if len(best) < len(exemplars) <= count:
            best = exemplars
    labels = distances[:, best].argmin(axis=1)
    labels[best] = -1
    return [np.append(centre, np.flatnonzero(labels == label)) for label, centre in enumerate(best)]
