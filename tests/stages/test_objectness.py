import numpy as np
import pytest

from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.objectness import objectness, score_proposals
from fastsal.stages.regions import superpixels
from fastsal.stages.scaling import stretch


def test_score_is_the_f_measure_of_accuracy_and_coverage():
    rough, area = np.float32([1, 0.5, 0, 1]), np.float32([10, 20, 30, 20])
    proposals = np.array([[1, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]], bool)
    accuracy, coverage = 20 / 30, 20 / 40
    expected = [1.4 * accuracy * coverage / (0.4 * accuracy + coverage), 0, 0]
    assert score_proposals(proposals, rough, area) == pytest.approx(expected)


def test_a_misplaced_blob_snaps_to_the_object(scene):
    rgb, truth = scene
    regions = superpixels(rgb_to_lab(rgb), 400)
    x, y = (regions.centre * (400, 300)).T
    rough = stretch(np.exp(-((x - 225) ** 2 + (y - 150) ** 2) / 8000).astype(np.float32))

    def errors(values):
        return np.count_nonzero((regions.paint(values) > 0.5) != truth) / truth.sum()

    assert errors(rough) > 0.3
    assert errors(objectness(regions, rough, 48)) < 0.15


def test_no_seeds_give_no_object(scene):
    regions = superpixels(rgb_to_lab(scene[0]), 100)
    assert not objectness(regions, np.zeros(regions.count, np.float32), 20).any()
