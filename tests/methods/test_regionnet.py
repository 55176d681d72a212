from pathlib import Path

import cv2
import numpy as np
import pytest

import fastsal
from fastsal.datasets import find_pairs
from fastsal.stages.network import Network
from fastsal.stages.resizing import resize

Y, X = np.mgrid[:300, :400]


def overlap(found, mask):
    return np.sum(found & mask) / np.sum(found | mask)


def discs(*circles):
    """Shaded orange balls on blue texture, and their mask."""
    reach = np.min([np.hypot(X - x, Y - y) / radius for x, y, radius in circles], axis=0)
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 40, (300, 400, 3)), (0, 0), 2)
    ball = np.multiply.outer(1 - 0.3 * reach**2, (250, 140, 30))
    rgb = np.where(reach[..., None] < 1, ball, np.add(texture, (90, 120, 160)))
    return rgb.clip(0, 255).astype(np.uint8), reach < 1


@pytest.mark.parametrize(
    "circles",
    [
        [(200, 150, 90)],
        [(70, 60, 40)],
        [(330, 230, 16)],
        [(385, 150, 70)],
        [(90, 190, 45), (310, 100, 45)],
    ],
    ids=["central", "off centre", "small", "on the border", "two"],
)
def test_finds_subjects_anywhere(circles):
    rgb, mask = discs(*circles)
    result = fastsal.detect(rgb)
    assert overlap(result.mask(), mask) > 0.9
    assert len(result.objects()) == len(circles)
    assert result.confidence > (0.9 if mask.mean() > 0.01 else 0.7)  # less sure of a speck


@pytest.mark.parametrize("shape", [(1, 1), (2, 940), (300, 400)])
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (128, 128, 128), (200, 64, 30)])
def test_a_flat_image_has_an_all_zero_map(shape, colour):
    result = fastsal.detect(np.full((*shape, 3), colour, np.uint8))
    assert not result.map.any()
    assert result.confidence < 0.1


EMPTY_SCENES = {
    "colour noise": lambda rng: rng.integers(0, 256, (300, 400, 3)),
    "grey noise": lambda rng: rng.integers(0, 256, (300, 400)),
    "coarse noise": lambda rng: rng.integers(0, 256, (64, 64, 3)),
    "sensor noise": lambda rng: rng.normal(20, 3, (300, 400, 3)),
    "grey ramp": lambda rng: X * 255 / 399,
    "sky": lambda rng: np.dstack([60 + Y / 2, 120 + Y / 3, 250 - Y / 20]),
    "colour chart": lambda rng: np.dstack([X * 0.6, Y * 0.8, 255 - (X + Y) / 3]),
    "vignette": lambda rng: 220 - ((X - 200) ** 2 + (Y - 150) ** 2) / 600,
}


@pytest.mark.parametrize("kind", EMPTY_SCENES)
def test_noise_and_gradients_have_no_subject(kind, rng):
    result = fastsal.detect(EMPTY_SCENES[kind](rng).astype(np.uint8))
    assert result.box() is None
    assert result.confidence < 0.2


def test_edges_stay_on_the_object_at_twelve_megapixels():
    rgb = resize(discs((-999, 0, 1))[0], (4000, 3000))
    mask = np.zeros((3000, 4000), np.uint8)
    cv2.circle(mask, (2300, 1400), 800, 1, -1)
    rgb[mask > 0] = 240, 130, 30
    wrong = np.sum(fastsal.detect(rgb).mask() != mask)
    assert wrong / (2 * np.pi * 800) < 2  # pixels along the rim, where a working pixel is 31 wide


def test_the_shipped_weights_are_small_and_accurate(shared):
    assert (Path(fastsal.__file__).parent / "data" / "regionnet.npz").stat().st_size < 1e6
    pairs = find_pairs(shared / "data" / "val")
    maps = (fastsal.detect(pair.image).map for pair in pairs)
    scores = fastsal.evaluate(maps, (pair.mask for pair in pairs))
    assert scores.mae < 0.065
    assert scores.weighted_f > 0.82


@pytest.mark.parametrize(
    "damage", [lambda p: p[:-1], lambda p: p.astype(np.float32), lambda p: p * np.float16(np.nan)]
)
def test_unfit_weights_are_refused(damage):
    with pytest.raises(fastsal.ModelError, match="parameters"):
        Network(damage(Network.resolve(None).parameters))
