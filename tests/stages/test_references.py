import dataclasses

import numpy as np
import pytest

import fastsal
from fastsal.stages.correspondence import warp
from fastsal.stages.pictures import principal_colours
from fastsal.stages.references import References, describe, gsf_descriptor, to_grid


@pytest.fixture
def shipped():
    return References.resolve(None)


def test_gsf_is_ten_bins_for_each_layer_and_part(rng):
    features = rng.random((30, 40, 10), np.float32) ** 2
    features[0, 0], features[-1, -1] = 0, 1
    expected = [
        np.histogram(features[y : y + 10, x : x + 10, layer], 10, (0, 1))[0] / 100
        for layer in range(10)
        for y in (0, 10, 20)
        for x in (0, 10, 20, 30)
    ]
    np.testing.assert_allclose(gsf_descriptor(features), np.ravel(expected), atol=1e-6)


def test_retrieval_is_by_euclidean_distance(shipped, photo):
    descriptor = gsf_descriptor(to_grid(describe(photo)[0], shipped.grid))
    distances = np.linalg.norm(shipped.descriptors / 255 - descriptor, axis=1)
    order = distances.argsort()[:3]
    features, masks, weights = zip(*shipped.nearest(descriptor, 3), strict=True)
    np.testing.assert_allclose(features, shipped.features[order] / 255, 1e-6)
    np.testing.assert_allclose(masks, shipped.masks[order] / 255, 1e-6)
    np.testing.assert_allclose(weights, distances[order] ** -2, 1e-4)
    assert len(shipped.nearest(descriptor, 1000)) == len(shipped)


def test_shipped_references_are_means_of_many_photos(shipped):
    assert shipped.members.min() >= 20


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("features", lambda array: array[..., :9]),
        ("features", lambda array: array / 255),
        ("masks", lambda array: array[:0]),
        ("masks", lambda array: array[:, :1]),
        ("masks", lambda array: array[1:]),
        ("descriptors", lambda array: array.T),
        ("members", lambda array: array[0]),
    ],
)
def test_a_damaged_file_is_refused(shipped, tmp_path, name, damage):
    arrays = dataclasses.asdict(shipped)
    arrays[name] = damage(arrays[name])
    np.savez(tmp_path / "bad.npz", kind="references", version=References.VERSION, **arrays)
    with pytest.raises(fastsal.ModelError, match=r"bad\.npz"):
        References.load(tmp_path / "bad.npz")


def test_warp_follows_the_flow_and_stops_at_the_border():
    image = np.arange(12, dtype=np.float32).reshape(3, 4)
    flow = np.broadcast_to(np.float32([2, -1]), (3, 4, 2))
    assert warp(image, flow).tolist() == [[2, 3, 3, 3], [2, 3, 3, 3], [6, 7, 7, 7]]


def test_principal_colours_are_the_three_widest_directions(rng):
    latent = rng.normal(size=(40, 50, 10)) * (9, 5, 3, 1, 1, 1, 1, 1, 1, 1)
    picture = principal_colours(latent @ np.linalg.qr(rng.normal(size=(10, 10)))[0])
    for channel in range(3):
        agreement = np.corrcoef(picture[..., channel].ravel(), latent[..., channel].ravel())
        assert abs(agreement[0, 1]) > 0.99
