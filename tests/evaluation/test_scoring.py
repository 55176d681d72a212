import tracemalloc
from itertools import repeat

import cv2
import numpy as np
import pytest
from PIL import Image

from fastsal import DatasetError, ImageError, OptionError, evaluate


@pytest.fixture
def case(scene):
    """A map that spans only part of the range, and its mask."""
    rgb, mask = scene
    return rgb[::4, ::4, 0].clip(40, 220), mask[::4, ::4]


def saved(array, path):
    Image.fromarray(array).save(path)
    return path


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize(
    "form",
    [
        lambda levels, _: levels / 255,
        lambda levels, _: (levels / 255).astype(np.float32),
        lambda levels, _: levels.astype(np.uint16) * 257,
        lambda levels, _: levels.astype(np.int64),
        lambda levels, _: np.asfortranarray(levels),
        lambda levels, _: np.dstack([levels] * 3),
        lambda levels, _: np.asarray(Image.fromarray(levels)),
        lambda levels, _: Image.fromarray(levels),
        lambda levels, folder: saved(levels, folder / "map.png"),
    ],
)
def test_every_form_of_a_map_scores_the_same(case, form, normalize, tmp_path):
    levels, mask = case
    expected = evaluate([levels], [mask], normalize=normalize).to_dict()
    assert evaluate([form(levels, tmp_path)], [mask], normalize=normalize).to_dict() == expected


def test_maps_are_stretched_unless_told_otherwise(case):
    mask = case[1]
    pale = np.where(mask, 0.6, 0.4)
    assert evaluate([pale], [mask]).mae == 0
    assert evaluate([pale], [mask], normalize=False).mae == pytest.approx(0.4)
    assert pale.max() == 0.6


def test_a_map_of_another_size_is_resized_to_its_mask(case):
    levels, mask = case
    small = levels[::2, ::3]
    resized = cv2.resize(small, mask.shape[::-1])
    assert evaluate([small], [mask]).to_dict() == evaluate([resized], [mask]).to_dict()


def test_resizing_leaves_a_flat_map_flat(case):
    mask = case[1]
    expected = abs(0.3 - mask).mean()
    assert evaluate([np.full((7, 11), 0.3)], [mask]).mae == pytest.approx(expected, abs=1e-4)


def test_memory_grows_by_only_a_row_an_image(case):
    def peak(count):
        tracemalloc.start()
        evaluate(repeat(case[0], count), repeat(case[1], count))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(320) - peak(20) < 300 * 400  # one curve alone is 2048 bytes


@pytest.mark.parametrize(
    ("maps", "masks", "message"),
    [(0, 0, "no maps"), (2, 3, "2 maps, but more masks"), (3, 2, "2 masks, but more maps")],
)
def test_counts_must_match(case, maps, masks, message):
    with pytest.raises(DatasetError, match=message):
        evaluate(repeat(case[0], maps), repeat(case[1], masks))


def test_bad_input_is_named(case, tmp_path):
    levels, mask = case
    for single in (levels, "maps/", tmp_path):
        with pytest.raises(OptionError, match="maps must be a list"):
            evaluate(single, [mask])
    with pytest.raises(OptionError, match="beta2"):
        evaluate([levels], [mask], beta2=-1)
    with pytest.raises(ImageError, match=r"maps\[1\].*NaN"):
        evaluate([levels, levels * np.nan], [mask, mask])
    with pytest.raises(ImageError, match=r"gone\.png"):
        evaluate([levels], [tmp_path / "gone.png"])
