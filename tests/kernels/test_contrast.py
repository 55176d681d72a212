import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fastsal.kernels.contrast import contrast_weights


@given(st.integers(1, 20), st.integers(1, 40), st.floats(1, 50))
def test_weights_follow_their_formula(height, width, sigma):
    lab = np.random.default_rng(width).normal(50, 10, (3, height, width)).astype(np.float32)
    for weights, axis in zip(contrast_weights(lab, sigma), (2, 1), strict=True):
        expected = np.exp(-(np.diff(lab, axis=axis) ** 2).sum(0) / (2 * sigma**2))
        np.testing.assert_allclose(weights, expected, atol=1.3e-4)
