import cv2
import numpy as np
import pytest

from fastsal.errors import OptionError
from fastsal.stages.refinement import Refinement, refine, remove_islands, working_size
from fastsal.stages.upsampling import apply_colour_model, fit_colour_model


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.fixture
def rough(scene):
    """The scene's mask, displaced, blurred and at a tenth of its size."""
    moved = np.roll(scene[1], (15, -20), (0, 1)).astype(np.float32)
    return cv2.resize(cv2.GaussianBlur(moved, (0, 0), 15), (40, 30))


@pytest.mark.parametrize("options", [{}, {"band": None}, {"levels": 5}, {"cells": (7, 1)}])
def test_a_rough_map_snaps_to_the_object(scene, rough, options):
    rgb, truth = scene
    assert overlap(cv2.resize(rough, (400, 300)) > 0.5, truth) < 0.7
    saliency = refine(rgb, rough, rough > 0.5, options=Refinement(**options)).map
    assert overlap(saliency > 0.5, truth) > 0.99
    assert 0 <= saliency.min() <= saliency.max() <= 1


def test_the_filter_near_the_subject_equals_that_of_the_whole_image(scene, rough):
    estimate = refine(scene[0], rough, rough > 0.5)
    whole = fit_colour_model(scene[0], estimate.stages()["without islands"])
    np.testing.assert_allclose(estimate.map, apply_colour_model(scene[0], whole), atol=1e-5)


def test_layers_run_from_coarse_cells_to_pixels_and_improve(scene, rough):
    stages = refine(scene[0], rough, rough > 0.5).stages()
    layers = [stages[f"{cell} px cells"] for cell in (10, 5, 2, 1)]
    assert [layer.shape for layer in layers] == [(30, 40), (60, 80), (150, 200), (300, 400)]
    enlarged = (cv2.resize(x, (400, 300), interpolation=cv2.INTER_NEAREST) for x in layers)
    assert (np.diff([overlap(layer > 0.5, scene[1]) for layer in enlarged]) > 0).all()


@pytest.mark.parametrize("reach", [2, 4])
def test_a_subject_smaller_than_the_coarsest_cell_survives(scene, reach):
    rgb, truth = scene[0], np.zeros((300, 400), bool)
    truth[50 - reach : 50 + reach, 60 - reach : 60 + reach] = True
    rgb[truth] = 30, 30, 220
    assert overlap(refine(rgb, truth.astype(np.float32), truth).map > 0.5, truth) > 0.9


@pytest.mark.parametrize("value", [0, 1])
def test_an_empty_or_full_map_stays_so(photo, value):
    initial = np.full((1, 1), value, np.float32)
    np.testing.assert_allclose(refine(photo, initial, initial > 0.5).map, value, atol=1e-4)


def test_the_same_input_gives_the_same_map(photo, rough):
    first, second = (refine(photo, rough, rough > 0.5).map for _ in range(2))
    np.testing.assert_array_equal(first, second)


def test_only_small_separate_areas_are_removed():
    kept = np.zeros((30, 40), np.uint8)
    kept[2:12, 2:12], kept[20:25, 30:] = 3, 2
    levels = kept.copy()
    levels[15:17, 20:22] = levels[0, -1] = 3
    np.testing.assert_array_equal(remove_islands(levels, 0.1), kept)
    np.testing.assert_array_equal(remove_islands(levels, 0), levels)


def test_working_size_follows_the_orientation():
    assert [working_size(size) for size in [(940, 2), (2, 3)]] == [(400, 300), (300, 400)]


@pytest.mark.parametrize(
    "options", [{"cells": ()}, {"cells": (5, 0)}, {"levels": 1}, {"sigma": 0}, {"band": 1.5}]
)
def test_bad_options_are_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        Refinement(**options)
