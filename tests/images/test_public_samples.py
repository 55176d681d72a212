"""Files that other people made to trip image readers."""

import importlib.util

import numpy as np
from PIL import Image, ImageCms

from fastsal.images import load


def test_pngsuite(shared):
    folder = shared / "files" / "pngsuite"
    paths = sorted((folder / "png").iterdir())
    assert len(paths) > 150
    with np.load(folder / "expected.npz") as stored:
        for path in paths:
            expected = stored[path.stem].reshape(-1, 4) / (257 if path.stem.endswith("16") else 1)
            expected[expected[:, 3] < 0.5] = 0
            shown = np.asarray(load(path).render().convert("RGBA")).reshape(-1, 4)
            assert np.abs(shown - expected).max() <= 1, path.name


def test_nine_orientations_show_one_scene(shared, difference):
    paths = sorted((shared / "files" / "orientation").glob("*.jpg"))
    shown = [load(path).render(size=(180, 120)) for path in paths]
    assert len(shown) == 9
    assert all(difference(image, shown[1]) < 2 for image in shown)


def test_one_gradient_in_every_format(shared, difference):
    folder = shared / "files" / "modes"
    gradient = load(folder / "gradient_8bit.tif").render(size=(10, 10))
    for pattern in ("gradient_?sb*", "*.gif", "cmyk.jpg", "image", "*.avif", "*.jp2", "*.webp"):
        paths = list(folder.glob(pattern))
        assert paths
        for path in paths:
            assert difference(load(path).render(size=(10, 10)), gradient) < 3, path.name


def test_every_mode_loads_at_its_size(shared):
    folder = shared / "files" / "modes"
    for path in folder.iterdir():
        if path.name != "LICENSE" and path.suffix != ".heic":
            with Image.open(path) as image:
                assert load(path).rgb().shape == (image.height, image.width, 3)
    if importlib.util.find_spec("pillow_heif"):
        assert load(folder / "image.heic").rgb().shape == (256, 256, 3)


def test_cmyk_profile(shared, difference, tmp_path):
    path = shared / "files" / "modes" / "cmyk-icc.jpg"
    with Image.open(path) as image:
        (tmp_path / "press.icc").write_bytes(image.info["icc_profile"])
        srgb = ImageCms.createProfile("sRGB")
        shown = ImageCms.profileToProfile(image, str(tmp_path / "press.icc"), srgb, 0, "RGB")
        assert difference(load(path).rgb(), shown) < 0.5
        assert difference(image.convert("RGB"), shown) > 5
