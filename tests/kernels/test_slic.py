import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import measure

import fastsal
from fastsal.kernels.lab import rgb_to_lab
from fastsal.kernels.slic import slic_clusters
from fastsal.stages.regions import Regions

sides = st.integers(1, 60)


def plain_slic(lab, columns, rows, compactness, iterations):
    _, height, width = lab.shape
    step_x, step_y = width / columns, height / rows
    y, x = np.mgrid[:height, :width]
    points = np.dstack([*lab, x, y]).astype(float)
    seeds = [((i + 0.5) * step_x, (j + 0.5) * step_y) for j in range(rows) for i in range(columns)]
    centres = np.array([[*lab[:, int(b), int(a)], a - 0.5, b - 0.5] for a, b in seeds])
    weights = [1, 1, 1, *[compactness**2 / (step_x * step_y)] * 2]
    for iteration in range(iterations + 1):
        offsets = points[:, :, None] - centres
        reached = (abs(offsets[..., 3:] - 1e-6) < (step_x, step_y)).all(-1)
        labels = np.where(reached, offsets**2 @ weights, np.inf).argmin(-1)
        for k in range(len(centres)):
            members = points[(labels == k) & (y % 3 == iteration % 3)]
            if len(members):
                centres[k] = members.mean(0)
    return labels


@pytest.mark.parametrize("iterations", [0, 4])
def test_clusters_equal_plain_slic(photo, iterations):
    lab = rgb_to_lab(photo[::5, ::5].copy())
    labels, _ = slic_clusters(lab, 7, 5, 20.0, iterations)
    assert (labels == plain_slic(lab, 7, 5, 20, iterations)).mean() > 0.999


@given(
    sides, sides, st.integers(1, 400), st.sampled_from([0.01, 5, 20]), st.sampled_from([1, 2, 256])
)
def test_regions_are_connected_and_numbered_without_gaps(height, width, wanted, compactness, tones):
    rgb = np.random.default_rng(wanted).integers(0, tones, (height, width, 3)) * (
        256 // tones - 1 or 1
    )
    labels = fastsal.slic(rgb.astype(np.uint8), wanted, compactness=compactness)
    count = labels.max() + 1
    assert (labels.dtype, labels.shape) == (np.int32, (height, width))
    np.testing.assert_array_equal(np.unique(labels), np.arange(count))
    assert measure.label(labels, background=-1, connectivity=1).max() == count
    assert count <= 4 * wanted


def test_regions_follow_an_object(scene):
    rgb, mask = scene
    labels = fastsal.slic(rgb)
    inside = np.bincount(labels.ravel(), mask.ravel()) / np.bincount(labels.ravel())
    assert 235 <= len(inside) <= 265
    assert ((inside > 0.5)[labels] == mask).mean() > 0.9995


@pytest.mark.parametrize(
    "options", [{"n_segments": 0}, {"n_segments": 2.5}, {"compactness": np.nan}]
)
def test_bad_options_are_named(photo, options):
    with pytest.raises(fastsal.OptionError, match=next(iter(options))):
        fastsal.slic(photo, **options)


@given(sides, sides, st.integers(1, 40))
def test_region_statistics_equal_numpy(height, width, run):
    rng = np.random.default_rng(run)
    labels = rng.integers(0, 6, (height, width), np.int32).repeat(run, 1)[:, :width].copy()
    lab = rng.random((3, height, width), np.float32)
    regions = Regions.from_labels(labels, 6, lab)
    for k in np.unique(labels):
        y, x = np.nonzero(labels == k)
        assert regions.area[k] == len(x)
        centre = (x.mean() + 0.5) / width, (y.mean() + 0.5) / height
        np.testing.assert_allclose(regions.centre[k], centre, rtol=1e-5)
        np.testing.assert_allclose(regions.colour[k], lab[:, y, x].mean(1), rtol=1e-4)
        sides_touched = [0 in y, 0 in x, width - 1 in x, height - 1 in y]
        assert regions.border[:, k].tolist() == sides_touched
    adjacent = np.zeros((6, 6), bool)
    adjacent[labels[1:], labels[:-1]] = adjacent[labels[:, 1:], labels[:, :-1]] = True
    np.testing.assert_array_equal(
        regions.adjacency, (adjacent | adjacent.T) & ~np.eye(6, dtype=bool)
    )
