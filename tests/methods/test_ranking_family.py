"""What `rank`, `rc`, `drfi` and their integrations have in common."""

import dataclasses
import pickle

import numpy as np
import pytest

import fastsal
from fastsal.datasets import find_pairs
from fastsal.methods import get_method
from fastsal.methods.integrated import Integrated, RankRc
from fastsal.stages.fusion import fuse
from fastsal.stages.resizing import resize

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NAMES = ["rank", "rc", "drfi", "rank+rc", "rank+drfi"]


@pytest.fixture(params=NAMES)
def method(request):
    return get_method(request.param)


def test_finds_the_subject(method, scene):
    rgb, mask = scene
    found = fastsal.detect(rgb, method=method).map > 0.5
    assert np.sum(found & mask) / np.sum(found | mask) > 0.9


@pytest.mark.parametrize("radius", [10, 16, 30])
def test_finds_a_small_subject_off_centre_on_a_plain_backdrop(method, radius):
    y, x = np.mgrid[:300, :400]
    mask = np.hypot(x - 110, y - 90) < radius
    rgb = np.where(mask[..., None], (200, 30, 30), (240, 240, 240)).astype(np.uint8)
    saliency = fastsal.detect(rgb, method=method).map
    assert saliency[mask].mean() > 0.6
    assert saliency[~mask].mean() < 0.1


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (128, 128, 128), (200, 64, 30)])
@pytest.mark.parametrize("noise", [0, 1])
def test_a_flat_image_has_an_empty_map(method, rng, colour, noise):
    rgb = (colour + rng.integers(-noise, noise + 1, (300, 400, 3))).clip(0, 255).astype(np.uint8)
    assert not fastsal.detect(rgb, method=method).map.any()


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 2), (2, 940), (40_000, 1), (170, 140)])
def test_any_size_gives_maps_and_stages_in_range(method, rng, shape):
    rgb = rng.integers(0, 256, (*shape, 3), np.uint8)
    estimate = method(rgb)
    for picture in (estimate.map, *estimate.stages().values()):
        assert picture.shape[1::-1] == method.working_size(shape[::-1])
        assert picture.dtype == (np.float32 if picture.ndim == 2 else np.uint8)
        assert picture.ndim == 3 or 0 <= picture.min() <= picture.max() <= 1


def test_a_pickled_copy_gives_the_same_map_and_leaves_the_photo_alone(method, photo):
    rgb = resize(photo, method.working_size((400, 300)))
    before = rgb.copy()
    copy = pickle.loads(pickle.dumps(method))
    assert copy == method
    np.testing.assert_array_equal(copy(rgb).map, method(rgb).map)
    np.testing.assert_array_equal(rgb, before)


def test_each_option_is_checked(method):
    for field in dataclasses.fields(method):
        with pytest.raises(fastsal.FastsalError, match=field.name):
            dataclasses.replace(method, **{field.name: "false"})


def test_integration_fuses_rank_with_any_partner(photo):
    method = Integrated(partner=get_method("rc"), radius=0)
    rgb = resize(photo, method.working_size((400, 300)))
    expected = fuse(rgb, get_method("rank")(rgb).map, get_method("rc")(rgb).map).map
    np.testing.assert_array_equal(method(photo).map, expected)
    np.testing.assert_array_equal(RankRc(radius=0)(photo).map, expected)


def test_integration_beats_both_of_its_parts_on_real_photos(shared):
    pairs = find_pairs(shared / "data" / "val")[::3]
    scores = {}
    for name in NAMES:
        maps = (fastsal.detect(pair.image, method=name).map for pair in pairs)
        scores[name] = fastsal.evaluate(maps, (pair.mask for pair in pairs))
        assert scores[name].max_f > 0.78
    for partner in ("rc", "drfi"):
        assert scores[f"rank+{partner}"].mae < min(scores["rank"].mae, scores[partner].mae)
