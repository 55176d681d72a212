import pickle

import cv2
import numpy as np
import pytest

import fastsal
from fastsal.datasets import find_pairs
from fastsal.methods.transfer import Transfer


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


def transfer(image, **options):
    return fastsal.detect(image, method=Transfer(**options))


@pytest.mark.parametrize("turns", range(4))
def test_finds_an_object_whichever_way_up(scene, turns):
    rgb, truth = (np.rot90(image, turns) for image in scene)
    assert overlap(transfer(rgb).map > 0.5, truth) > 0.97


def test_the_flow_carries_the_mask_to_the_object(scene):
    rgb, truth = (np.roll(image, (-45, 40), (0, 1)) for image in scene)

    def transferred(**options):
        return cv2.resize(transfer(rgb, **options).stages["transferred mask"], (400, 300)) > 0.5

    assert overlap(transferred(), truth) > max(0.75, overlap(transferred(max_shift=0), truth) + 0.2)


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (30, 140, 201)])
@pytest.mark.parametrize("proposals", [0, 48])
def test_a_flat_image_gives_zeros(colour, proposals):
    result = transfer(np.full((90, 70, 3), colour, np.uint8), proposals=proposals)
    assert not result.map.any()
    assert all(np.isfinite(stage).all() for stage in result.stages.values())


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (2, 1), (3, 3), (1, 900), (700, 2), (501, 499)])
def test_any_size(rng, shape):
    saliency = transfer(rng.integers(0, 256, (*shape, 3), np.uint8)).map
    assert (saliency.shape, saliency.dtype) == (shape, np.float32)
    assert 0 <= saliency.min() <= saliency.max() <= 1


def test_is_deterministic_even_after_pickling(photo):
    method = Transfer()
    copy = pickle.loads(pickle.dumps(method))
    assert copy == method
    np.testing.assert_array_equal(method(photo).map, copy(photo).map)


def test_stages_follow_the_papers_workflow(photo):
    stages = transfer(photo).stages
    assert list(stages)[:7] == [
        "SF image",
        "example SF image",
        "example mask",
        "flow",
        "transferred mask",
        "initial map",
        "10 px cells",
    ]
    assert stages["SF image"].shape == (120, 160, 3)


@pytest.mark.parametrize(
    "option",
    [
        {"neighbours": 1},
        {"surroundedness_share": 0.5},
        {"max_shift": 15},
        {"mismatch_limit": 1},
        {"shift_cost": 0.1},
        {"smoothness": 1},
        {"jump_limit": 0.02},
        {"proposals": 5},
    ],
)
def test_each_parameter_has_an_effect(photo, option):
    changed, default = (transfer(photo, **given).stages["initial map"] for given in (option, {}))
    assert not np.array_equal(changed, default)


@pytest.mark.parametrize(
    "option",
    [{"neighbours": 0}, {"smoothness": -1}, {"proposals": 65}, {"optimisation": {"levels": 4}}],
)
def test_bad_parameters_are_refused(option):
    with pytest.raises(fastsal.OptionError, match=next(iter(option))):
        Transfer(**option)


def test_accuracy_on_real_photos(shared):
    pairs = find_pairs(shared / "data/val")[::3]
    scores = fastsal.evaluate(
        (transfer(pair.image).map for pair in pairs), (pair.mask for pair in pairs)
    )
    assert scores.mae < 0.11
    assert scores.weighted_f_03 > 0.74
