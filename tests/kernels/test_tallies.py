import numpy as np
import pytest

from fastsal.kernels.tallies import centroid, count_selected, quadrant_moments

SHAPES = [(1, 1), (1, 9), (9, 1), (5, 33), (40, 130)]


@pytest.mark.parametrize("shape", SHAPES)
def test_centroid_is_the_mean_position(shape, rng):
    mask = rng.random(shape) < 0.3
    mask[-1, -1] = True
    assert centroid(mask) == pytest.approx(np.argwhere(mask).mean(axis=0)[::-1])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_quadrant_moments_equal_plain_sums(shape, share, rng):
    values, mask = rng.random(shape), rng.random(shape) < 0.5
    y, x = (max(round(side * share), 1) for side in shape)
    values[y:, :x] = 0.3
    sums, flat = quadrant_moments(values, mask, x, y)
    for index, part in enumerate([np.s_[:y, :x], np.s_[:y, x:], np.s_[y:, :x], np.s_[y:, x:]]):
        labelled = [values[part][mask[part] == label] for label in (False, True)]
        expected = [[(chosen**power).sum() for power in range(3)] for chosen in labelled]
        np.testing.assert_allclose(sums[index], expected)
        assert flat[index] == (len(np.unique(values[part])) <= 1)


@pytest.mark.parametrize("shape", SHAPES)
def test_count_selected_equals_one_comparison_a_threshold(shape, rng):
    values, mask = rng.normal(0.5, 0.5, shape).clip(0, 1), rng.random(shape) < 0.5
    threshold = values[0, 0]
    selections = [*(values * 255 >= level for level in range(256)), values >= threshold]
    expected = [[(chosen & label).sum() for chosen in selections] for label in (~mask, mask)]
    np.testing.assert_array_equal(count_selected(values, mask, threshold), expected)
