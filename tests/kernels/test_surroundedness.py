import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import measure

import fastsal


def flood_fills(channels, levels):
    """Eq. 1 as written: for each Boolean map and border, mask out what touches that border."""
    channels = np.atleast_3d(channels).astype(int)
    total = np.zeros((*channels.shape[:2], 4))
    for channel in channels.transpose(2, 0, 1):
        steps = (channel - channel.min()) * levels // max(np.ptp(channel), 1)
        for threshold in range(1, levels):
            pieces = measure.label(1 + (steps >= threshold), connectivity=1)
            for side, edge in enumerate([pieces[0], pieces[:, 0], pieces[:, -1], pieces[-1]]):
                total[..., side] += ~np.isin(pieces, edge)
    return total


def assert_equals_flood_fills(channels, levels):
    maps = np.atleast_3d(channels).shape[2] * (levels - 1)
    found = fastsal.surroundedness(channels, levels) * maps
    np.testing.assert_allclose(found, flood_fills(channels, levels), atol=1e-3)


@given(st.integers(1, 24), st.integers(1, 24), st.integers(1, 6), st.sampled_from([2, 3, 16, 64]))
def test_noise_equals_flood_fills(height, width, depth, levels):
    rng = np.random.default_rng(height * width)
    assert_equals_flood_fills(rng.integers(0, 256, (height, width, depth)), levels)


@pytest.mark.parametrize("levels", [64, 256])
def test_a_photo_equals_flood_fills(photo, levels):
    assert_equals_flood_fills(photo[::4, ::4], levels)


def test_a_spiral_equals_flood_fills():
    y, x = np.mgrid[-60:60, -60:60]
    assert_equals_flood_fills(100 * np.sin(np.hypot(x, y) + np.arctan2(y, x)) // 1, 8)


def test_a_flat_image_is_nowhere_surrounded():
    assert not fastsal.surroundedness(np.full((5, 7, 3), 0.3)).any()


@pytest.mark.parametrize(
    "bad", [np.full((4, 4), np.nan), [[0, np.inf]], np.zeros(4), np.zeros((0, 3)), "a"]
)
def test_bad_channels_are_refused(bad):
    with pytest.raises(fastsal.ImageError, match="channels"):
        fastsal.surroundedness(bad)
