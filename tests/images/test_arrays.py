import numpy as np
import pytest
from PIL import Image

from fastsal import ImageError
from fastsal.images import load, read_levels, read_map


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


FORMS = {
    "uint8": lambda a: a.copy(),
    "uint16": lambda a: a.astype(np.uint16) * 257,
    "big-endian": lambda a: (a.astype(np.uint16) * 257).astype(">u2"),
    "float16": lambda a: (a / 255).astype(np.float16),
    "float32": lambda a: a / np.float32(255),
    "float64": lambda a: a / 255,
    "overshoot": lambda a: a / 255 * 1.0001,
    "read-only": read_only,
    "reversed": lambda a: a[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "every other": lambda a: a.repeat(2, axis=1)[:, ::2],
    "fortran": np.asfortranarray,
    "fortran float": lambda a: np.asfortranarray(a / 255),
    "opaque RGBA": lambda a: np.dstack([a, np.full(a.shape[:2], 255, np.uint8)]),
    "opaque float RGBA": lambda a: np.dstack([a / 255, np.ones(a.shape[:2])]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (3, 1), (3, 3), (16, 64)])
def test_every_form_gives_the_same_pixels(rng, form, shape):
    rgb = rng.integers(0, 256, (*shape, 3), np.uint8)
    given = FORMS[form](rgb)
    before = given.copy()
    loaded = load(given)
    assert np.array_equal(loaded.rgb(), rgb)
    assert loaded.rgb().flags.c_contiguous
    assert loaded.rgb().flags.writeable
    assert loaded.alpha() is None
    assert not np.shares_memory(loaded.rgb(), given)
    assert np.array_equal(given, before)


def test_grey_forms(photo):
    grey = photo[..., 1]
    opaque = np.dstack([grey, np.full_like(grey, 255)])
    for given in (
        grey,
        grey[..., None],
        grey / 255,
        opaque,
        Image.fromarray(grey / np.float32(255)),
    ):
        assert np.array_equal(load(given).rgb(), np.dstack([grey] * 3))
    assert np.array_equal(load(grey > 99).rgb()[..., 0], (grey > 99) * 255)


@pytest.mark.parametrize(
    ("array", "advice"),
    [
        (np.zeros((3, 20, 30), np.uint8), "moveaxis"),
        (np.zeros((1, 20, 30, 3), np.uint8), "one image at a time"),
        (np.zeros((20, 30, 5), np.uint8), "shape"),
        (np.zeros(30, np.uint8), "shape"),
        (np.zeros((0, 30, 3), np.uint8), "no pixels"),
        (np.zeros((20, 30), np.int64), "astype"),
        (np.full((20, 30), 200.0), "divide by 255"),
        (np.full((20, 30), -0.5), "rescale"),
        (np.array([[0.5, np.nan]]), "NaN"),
        (np.array([[0.5, np.inf]]), "infinity"),
        (np.broadcast_to(np.uint8(0), (20000, 20000)), "limit is 256"),
    ],
)
def test_bad_arrays_say_what_to_do(array, advice):
    with pytest.raises(ImageError, match=advice):
        load(array)


@pytest.mark.parametrize(("ink", "ground"), [(255, 0), (0, 255)])
def test_a_logo_shows_against_its_transparent_ground(ink, ground):
    rgba = np.full((9, 9, 4), ink, np.uint8)
    rgba[..., 3] = np.eye(9) * 255
    assert np.array_equal(load(rgba).rgb()[..., 0], np.where(np.eye(9), ink, ground))


def test_a_pil_image_is_left_as_it_was():
    image = Image.new("P", (2, 1))
    image.putpalette([255, 0, 0, 0, 0, 255])
    image.putpixel((1, 0), 1)
    image.info["transparency"] = 0
    assert load(image).alpha().tolist() == [[0, 255]]
    del image.info["transparency"]
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 0, 0, 255)


def test_masks_however_they_were_saved(scene, saved):
    rgb, mask = scene
    white = mask.astype(np.uint8) * 255
    for given in [
        mask,
        mask.astype(int),
        mask * 255,
        mask.astype(float),
        saved(mask, "PNG"),
        saved(mask.astype(np.uint8), "PNG"),
        saved(mask.astype(np.uint16), "PNG"),
        saved(mask.astype(np.uint16) * 65535, "PNG"),
        saved(np.dstack([white] * 3), "BMP"),
        saved(Image.fromarray(white).convert("P"), "PNG"),
        saved(Image.frombytes("P", (400, 300), mask.tobytes()), "PNG"),
        saved(np.dstack([rgb, white]), "PNG"),
        saved(np.dstack([white * 0, white]), "PNG"),
        saved(np.dstack([white | 255, white]), "PNG"),
        saved(np.dstack([white, white | 255]), "PNG"),
    ]:
        found = read_map(given)
        assert found.dtype == np.float32
        assert np.array_equal(found, mask)


def test_levels_keep_their_depth_and_ignore_profiles(rng, saved, linear_grey_profile):
    for dtype in (np.uint8, np.uint16):
        levels = rng.integers(0, np.iinfo(dtype).max, (5, 7), dtype)
        found = read_levels(saved(levels, "PNG", icc_profile=linear_grey_profile))
        assert found.dtype == dtype
        assert np.array_equal(found, levels)
    floats = rng.random((5, 7), np.float32)
    assert np.array_equal(read_map(saved(floats, "TIFF")), floats)
