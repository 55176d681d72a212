import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.color import rgb2lab

from fastsal.kernels.area_resize import area_resize
from fastsal.kernels.box_filter import box_filter
from fastsal.kernels.harris import harris_response, strongest_peaks
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.estimate import Estimate
from fastsal.stages.resizing import resize
from fastsal.stages.upsampling import apply_colour_model, enlarge, fit_colour_model

sides = st.integers(1, 70)


def noise(height, width):
    return np.random.default_rng(height * width).integers(0, 256, (height, width, 3), np.uint8)


def window_mean(values, radius):
    return ndimage.uniform_filter(values.astype(float), 2 * radius + 1, mode="nearest", axes=(0, 1))


@given(sides, sides)
def test_lab_equals_scikit_image(height, width):
    rgb = noise(height, width)
    np.testing.assert_allclose(rgb_to_lab(rgb).transpose(1, 2, 0), rgb2lab(rgb), atol=0.03)


def test_grey_has_no_chroma_at_all():
    greys = np.arange(256, dtype=np.uint8).repeat(3).reshape(1, 256, 3)
    lab = rgb_to_lab(greys)
    assert not lab[1:].any()
    np.testing.assert_allclose(lab[0], rgb2lab(greys)[..., 0], atol=0.01)


@given(sides, sides, sides, sides)
def test_area_resize_averages_what_each_pixel_covers(height, width, new_height, new_width):
    rgb = noise(height, width)
    rows = rgb.repeat(new_height, 0).reshape(new_height, height, width, 3).mean(1)
    expected = rows.repeat(new_width, 1).reshape(new_height, new_width, width, 3).mean(2)
    np.testing.assert_allclose(area_resize(rgb, new_width, new_height), expected, atol=0.501)


@given(sides, sides, st.integers(0, 9))
def test_box_filter_equals_scipy(height, width, radius):
    planes = noise(height, width).transpose(2, 0, 1).astype(np.float32, order="C")
    expected = [window_mean(plane, radius) for plane in planes]
    box_filter(planes, radius)
    np.testing.assert_allclose(planes, expected, atol=1e-3)


@given(sides, sides, st.integers(1, 5))
def test_guided_filter_equals_the_papers_equations(height, width, radius):
    rgb, eps = noise(height, width), 1e-2
    guide, p = rgb / 255, np.random.default_rng(1).random((height, width, 1))
    mean, mean_p = window_mean(guide, radius), window_mean(p, radius)
    covariance = window_mean(guide[..., None] * guide[..., None, :], radius)
    covariance += eps * np.eye(3) - mean[..., None] * mean[..., None, :]
    a = np.linalg.solve(covariance, (window_mean(guide * p, radius) - mean * mean_p)[..., None])
    b = mean_p[..., 0] - (a[..., 0] * mean).sum(-1)
    expected = (window_mean(a[..., 0], radius) * guide).sum(-1) + window_mean(b, radius)
    model = fit_colour_model(rgb, p[..., 0], radius=radius, eps=eps)
    np.testing.assert_allclose(apply_colour_model(rgb, model), expected.clip(0, 1), atol=1e-4)


@given(sides, sides, sides, sides)
def test_a_colour_model_is_enlarged_bilinearly(height, width, rows, columns):
    rgb = noise(height, width)
    model = np.random.default_rng(2).random((rows, columns, 4), np.float32)
    large = cv2.resize(model, (width, height))
    expected = (large[..., :3] * (rgb / 255 - 0.5)).sum(-1) + large[..., 3]
    found = apply_colour_model(rgb, model.transpose(2, 0, 1).copy())
    np.testing.assert_allclose(found, expected.clip(0, 1), atol=1e-4)


def test_enlarging_by_colour_finds_the_edge_that_bilinear_blurs(scene):
    rgb, mask = scene
    small = cv2.resize(mask.astype(np.float32), (50, 38), interpolation=cv2.INTER_AREA)
    model = fit_colour_model(resize(rgb, (50, 38)), small)
    plain = abs(enlarge(Estimate(small), rgb) - mask).sum()
    assert abs(enlarge(Estimate(small, colour_model=model), rgb) - mask).sum() < plain / 3


@given(st.integers(3, 50), st.integers(3, 50))
def test_harris_equals_its_definition(height, width):
    lab = noise(height, width) / 50
    dy, dx = np.zeros((2, height, width, 3))
    dx[1:-1, 1:-1] = lab[1:-1, 2:] - lab[1:-1, :-2]
    dy[1:-1, 1:-1] = lab[2:, 1:-1] - lab[:-2, 1:-1]
    xx, xy, yy = (window_mean(product.sum(-1), 2) for product in (dx * dx, dx * dy, dy * dy))
    found = harris_response(lab.transpose(2, 0, 1).astype(np.float32, order="C"), 2)
    np.testing.assert_allclose(found, xx * yy - xy**2 - 0.04 * (xx + yy) ** 2, atol=1e-2)


@pytest.mark.parametrize("count", [1, 30, 5000])
def test_peaks_are_the_strongest_local_maxima(rng, count):
    response = rng.normal(size=(40, 53)).astype(np.float32)
    peaks = (response == ndimage.maximum_filter(response, 3)) & (response > 0)
    y, x = np.nonzero(peaks[2:-2, 3:-3])
    order = np.argsort(-response[y + 2, x + 3])[:count]
    expected = np.column_stack([x + 3, y + 2])[order]
    np.testing.assert_array_equal(strongest_peaks(response, count, 3, 2), expected)
