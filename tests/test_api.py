import pickle

import cv2
import numpy as np
import pytest

import fastsal
from fastsal import Box, ImageError, OptionError
from fastsal.images import encode
from fastsal.methods import METHODS


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def rough(mask, size=(32, 32)):
    """As a small network might give it: square, blurred and a little off."""
    shifted = np.roll(mask, 12, axis=1).astype(np.float32)
    return cv2.GaussianBlur(cv2.resize(shifted, size, interpolation=cv2.INTER_AREA), (0, 0), 1)


@pytest.mark.parametrize("method", METHODS)
def test_every_job_with_every_method(scene, method):
    rgb, mask = scene
    result = fastsal.detect(encode(rgb, ".png"), method=method)
    assert np.array_equal(result.map, fastsal.detect(rgb, method=method).map)
    assert overlap(result.mask(), mask) > 0.8
    assert result.box().ltrb == pytest.approx((166, 81, 315, 200), abs=15)
    assert result.focus == pytest.approx((240, 140), abs=10)
    assert mask[result.crop_box(aspect=9 / 16).slices].sum() > 0.98 * mask.sum()
    assert overlap(np.asarray(result.cutout())[..., 3] > 127, mask) > 0.8
    assert pickle.loads(pickle.dumps(result)).stages.keys() == result.stages.keys()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [(1, 1), (940, 2), (2, 940), (6000, 150)])
def test_odd_shapes(photo, method, size):
    result = fastsal.detect(cv2.resize(photo, size), method=method)
    assert result.map.shape == result.mask().shape == size[::-1]
    assert 0 <= result.map.min() <= result.map.max() <= 1
    assert result.thumbnail((30, 20)).size == (30, 20)
    assert result.cutout().size == result.overlay().size == size
    assert Box(0, 0, *size).contains(Box.around(result.crop_box(), Box(*result.focus, 1, 1)))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ink", [0, 255])
def test_shape_on_a_transparent_ground(scene, method, ink):
    rgb, mask = scene
    rgba = np.dstack([np.where(mask[..., None], ink, rgb), mask * 255]).astype(np.uint8)
    result = fastsal.detect(rgba, method=method)
    assert not result.map[~mask].any()
    assert overlap(result.mask(), mask) > 0.8
    assert fastsal.detect(rgba * np.uint8([1, 1, 1, 0]), method=method).box() is None


def test_refine_snaps_a_rough_map_to_the_object(scene, tmp_path):
    rgb, mask = scene
    assert overlap(cv2.resize(rough(mask), (400, 300)) > 0.5, mask) < 0.85
    (tmp_path / "map.png").write_bytes(encode(rough(mask, (50, 30)), ".png"))
    for given in (rough(mask), (rough(mask) > 0.5).astype(int), tmp_path / "map.png"):
        assert overlap(fastsal.refine(rgb, given).mask(), mask) > 0.95
    large = fastsal.refine(cv2.resize(rgb, (1200, 900)), rough(mask))
    assert overlap(large.mask()[1::3, 1::3], mask) > 0.95


def test_fuse_takes_maps_of_any_size_and_results(scene):
    rgb, mask = scene
    first = fastsal.refine(rgb, rough(mask))
    fused = fastsal.fuse(rgb, first, encode(rough(mask, (900, 700)), ".png"))
    assert fused.map.shape == mask.shape
    assert overlap(fused.mask(), mask) > 0.85
    by_result, by_array = (fastsal.fuse(rgb, given, rough(mask)) for given in (first, first.map))
    assert np.array_equal(by_result.map, by_array.map)


def test_empty_maps_have_no_subject(photo):
    empty = np.zeros((9, 9))
    assert fastsal.refine(photo, empty).box() is None
    assert fastsal.fuse(photo, empty, empty).box() is None


def test_results_do_not_share_the_callers_map(scene):
    rgb, mask = scene
    given = rough(mask)
    result = fastsal.fuse(rgb, given, given)
    expected = {name: stage.copy() for name, stage in result.stages.items()}
    given[:] = 0
    redrawn = pickle.loads(pickle.dumps(result)).stages
    assert all(np.array_equal(redrawn[name], expected[name]) for name in expected)


def test_bad_maps(photo):
    with pytest.raises(ImageError, match="upright"):
        fastsal.refine(photo, np.zeros((400, 300)))
    with pytest.raises(ImageError, match=r"\[0, 1\]"):
        fastsal.fuse(photo, np.zeros((9, 9)), np.full((9, 9), -4.0))
    with pytest.raises(OptionError, match="Refinement"):
        fastsal.refine(photo, np.zeros((9, 9)), options={"sigma": 5})
