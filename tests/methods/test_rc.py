import numpy as np
from scipy.spatial.distance import cdist

from fastsal.kernels.lab import rgb_to_lab
from fastsal.methods.rc import RegionContrast
from fastsal.stages.palette import MAX_COLOURS, MIN_COLOURS, Palette
from fastsal.stages.resizing import resize
from fastsal.stages.segments import graph_segments


def test_contrast_equals_a_sum_over_all_pairs_of_pixels(photo):
    method = RegionContrast(pixels=1200, min_share=0.01)
    rgb = resize(photo, (40, 30))
    lab = rgb_to_lab(rgb)
    regions, palette = graph_segments(lab, method.scale, 12), Palette.of(rgb, lab, 12, 0.95)
    region, colour = regions.labels.ravel(), palette.index.ravel()
    nearness = np.exp(-cdist(regions.centre, regions.centre, "sqeuclidean") / method.reach)
    pairs = palette.distances[np.ix_(colour, colour)] * nearness[np.ix_(region, region)]
    contrast = np.bincount(region, np.sum(pairs * (region != region[:, None]), 1)) / regions.area
    expected = ((contrast - contrast.min()) / np.ptp(contrast))[regions.labels]
    np.testing.assert_allclose(method(rgb).stages()["region contrast"], expected, atol=1e-4)


def test_a_rare_colour_joins_its_nearest():
    greys = np.arange(MIN_COLOURS, dtype=np.uint8).repeat(50) * 22 + 10
    rgb = greys[None, :, None].repeat(3, axis=2)
    rgb[0, 0] = (100, 100, 110)
    palette = Palette.of(rgb, rgb_to_lab(rgb), 12, 0.95)
    assert palette.count == MIN_COLOURS
    assert palette.index[0, 0] == palette.index[0, greys == 98][0]


def test_noise_fills_the_palette_and_no_more(rng):
    rgb = rng.integers(0, 256, (100, 100, 3), np.uint8)
    assert Palette.of(rgb, rgb_to_lab(rgb), 12, 0.95).count == MAX_COLOURS


def test_smoothing_pools_near_colours_by_their_pixels():
    places = np.float32([0, 2, 10])
    palette = Palette(np.zeros((1, 1), np.int32), abs(places - places[:, None]))
    totals, pixels = np.float32([1, 0, 5]), np.float32([1, 3, 10])
    np.testing.assert_allclose(palette.smooth(totals, pixels, 0), [1, 0, 0.5])
    expected = [10 / (10 + 8 * 3), 6 / (6 + 8 * 3), 10 * 5 / (2 * 3 + 10 * 10)]
    np.testing.assert_allclose(palette.smooth(totals, pixels, 0.5), expected, rtol=1e-6)


def test_a_band_along_the_border_is_not_the_subject(scene):
    rgb, mask = scene
    rgb[:50] = (20, 20, 250)
    saliency = RegionContrast(pixels=120_000)(rgb).map
    assert saliency[:45].max() < 0.05
    assert saliency[mask].mean() > 0.8
