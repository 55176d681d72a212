import numpy as np
import pytest
from scipy.special import expit
from sklearn.mixture import GaussianMixture

from fastsal.kernels.gmm import first_mixture_share, fit_mixture, split_samples
from fastsal.kernels.lab import rgb_to_lab

MIN_VARIANCE = 4.0


def scikit_learn_mixture(samples, shares, rounds):
    points = samples.T.astype(np.float64)
    clusters = [points[share > 0] for share in shares]
    covariances = [np.cov(c.T, bias=True) + MIN_VARIANCE * np.eye(3) for c in clusters]
    return GaussianMixture(
        len(shares),
        reg_covar=MIN_VARIANCE,
        max_iter=rounds,
        tol=0,
        init_params="random",
        weights_init=[len(c) / len(points) for c in clusters],
        means_init=[c.mean(0) for c in clusters],
        precisions_init=np.linalg.inv(covariances),
    ).fit(points)


@pytest.mark.filterwarnings("ignore:Best performing initialization did not converge")
@pytest.mark.parametrize(("components", "rounds"), [(1, 1), (5, 2), (3, 10)])
def test_probabilities_equal_scikit_learns(photo, components, rounds):
    lab = rgb_to_lab(np.ascontiguousarray(photo[::7, ::7]))
    ours, log_densities = [], []
    for part in (lab[:, :20], lab[:, 20:]):
        samples = part.reshape(3, -1).copy()
        shares = split_samples(samples, components)
        twin = scikit_learn_mixture(samples, shares, rounds)
        log_densities.append(twin.score_samples(lab.reshape(3, -1).T))
        ours.append(fit_mixture(samples, shares, MIN_VARIANCE, rounds))
        np.testing.assert_allclose(ours[-1][:, :3], twin.means_, atol=0.01)
    share = first_mixture_share(lab, np.concatenate(ours), np.ones(lab.shape[1:], bool))
    np.testing.assert_allclose(share.ravel(), expit(np.subtract(*log_densities)), atol=1e-3)


def test_splitting_finds_separate_clusters(rng):
    truth = rng.integers(0, 3, 200)
    centres = np.array([[10, 0, 0], [90, 40, 0], [90, -20, 0]])
    samples = (centres[truth] + rng.normal(size=(200, 3))).T.astype(np.float32, order="C")
    found = {tuple(share > 0) for share in split_samples(samples, 3)}
    assert found == {tuple(truth == k) for k in range(3)}


@pytest.mark.parametrize("count", [1, 2, 17])
def test_single_colours_and_far_outliers_get_the_nearer_model(count):
    mixtures = []
    for lightness in (90, 10):
        samples = np.zeros((3, count), np.float32)
        samples[0] = lightness
        mixtures.append(fit_mixture(samples, split_samples(samples, 5), MIN_VARIANCE, 2))
    lab = np.array([[[90, 10, 60, 50]], [[0, 0, 120, 0]], [[0, 0, -120, 0]]], np.float32)
    share = first_mixture_share(lab, np.concatenate(mixtures), np.ones((1, 4), bool))
    np.testing.assert_allclose(share, [[1, 0, 1, 0.5]], atol=1e-4)
