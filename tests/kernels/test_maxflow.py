import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.oracles import cut_energy, pymaxflow_cut
from fastsal.errors import ImageError
from fastsal.kernels.contrast import contrast_weights
from fastsal.kernels.lab import rgb_to_lab
from fastsal.primitives.cut import min_cut

seeds = st.integers(0, 2**32 - 1)


def edge_shapes(height, width):
    return (height, width - 1), (height - 1, width)


def assert_optimal(*problem):
    ours, theirs = (cut_energy(cut(*problem), *problem) for cut in (min_cut, pymaxflow_cut))
    assert ours == pytest.approx(theirs, rel=1e-7, abs=1e-4)


@given(st.integers(1, 3), st.integers(1, 3), seeds)
def test_gives_the_smallest_of_the_best_masks(height, width, seed):
    rng = np.random.default_rng(seed)
    weights = (rng.integers(0, 3, shape) for shape in edge_shapes(height, width))
    problem = rng.integers(-3, 4, (height, width)), *weights
    masks = np.array(list(itertools.product([False, True], repeat=height * width)))
    masks = masks.reshape(-1, height, width)
    best = min(masks, key=lambda mask: (cut_energy(mask, *problem), mask.sum()))
    np.testing.assert_array_equal(min_cut(*problem), best)


@pytest.mark.parametrize("strength", [0.3, 1, 5, 1000])
@given(st.integers(1, 70), st.integers(1, 70), st.floats(0, 0.6), seeds)
def test_energy_equals_pymaxflows_on_noise(strength, height, width, zeros, seed):
    rng = np.random.default_rng(seed)
    shapes = (height, width), *edge_shapes(height, width)
    unary, right, down = (rng.random(s, np.float32) * (rng.random(s) > zeros) for s in shapes)
    assert_optimal(unary * rng.choice([-1, 1], unary.shape), strength * right, strength * down)


@pytest.mark.parametrize("strength", [1, 5, 50])
def test_energy_equals_pymaxflows_on_a_photo(photo, strength):
    right, down = contrast_weights(rgb_to_lab(photo), 10.0)
    assert_optimal(1 - photo[..., 0] / np.float32(140), strength * right, strength * down)


@pytest.mark.parametrize("strength", [1, 50, 10_000])
def test_energy_equals_pymaxflows_on_a_spiral(rng, strength):
    y, x = np.mgrid[-40:40, -50:50]
    arm = (np.hypot(x, y) / 4 - np.arctan2(y, x) / (2 * np.pi)) % 1 < 0.5
    unary = np.hypot(x, y) / 30 - 1 + rng.normal(0, 0.5, arm.shape)
    assert_optimal(unary, strength * (arm[:, 1:] == arm[:, :-1]), strength * (arm[1:] == arm[:-1]))


def test_a_long_chain_breaks_at_its_weak_link():
    right = np.full((1, 199_999), 1e6)
    right[0, 123_456] = 1
    mask = min_cut(np.linspace(-1, 1, 200_000)[None], right, 0)
    np.testing.assert_array_equal(mask[0], np.arange(200_000) <= 123_456)


@pytest.mark.parametrize("force", [np.inf, 1e300, 1e9])
def test_huge_costs_force_their_pixels(rng, force):
    unary = rng.normal(0, 0.01, (40, 50))
    weights = [rng.random(shape) for shape in edge_shapes(40, 50)]
    unary[:, 0], unary[:, -1] = -force, force
    mask = min_cut(unary, *weights)
    assert mask[:, 0].all()
    assert not mask[:, -1].any()
    problem = unary.clip(-10, 10), *weights
    assert cut_energy(mask, *problem) == pytest.approx(
        cut_energy(pymaxflow_cut(*problem), *problem)
    )


def test_any_layout_gives_the_same_mask_and_stays_unchanged(rng):
    unary = rng.normal(size=(20, 30)).astype(np.float32)
    weights = [np.full(shape, 0.5, np.float32) for shape in edge_shapes(20, 30)]
    before = unary.copy()
    expected = min_cut(unary, *weights)
    np.testing.assert_array_equal(unary, before)
    assert all((weight == 0.5).all() for weight in weights)
    unary.flags.writeable = False
    for same in (unary, np.asfortranarray(unary), unary.tolist(), unary.astype(">f8")):
        np.testing.assert_array_equal(min_cut(same, 0.5, 0.5), expected)


@pytest.mark.parametrize(
    ("unary", "right", "message"),
    [
        (np.zeros(4), 1, "unary must have shape"),
        (np.zeros((0, 4)), 1, "unary must have shape"),
        (np.zeros((3, 4, 2)), 1, "unary must have shape"),
        (np.broadcast_to(0.0, (10_000, 10_000)), 1, "unary must have shape"),
        ([[0, np.nan]], 1, "NaN"),
        ([["a"]], 1, "real numbers"),
        (np.zeros((3, 4)), np.ones((3, 4)), r"shape \(3, 3\)"),
        (np.zeros((3, 4)), -1, "between 0 and"),
        (np.zeros((3, 4)), np.nan, "between 0 and"),
        (np.zeros((3, 4)), np.inf, "between 0 and"),
    ],
)
def test_bad_input_is_named(unary, right, message):
    with pytest.raises(ImageError, match=message):
        min_cut(unary, right, 1)
