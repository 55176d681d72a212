"""Each metric against its definition, written pixel by pixel."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

from fastsal import evaluate


def f_measure(precision, recall, beta2):
    return (1 + beta2) * precision * recall / (beta2 * precision + recall) if recall else 0


def binary_scores(selected, mask, beta2):
    hits = (selected & mask).sum()
    precision, recall = hits / max(selected.sum(), 1), hits / mask.sum()
    a, b = selected - selected.mean(), mask - mask.mean()
    enhanced = (2 * a * b / (a * a + b * b) + 1) ** 2 / 4
    e = enhanced.sum() / (mask.size - 1)
    return precision, recall, f_measure(precision, recall, beta2), e, selected[~mask].mean()


def weighted_scores(values, mask):
    distances, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    errors = abs(values - mask)
    blurred = ndimage.gaussian_filter(errors[tuple(nearest)], 5, radius=3, mode="constant")
    hits = (1 - np.minimum(errors, blurred))[mask].sum()
    false_alarms = (errors * (2 - 0.5 ** (distances / 5)))[~mask].sum()
    return hits / (hits + false_alarms), hits / mask.sum()


def s_measure(values, mask):
    def uniformity(x):
        return x.size * 2 * x.mean() / (x.mean() ** 2 + 1 + (x.std(ddof=1) if x.size > 1 else 0))

    def similarity(x, y):
        if y.all() or not y.any():
            return x.size * (len(np.unique(x)) == 1)
        (xx, xy), (_, yy) = np.cov(x.ravel(), y.ravel())
        means = x.mean() ** 2 + y.mean() ** 2
        return x.size * 4 * x.mean() * y.mean() * xy / (means * (xx + yy))

    y, x = np.argwhere(mask).mean(axis=0).round().astype(int) + 1
    parts = [np.s_[:y, :x], np.s_[:y, x:], np.s_[y:, :x], np.s_[y:, x:]]
    objects = uniformity(values[mask]) + uniformity(1 - values[~mask])
    quadrants = sum(similarity(values[part], mask[part]) for part in parts)
    return max((objects + quadrants) / (2 * mask.size), 0)


def noisy_case(seed, shape, noise):
    rng = np.random.default_rng(seed)
    mask = ndimage.gaussian_filter(rng.normal(size=shape), 2) > 0
    mask.flat[0], mask.flat[-1] = False, True
    return (rng.normal(mask * 0.5 + 0.2, noise).clip(0, 1) * 255).astype(np.uint8), mask


@given(st.integers(0, 999), st.tuples(st.integers(1, 40), st.integers(3, 70)), st.floats(0, 0.6))
def test_one_image_equals_the_definitions(seed, shape, noise):
    levels, mask = noisy_case(seed, shape, noise)
    scores = evaluate([levels], [mask], normalize=False, beta2=0.7, weighted_beta2=2)
    values = levels / 255

    curves = np.transpose([binary_scores(levels >= level, mask, 0.7) for level in range(256)])
    np.testing.assert_allclose(scores.curves, curves, atol=1e-9)
    adaptive = binary_scores(values >= min(2 * values.mean(), 1), mask, 0.7)
    weighted = weighted_scores(values, mask)
    higher = stats.mannwhitneyu(values[mask], values[~mask], method="asymptotic").statistic
    expected = {
        "mae": abs(values - mask).mean(),
        "adaptive_precision": adaptive[0],
        "adaptive_recall": adaptive[1],
        "adaptive_f": adaptive[2],
        "adaptive_e": adaptive[3],
        "weighted_precision": weighted[0],
        "weighted_recall": weighted[1],
        "weighted_f": f_measure(*weighted, 2),
        "weighted_f_03": f_measure(*weighted, 0.3),
        "s_measure": s_measure(values, mask),
        "auc": higher / (mask.sum() * (~mask).sum()),
    }
    assert {name: getattr(scores, name) for name in expected} == pytest.approx(expected, abs=1e-6)


def test_the_two_max_fs_on_a_worked_example():
    # Precision and recall are (1, 1/4) in one image and (1/4, 1) in the other, above threshold 0.
    one, four = np.arange(100).reshape(10, 10) < 1, np.arange(100).reshape(10, 10) < 4
    scores = evaluate([one, four], [four, one], beta2=1)
    assert scores.max_f == pytest.approx(5 / 8)
    assert scores.max_mean_f == pytest.approx(2 / 5)
    at_zero = (2 * 0.04 / 1.04 + 2 * 0.01 / 1.01) / 2
    assert scores.mean_f == pytest.approx((255 * 2 / 5 + at_zero) / 256)


def test_a_set_is_the_mean_of_its_images():
    cases = [noisy_case(seed, (20 + seed, 30), 0.3) for seed in range(3)]
    whole = evaluate(*zip(*cases, strict=True))
    singles = [evaluate([levels], [mask]) for levels, mask in cases]
    np.testing.assert_allclose(whole.curves, np.mean([one.curves for one in singles], axis=0))
    np.testing.assert_allclose(whole.per_image["auc"], [one.auc for one in singles])
    assert whole.s_measure == pytest.approx(np.mean([one.s_measure for one in singles]))
    assert (whole.max_e, whole.mean_e) == (whole.curves.e.max(), whole.curves.e.mean())


def test_empty_and_full_masks_are_scored_and_counted():
    grey = np.full((10, 10), 51, np.uint8)
    empty = evaluate([grey], [np.zeros_like(grey)])
    assert (empty.empty_masks, empty.full_masks) == (1, 0)
    assert (empty.mae, empty.s_measure) == pytest.approx((0.2, 0.8))
    assert (empty.max_f, empty.weighted_f, empty.auc) == (0, 0, 0.5)
    full = evaluate([grey], [np.ones_like(grey)])
    assert (full.empty_masks, full.full_masks) == (0, 1)
    assert (full.mae, full.s_measure, full.max_f, full.auc) == pytest.approx((0.8, 0.2, 1, 0.5))


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (2, 1), (3, 3)])
@pytest.mark.parametrize("level", [0, 77, 255])
def test_degenerate_cases_have_finite_scores(shape, level):
    for index in range(shape[0] * shape[1] + 1):
        mask = np.arange(shape[0] * shape[1]).reshape(shape) >= index
        scores = evaluate([np.full(shape, level, np.uint8)], [mask])
        assert all(0 <= score <= 2 for score in scores.to_dict().values())
