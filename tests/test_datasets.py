import cv2
import numpy as np
import pytest
from PIL import Image

from fastsal import DatasetError, OptionError
from fastsal.datasets import find_dataset, find_maps, find_pairs, read_mask


def touch(root, names):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


@pytest.mark.parametrize(
    ("photos", "masks"),
    [
        ("images/a.jpg images/b.png", "masks/a.png masks/b.png"),
        ("images/a.JPG images/b.Jpeg", "masks/a.PNG masks/b.bmp"),
        ("Imgs/a.jpg Imgs/b.jpg", "GT/a.png GT/b.jpg"),
        ("DUTS-TE-Image/a.jpg", "DUTS-TE-Mask/a.png"),
        ("images/a.jpg", "ground_truth_mask/a.png"),
        ("a.jpg b.JPG", "a.png b.PNG"),
        ("Imgs/a.jpg Imgs/b.jpg", "Imgs/a.png Imgs/b.png"),
        ("a.jpg a_1.jpg", "a_mask.png a_1_mask.png"),
        ("images/1.5.jpg images/1.6.jpg", "masks/1.5.png masks/1.6.png"),
        ("images/cats/1.jpg images/dogs/1.jpg", "masks/cats/1.png masks/dogs/1.png"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_layouts(photos, masks, tmp_path):
    touch(tmp_path, f"{photos} {masks}")
    for folder in {(tmp_path / name).parent for name in f"{photos} {masks}".split()}:
        touch(folder, "Thumbs.db .DS_Store ._a.png list.txt .ipynb_checkpoints/a-checkpoint.png")
    pairs = find_pairs(tmp_path)
    assert [pair.image for pair in pairs] == [tmp_path / name for name in photos.split()]
    assert [pair.mask for pair in pairs] == [tmp_path / name for name in masks.split()]


@pytest.mark.parametrize(("images", "masks"), [("x", "y"), ("x", "x/y"), ("y/x", "y")])
@pytest.mark.filterwarnings("error")
def test_any_two_folders(images, masks, tmp_path):
    touch(tmp_path, f"{images}/a.png {masks}/a.png")
    pairs = find_pairs(images=tmp_path / images, masks=str(tmp_path / masks))
    assert pairs == [("a", tmp_path / images / "a.png", tmp_path / masks / "a.png")]


def test_unpaired_files_are_named(tmp_path):
    touch(tmp_path, "images/a.jpg images/b.jpg masks/a.png masks/c.png")
    with pytest.warns(UserWarning, match=r"b\.jpg has no mask\n.*c\.png has no photo"):
        assert [pair.name for pair in find_pairs(tmp_path)] == ["a"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("", "found no masks"),
        ("images/a.png", "found no masks"),
        ("images/a.jpg masks/b.png", r"a\.jpg has no mask"),
        ("images/a.jpg images/a.png masks/a.png", r"a\.jpg and .*a\.png have the same name"),
        ("images/a.jpg gt/a.png old_gt/a.png", "which folder holds the masks"),
        ("images/a.jpg masks/a_edge.png masks/a_fill.png", "_edge or _fill"),
    ],
)
def test_what_is_missing_or_ambiguous_is_an_error(files, message, tmp_path):
    touch(tmp_path, files)
    with pytest.raises(DatasetError, match=message):
        find_pairs(tmp_path)


def test_a_folder_is_needed(tmp_path):
    with pytest.raises(DatasetError, match="gone is not a folder"):
        find_pairs(tmp_path / "gone")
    with pytest.raises(OptionError, match="folder"):
        find_pairs(images=tmp_path)


@pytest.mark.parametrize(
    ("files", "sets", "others"),
    [
        ("1.png 1_2.png 3.JPG", {"": "1 1_2 3"}, ""),
        ("1_RC.png 1_2_RC.png 3_RC.png 4_RC.png", {"_RC": "1 1_2 3"}, "4_RC.png"),
        ("1_RC.png 3_RC.png 1-hc_v2.png 3-hc_v2.png", {"_RC": "1 3", "-hc_v2": "1 3"}, ""),
        ("1.png 3.png 3_old.png 10.png", {"": "1 3"}, "10.png 3_old.png"),
    ],
)
def test_maps_pair_by_their_suffix(files, sets, others, tmp_path):
    touch(tmp_path / "masks", "1.png 1_2.png 3.png")
    touch(tmp_path / "maps", files)
    found, rest = find_maps(tmp_path / "maps", find_dataset(tmp_path))
    assert {suffix: " ".join(sorted(names)) for suffix, names in found.items()} == sets
    assert " ".join(path.name for path in rest) == others


def test_maps_may_lie_beside_photos_and_masks(tmp_path):
    touch(tmp_path, "1.jpg 1.png 1_RC.png 2.jpg 2.png 2_RC.png")
    dataset = find_dataset(tmp_path)
    assert dataset.masks == {name: tmp_path / f"{name}.png" for name in "12"}
    respelled = tmp_path / ".." / tmp_path.name
    expected = {"_RC": {name: respelled / f"{name}_RC.png" for name in "12"}}
    assert find_maps(respelled, dataset) == (expected, [])


def with_palette(mask, colours, **info):
    image = Image.frombytes("P", mask.shape[::-1], mask.astype(np.uint8).tobytes())
    image.putpalette(colours)
    image.info.update(info)
    return image


def soft(mask):
    blurred = cv2.GaussianBlur(mask * np.uint8(255), (0, 0), 2)
    return np.where(mask, blurred.clip(129), blurred.clip(0, 128))


ARRAYS = {
    "bool": lambda mask: mask,
    "0/1": lambda mask: mask.astype(np.uint8),
    "0/255": lambda mask: mask * np.uint8(255),
    "1/2": lambda mask: mask + np.uint8(1),
    "200/255": lambda mask: mask * np.uint8(55) + np.uint8(200),
    "16-bit 0/1": lambda mask: mask.astype(np.uint16),
    "16-bit soft": lambda mask: soft(mask) * np.uint16(257),
    "soft": soft,
    "RGB": lambda mask: np.dstack([soft(mask)] * 3),
    "RGB 0/1": lambda mask: np.dstack([mask] * 3).astype(np.uint8),
    "red": lambda mask: mask[..., None] * np.uint8([255, 0, 0]),
    "RGBA": lambda mask: np.where(mask[..., None], 255, [0, 0, 0, 255]).astype(np.uint8),
    "alpha": lambda mask: mask[..., None] * np.uint8([0, 0, 0, 255]),
}
PALETTES = {
    "palette": lambda mask: with_palette(mask, [0, 0, 0, 128, 0, 0]),
    "no colours": lambda mask: with_palette(mask, [0, 0, 0]),
    "white first": lambda mask: with_palette(~mask, [255, 255, 255, 0, 0, 0]),
    "transparent": lambda mask: with_palette(mask, [0, 0, 0, 0, 90, 0], transparency=0),
}


@pytest.mark.parametrize("form", [*ARRAYS, *PALETTES])
def test_every_form_of_a_mask_reads_the_same(form, scene, tmp_path):
    mask = scene[1]
    source = (ARRAYS | PALETTES)[form](mask)
    (Image.fromarray(source) if form in ARRAYS else source).save(tmp_path / "mask.png")
    np.testing.assert_array_equal(read_mask(source), mask)
    np.testing.assert_array_equal(read_mask(tmp_path / "mask.png"), mask)


def test_masks_as_other_arrays(scene):
    mask = scene[1]
    for source in (mask.astype(int), mask.astype(float), soft(mask) / 255, np.asfortranarray(mask)):
        np.testing.assert_array_equal(read_mask(source), mask)
        assert read_mask(source).flags.c_contiguous


@pytest.mark.parametrize(("value", "is_full"), [(0, False), (1, True), (128, False), (255, True)])
def test_a_mask_of_one_value(value, is_full):
    assert (read_mask(np.full((3, 4), value, np.uint8)) == is_full).all()
