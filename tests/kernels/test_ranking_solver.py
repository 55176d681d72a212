import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.cues import CUE_NAMES, saliency_features
from fastsal.stages.ranking import Ranker, affinities, local_graph
from fastsal.stages.regions import superpixels


@given(st.integers(1, 70), st.booleans())
def test_affinities_equal_scipy(count, squared):
    features = np.random.default_rng(count).random((count, 7), np.float32)
    expected = np.exp(-3 * cdist(features, features) ** (1 + squared)) * (1 - np.eye(count))
    np.testing.assert_allclose(affinities(features, 3, squared=squared), expected, rtol=1e-4)


@given(st.integers(2, 150), st.sampled_from([0.5, 0.99]))
def test_ranking_equals_the_dense_inverse(count, alpha):
    rng = np.random.default_rng(count)
    weights = affinities(rng.random((count, 3), np.float32), 10)
    queries = rng.random((3, count), np.float32)
    inverse = np.linalg.inv(np.diag(weights.sum(1, dtype=float)) - alpha * weights)
    ranker = Ranker(weights, alpha)
    np.testing.assert_allclose(ranker.solve(queries), queries @ inverse, rtol=1e-3)
    np.testing.assert_allclose(ranker.diagonal, inverse.diagonal(), rtol=1e-3)
    expected = inverse @ queries[0] - inverse.diagonal() * queries[0]
    np.testing.assert_allclose(ranker.relevance(queries[0]), expected, rtol=2e-3)


def test_a_lone_node_keeps_its_query():
    assert Ranker(np.zeros((1, 1), np.float32), 0.99).solve(np.ones(1, bool)).tolist() == [1]


def test_local_graph_joins_two_steps_and_the_border(photo):
    regions = superpixels(rgb_to_lab(photo), 100)
    adjacent, border = regions.adjacency, regions.border.any(0)
    expected = adjacent | adjacent @ adjacent | np.outer(border, border)
    np.fill_diagonal(expected, False)
    np.testing.assert_array_equal(local_graph(regions), expected)


def test_every_cue_is_higher_on_the_subject(scene):
    rgb, mask = scene
    lab = rgb_to_lab(rgb[::3, ::3].copy())
    inside = mask[::3, ::3]
    for name, cue in zip(CUE_NAMES, saliency_features(lab, superpixels(lab, 200)), strict=True):
        assert (cue.min(), cue.max()) == (0, 1), name
        assert cue[inside].mean() > cue[~inside].mean() + 0.3, name
