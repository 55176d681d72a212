"""Manifold ranking on a graph of regions, which both papers use."""

import numpy as np

from fastsal.arrays import F32, Bool
from fastsal.kernels.ranking import apply_inverse, inverse_factor, pairwise_affinities, widen_graph
from fastsal.stages.regions import Regions


def affinities(features: F32, scale: float, *, squared: bool = False) -> F32:
    """exp(−scale × d) between the rows of `features`, where d is their distance or its square."""
    return pairwise_affinities(np.ascontiguousarray(features.T, np.float32), float(scale), squared)


def local_graph(regions: Regions) -> Bool:
    """The graph of Yang et al. (2013): neighbours, their neighbours, and all of the border."""
    return widen_graph(regions.adjacency, regions.on_border)


class Ranker:
    """Solves (D − αW) f = l for any number of queries l, from one factorisation."""

    def __init__(self, weights: F32, alpha: float) -> None:
        self._factor = inverse_factor(np.ascontiguousarray(weights, np.float32), float(alpha))
        self.diagonal: F32 = np.einsum("ij,ij->j", self._factor, self._factor)
        """The diagonal of A = (D − αW)⁻¹: each node's relevance to itself."""

    def solve(self, queries: F32 | Bool) -> F32:
        """A l, for one query (n,) or several (q, n)."""
        rows = np.array(queries, np.float32, order="C", ndmin=2)
        return apply_inverse(self._factor, rows).reshape(queries.shape)

    def relevance(self, queries: F32 | Bool) -> F32:
        """As `solve` with A's diagonal set to zero, so that no query node votes for itself."""
        return self.solve(queries) - self.diagonal * queries
