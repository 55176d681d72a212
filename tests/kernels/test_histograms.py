import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import correlate
from scipy.spatial.distance import cdist

from fastsal.kernels.distances import distances
from fastsal.kernels.histograms import colour_codes, region_histograms, sparse_product
from fastsal.kernels.texture import FILTERS, binary_patterns, filter_responses

sides = st.integers(1, 40)
rngs = st.integers(0, 1000).map(np.random.default_rng)


@given(sides, sides, st.sampled_from([1, 4, 12]), rngs)
def test_colour_histograms_equal_numpy(height, width, levels, rng):
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    labels = rng.integers(0, 3, (height, width), np.int32)
    found = region_histograms(labels, 3, colour_codes(rgb, levels), levels**3)
    for region in range(3):
        expected, _ = np.histogramdd(rgb[labels == region], levels, [(0, 256)] * 3)
        np.testing.assert_array_equal(found[region], expected.ravel())


@given(sides, sides, sides, rngs)
def test_products_and_distances_equal_numpy_and_scipy(n, c, m, rng):
    left = rng.random((n, c), np.float32) * (rng.random((n, c)) < 0.5)
    right = rng.random((c, m), np.float32)
    np.testing.assert_allclose(sparse_product(left, right), left @ right, rtol=1e-5)
    np.testing.assert_allclose(distances(left.T.copy(), right), cdist(left, right.T), rtol=1e-5)


@given(sides, sides, st.integers(1, 3), rngs)
def test_filter_responses_equal_scipy(height, width, step, rng):
    image = rng.random((height, width), np.float32)
    found = np.empty((FILTERS, height, width), np.float32)
    filter_responses(np.pad(image, step, "edge"), step, found)
    bank = [
        [[0, 0, 0], [1, 0, -1], [0, 0, 0]],
        [[0, 1, 0], [0, 0, 0], [0, -1, 0]],
        [[1, 0, 0], [0, 0, 0], [0, 0, -1]],
        [[0, 0, 1], [0, 0, 0], [-1, 0, 0]],
        [[0, 1, 0], [1, -4, 1], [0, 1, 0]],
    ]
    for response, taps in zip(found, bank, strict=True):
        spread = np.zeros((2 * step + 1, 2 * step + 1))
        spread[::step, ::step] = taps
        expected = abs(correlate(image, spread, mode="nearest"))
        np.testing.assert_allclose(response, expected, atol=1e-5)


@given(sides, sides, rngs)
def test_binary_patterns_equal_shifted_comparisons(height, width, rng):
    padded = rng.integers(0, 6, (height + 2, width + 2)).astype(np.float32)
    neighbours = padded[:-2, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:], padded[2:, 1:-1]
    expected = sum((n > padded[1:-1, 1:-1] + 1.5) << bit for bit, n in enumerate(neighbours))
    np.testing.assert_array_equal(binary_patterns(padded, 1.5), expected)
