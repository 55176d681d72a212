import dataclasses

import numpy as np
import pytest

import fastsal
from fastsal.stages.correspondence import warp
from fastsal.stages.pictures import principal_colours
from fastsal.stages.references import (
    References,
    describe,
    gsf_descriptor,
    mirror_descriptors,
    mirror_features,
    to_grid,
)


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


def test_mirroring_a_reference_is_like_mirroring_its_photo(photo):
    features, flipped = (
        to_grid(describe(np.ascontiguousarray(rgb))[0], (40, 30)) for rgb in (photo, photo[:, ::-1])
    )
    mirrored = mirror_features(features)
    np.testing.assert_allclose(mirrored[..., :5], flipped[..., :5], atol=0.01)
    # Superpixels are not symmetric, so the ranked layers only come close.
    assert np.abs(mirrored - flipped)[..., 5:9].mean(axis=(0, 1)).max() < 0.08
    np.testing.assert_array_equal(
        mirror_descriptors(gsf_descriptor(features))[0], gsf_descriptor(mirrored)
    )


def test_retrieval_finds_a_reference_and_its_mirror_image(shipped):
    descriptor = shipped.descriptors[5] / np.float32(255)
    mask = shipped.masks[5] / 255
    np.testing.assert_allclose(shipped.nearest(descriptor, 1, mirrored=True)[0].mask, mask, 1e-6)
    mirrored = mirror_descriptors(descriptor)[0]
    found = shipped.nearest(mirrored, 1, mirrored=True)[0]
    np.testing.assert_allclose(found.mask, mask[:, ::-1], 1e-6)
    assert len(shipped.nearest(mirrored, 1000, mirrored=False)) == len(shipped)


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
