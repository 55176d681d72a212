import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist

from fastsal.kernels.layers import (
    average_similar,
    convolve,
    paint_regions,
    pool_regions,
    standardise,
    unfold_quarters,
)
from fastsal.stages.network import Network
from fastsal.stages.network_inputs import GRID, SIDE, network_inputs
from fastsal.stages.resizing import resize


@pytest.fixture
def normal(rng):
    return lambda *shape: rng.standard_normal(shape, np.float32)


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (3, 1), (3, 2), (4, 2)])
@pytest.mark.parametrize("inputs", [3, 16])
@pytest.mark.parametrize(("shrink", "floor"), [(1, 0.0), (2, -np.inf), (8, 0.0)])
def test_convolve_equals_numpy(normal, size, stride, inputs, shrink, floor):
    x, weights, bias = normal(16, 16, inputs), normal(size, size, inputs, 32), normal(32)
    skip = normal(16 // stride // shrink, 16 // stride // shrink, 32)
    framed = np.pad(x, [(1, 1), (1, 1), (0, 0)]) if size > 1 else x
    windows = sliding_window_view(framed, (size, size), (0, 1))[::stride, ::stride]
    expected = np.einsum("yxcij,ijco->yxo", windows, weights) + bias
    expected = np.maximum(expected + skip.repeat(shrink, 0).repeat(shrink, 1), floor)
    np.testing.assert_allclose(convolve(x, weights, bias, stride, skip, floor), expected, atol=1e-4)


@pytest.mark.parametrize("spread", [0.01, 0.3, 30, 1e5])
def test_average_similar_equals_gaussian_weights(normal, spread):
    keys, values = spread * normal(4, 8, 16), normal(4, 8, 32)
    weights = np.exp(-cdist(*[keys.reshape(32, 16)] * 2, "sqeuclidean"))
    expected = weights @ values.reshape(32, 32) / weights.sum(1, keepdims=True)
    np.testing.assert_allclose(average_similar(keys, values).reshape(32, 32), expected, atol=1e-4)


def test_pooling_and_painting_equal_numpy(normal, rng):
    x, skip, labels = normal(8, 8, 32), normal(4, 4, 32), rng.integers(0, 5, (8, 8), np.int32)
    area = np.bincount(labels.ravel(), minlength=6).astype(np.float32).reshape(2, 3)
    means = np.array([*(x[labels == k].mean(0) for k in range(5)), np.zeros(32)])
    pooled = pool_regions(x, labels, area)
    np.testing.assert_allclose(pooled.reshape(6, 32), means, atol=1e-6)
    expected = means[labels] + skip.repeat(2, 0).repeat(2, 1)
    np.testing.assert_allclose(paint_regions(pooled, labels, skip), expected, atol=1e-6)


def test_rearranging_equals_numpy(normal):
    planes, centres, scales = normal(5, 4, 8), normal(5), normal(5)
    x = standardise(planes, centres, scales)
    np.testing.assert_allclose(x, (planes.transpose(1, 2, 0) - centres) * scales, atol=1e-6)
    quarters = unfold_quarters(x)
    for quarter in range(4):
        np.testing.assert_array_equal(
            quarters[quarter // 2 :: 2, quarter % 2 :: 2], x[..., quarter]
        )


def test_the_whole_network_runs_and_repeats_itself(photo):
    inputs = network_inputs(resize(photo, (SIDE, SIDE)))
    first, second = (Network.resolve(None).predict(inputs) for _ in range(2))
    assert (first.pixels.shape, first.regions.shape) == ((SIDE, SIDE), (GRID, GRID))
    assert np.isfinite(first.pixels).all()
    np.testing.assert_array_equal(first.pixels, second.pixels)
