import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from fastsal.kernels.seeded_paths import relax_distances
from fastsal.kernels.simd import LANES


@given(st.integers(0, 10**6), st.integers(1, 60), st.sampled_from([0, 0.03, 0.3]))
def test_equals_dijkstra(seed, nodes, density):
    rng = np.random.default_rng(seed)
    graph = (rng.random((nodes, nodes)) < density) * rng.integers(1, 100, (nodes, nodes))
    seeds = rng.random((nodes, LANES)) < 0.1
    sources, targets = (np.ascontiguousarray(ends) for ends in np.nonzero(graph))
    distances = np.where(seeds, 0, np.inf).astype(np.float32)
    relax_distances(sources, targets, graph[sources, targets].astype(np.float32), distances)
    expected = np.where(seeds[:, None], dijkstra(graph)[..., None], np.inf).min(axis=0)
    np.testing.assert_array_equal(distances, expected)
