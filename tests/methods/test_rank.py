import cv2
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from skimage.color import rgb2lab

from fastsal.kernels.lab import rgb_to_lab
from fastsal.methods.rank import Rank
from fastsal.stages.ranking import Ranker, local_graph
from fastsal.stages.regions import superpixels
from fastsal.stages.resizing import resize

PAPER = {"self_vote": 1, "unit_rows": False, "query_power": 1, "power": 1}


def prepare(photo, method):
    rgb = resize(photo, method.working_size((400, 300)))
    return rgb, superpixels(rgb_to_lab(rgb), method.n_segments)


def dense_twin(rgb, regions, method):
    """Eq. 3-8 in float64, with an explicit inverse."""
    labels = regions.labels
    y, x = (np.indices(labels.shape) + 0.5) / np.reshape(labels.shape, (2, 1, 1))
    edges = cv2.Canny(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 100, 200) / 255
    pixels = np.dstack([x, y, rgb2lab(rgb) / 100, edges])
    means = np.array([pixels[labels == i].mean(axis=0) for i in range(regions.count)])
    centre_prior = np.exp(-np.sum((means[:, :2] - 0.5) ** 2, axis=1) / 0.2)
    v = means[:, 2:5]
    if method.rich_features:
        v = np.column_stack([0.7 * means[:, :2], v, 0.5 * centre_prior, 0.5 * means[:, 5]])
    w = np.exp(-cdist(v, v, "sqeuclidean") / (2 * method.sigma**2)).clip(1e-5)
    w *= ~np.eye(len(w), dtype=bool) if method.full_graph else local_graph(regions)

    a = np.linalg.inv(np.diag(w.sum(axis=1)) - method.alpha * w)
    np.fill_diagonal(a, method.self_vote * a.diagonal())
    if method.unit_rows:
        a /= a.sum(axis=1, keepdims=True)

    def normalise(f):
        return (f - f.min()) / np.ptp(f)

    border = np.isin(np.arange(len(w)), [*labels[[0, -1]].flat, *labels[:, [0, -1]].flat])
    first = 1 - normalise(a @ border)
    return first[labels], normalise(a @ first**method.query_power)[labels]


@pytest.mark.parametrize(
    "options", [{}, PAPER, {"full_graph": False}, {"rich_features": False}, {"self_vote": 0}]
)
@pytest.mark.parametrize("outlier", [False, True])
def test_both_stages_equal_a_dense_twin(photo, options, outlier):
    if outlier:
        photo[140:162, 190:212] = (0, 0, 255)
    method = Rank(radius=0, **options)
    first, second = dense_twin(*prepare(photo, method), method)
    estimate = method(photo)
    np.testing.assert_allclose(estimate.stages()["stage 1"], first, atol=3e-3)
    np.testing.assert_allclose(estimate.stages()["stage 2"], second, atol=3e-3)
    np.testing.assert_allclose(estimate.map, second**method.power, atol=5e-3)


def test_the_solution_satisfies_equation_3(photo):
    method = Rank()
    rgb, regions = prepare(photo, method)
    w = method.connect(method.describe(rgb, regions), regions)
    query = regions.border.any(axis=0)
    f = Ranker(w, method.alpha).solve(query)
    system = np.diag(w.sum(axis=1, dtype=float)) - method.alpha * w
    np.testing.assert_allclose(system @ f, query, atol=1e-4)


def test_the_first_stage_alone(photo):
    estimate = Rank(soft_query=False, power=1, radius=0)(photo)
    np.testing.assert_array_equal(estimate.map, estimate.stages()["stage 1"])
