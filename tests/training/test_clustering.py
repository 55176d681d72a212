import numpy as np
import pytest
from sklearn.cluster import affinity_propagation as sklearn_affinity_propagation

from fastsal.training.clustering import (
    affinity_propagation,
    exemplar_clusters,
    kmeans,
    squared_distances,
)


@pytest.fixture
def blobs(rng):
    """Five clusters of 30 points, in order."""
    return (np.repeat(5 * np.eye(5, 8), 30, 0) + rng.normal(0, 0.3, (150, 8))).astype(np.float32)


@pytest.mark.parametrize("cluster", [kmeans, exemplar_clusters])
def test_finds_separate_blobs(blobs, rng, cluster):
    found = sorted(sorted(members) for members in cluster(blobs, 5, rng))
    assert found == np.arange(150).reshape(5, 30).tolist()


@pytest.mark.parametrize("cluster", [kmeans, exemplar_clusters])
@pytest.mark.parametrize(("distinct", "copies"), [(1, 1), (2, 1), (1, 6), (3, 4), (40, 1)])
def test_partitions_few_or_equal_points(rng, cluster, distinct, copies):
    points = rng.random((distinct, 6), np.float32).repeat(copies, 0)
    clusters = cluster(points, 7, rng)
    assert 1 <= len(clusters) <= 7
    assert sorted(np.concatenate(clusters)) == list(range(len(points)))


def test_kmeans_gives_no_outlier_a_cluster_of_its_own(rng):
    # In many dimensions each point is an outlier: farther from any other than from the mean.
    clusters = kmeans(rng.normal(size=(600, 1200)).astype(np.float32), 20, rng)
    assert len(clusters) == 20
    assert min(map(len, clusters)) >= 3


def test_affinity_propagation_agrees_with_scikit_learn(rng):
    points = rng.random((80, 3), np.float32)
    distances = squared_distances(points, points)
    similarity = -distances
    np.fill_diagonal(similarity, np.median(similarity))
    expected, _ = sklearn_affinity_propagation(
        similarity, preference=similarity[0, 0], damping=0.9, convergence_iter=40, random_state=0
    )
    # scikit-learn ends by moving each exemplar to its cluster's medoid.
    labels = distances[:, affinity_propagation(similarity)].argmin(axis=1)
    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    medoids = [group[distances[np.ix_(group, group)].sum(axis=0).argmin()] for group in clusters]
    assert len(medoids) > 5
    assert sorted(medoids) == expected.tolist()
