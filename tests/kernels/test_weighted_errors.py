import numpy as np
import pytest
from scipy import ndimage

from fastsal.kernels.weighted_errors import BLUR_RADIUS, REACH, spread_errors


@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (7, 32), (31, 33), (130, 260)])
@pytest.mark.parametrize("density", [0, 0.001, 0.03, 0.5, 1])
def test_distances_and_nearest_pixels_equal_scipys(shape, density, rng):
    values, mask = rng.random(shape), rng.random(shape) < density
    mask[0, -1] = True
    # Random weights, so that any wrong distance changes the sum.
    weights = rng.random(REACH**2 + 1, np.float32)
    errors, false_positives = spread_errors(values, mask, weights)

    distances, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    squares = np.rint(distances.clip(max=REACH) ** 2).astype(int)
    assert false_positives == pytest.approx((values * weights[squares]).sum(), rel=1e-12)
    read_by_blur = ndimage.maximum_filter(mask, 2 * BLUR_RADIUS + 1, mode="constant")
    expected = 1 - values[tuple(nearest)]
    np.testing.assert_allclose(errors[read_by_blur], expected[read_by_blur], atol=1e-7)
