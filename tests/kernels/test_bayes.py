import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.color import rgb2lab

from fastsal import OptionError
from fastsal.kernels.bayes import lab_bins
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.fusion import Fusion, fuse

sides = st.integers(1, 20)
rngs = st.integers(0, 1000).map(np.random.default_rng)


def test_fusion_equals_a_worked_example():
    # Two white pixels and three black ones. Greys share their a and b bins, so only L tells.
    rgb = np.uint8([[255, 255, 0, 0, 0]])[..., None].repeat(3, axis=2)
    a = np.float32([[0.9, 0.9, 0.8, 0.1, 0.2]])  # Otsu's mask: both whites and one black
    b = np.float32([[0.7, 0.2, 0.2, 0.2, 0.2]])  # one white
    pseudo = 0.01 / 32

    def bayes(prior, foreground, background):
        foreground, background = np.add(foreground, pseudo), np.add(background, pseudo)
        return prior * foreground / (prior * foreground + (1 - prior) * background)

    from_a = bayes(a, [1, 1, 0, 0, 0], [1 / 4, 1 / 4, 3 / 4, 3 / 4, 3 / 4])
    from_b = bayes(b, [2 / 3, 2 / 3, 1 / 3, 1 / 3, 1 / 3], [0, 0, 1, 1, 1])
    fused = fuse(rgb, a, b, Fusion(evidence=1))
    np.testing.assert_allclose(fused.stages()["posterior of a"], from_a, atol=1e-6)
    np.testing.assert_allclose(fused.stages()["posterior of b"], from_b, atol=1e-6)
    np.testing.assert_allclose(fused.map, [[0.986, 0.986, 0.039, 0.039, 0.039]], atol=1e-3)
    uneven = fuse(rgb, a, b, Fusion(evidence=1, weight=0.2))
    np.testing.assert_allclose(uneven.map, 0.2 * from_a + 0.8 * from_b, atol=1e-6)


@given(sides, sides, st.integers(2, 256), st.floats(0, 2), rngs)
def test_fusion_equals_the_equations_on_any_colours(height, width, bins, evidence, rng):
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    masks = rng.random((2, height, width)) < 0.4
    maps = np.where(masks, 0.8, 0).astype(np.float32)
    maps[0] += 0.001  # under one grey level, so Otsu's threshold gives the masks back
    colours = lab_bins(rgb_to_lab(rgb).reshape(3, -1), bins)

    def likelihood(mask):
        shares = [np.bincount(c[mask.ravel()], minlength=bins)[c] / mask.sum() for c in colours]
        return np.prod(np.add(shares, 0.01 / bins), axis=0).reshape(mask.shape) ** evidence

    def update(prior, mask):
        if mask.all() or not mask.any():
            return prior
        foreground = prior * likelihood(mask)
        return foreground / (foreground + (1 - prior) * likelihood(~mask))

    expected = (update(maps[0], masks[1]) + update(maps[1], masks[0])) / 2
    found = fuse(rgb, *maps, Fusion(bins=bins, evidence=evidence)).map
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_bins_span_the_gamut_and_keep_greys_together():
    corners = rgb2lab(np.indices((2, 2, 2)).reshape(3, -1).T.astype(float)).T
    bins = lab_bins(np.ascontiguousarray(corners, np.float32), 32)
    assert bins.min(axis=1).tolist() == [0, 3, 0]
    assert bins.max(axis=1).tolist() == [31, 30, 30]
    assert (lab_bins(np.float32([[50, 50], [-3, 3], [3, -3]]), 32) == 16).all()


@given(sides, sides, rngs)
def test_fusion_is_symmetric_and_takes_maps_of_any_size(height, width, rng):
    rgb = rng.integers(0, 256, (9, 12, 3), np.uint8)
    a, b = rng.random((height, width), np.float32), rng.random((width, 30), np.float32)
    fused = fuse(rgb, a, b).map
    assert fused.shape == (9, 12)
    np.testing.assert_allclose(fused, fuse(rgb, b, a).map, atol=1e-6)


@pytest.mark.parametrize("level", [0, 0.3, 1])
def test_constant_maps_hold_no_evidence(photo, level):
    constant = np.full((3, 4), level, np.float32)
    np.testing.assert_allclose(fuse(photo, constant, constant).map, level, atol=1e-6)


@pytest.mark.parametrize("options", [{"bins": 257}, {"evidence": -1}, {"weight": np.nan}])
def test_bad_options_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        Fusion(**options)
