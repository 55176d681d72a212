import io
import os
import struct
import sys
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

from fastsal import Box, ImageError
from fastsal.images import load

STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}
KINDS = ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "GIF", "JPEG2000", "BMP", "PPM"]


@pytest.fixture
def small(photo):
    return cv2.resize(photo, (80, 60), interpolation=cv2.INTER_AREA)


def tagged(orientation):
    exif = Image.Exif()
    exif[274] = orientation
    return exif.tobytes()


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "MPO"])
def test_orientation(small, saved, difference, kind, orientation):
    options = (
        {"save_all": True, "append_images": [Image.new("RGB", (9, 9))]} if kind == "MPO" else {}
    )
    data = saved(STORED[orientation](small), kind, exif=tagged(orientation), **options)
    for source in (data, Image.open(io.BytesIO(data))):
        loaded = load(source)
        assert loaded.size == (80, 60)
        assert difference(loaded.rgb(), small) < 7


@pytest.mark.parametrize("orientation", STORED)
def test_heic_is_turned_once(small, difference, orientation):
    heif = pytest.importorskip("pillow_heif")
    file = io.BytesIO()
    stored = Image.fromarray(STORED[orientation](small))
    heif.from_pillow(stored).save(file, quality=90, exif=tagged(orientation))
    assert difference(load(file).rgb(), small) < 7


def test_heic_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ImageError, match=r"fastsal\[heif\]"):
        load(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", [0, 9, 65535])
def test_invalid_orientation_is_ignored(small, saved, difference, kind, orientation):
    assert difference(load(saved(small, kind, exif=tagged(orientation))).rgb(), small) < 7


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_damaged_exif_is_ignored(small, saved, difference, kind):
    loaded = load(saved(small, kind, exif=b"Exif\0\0not a TIFF header"))
    assert difference(loaded.rgb(), small) < 7
    assert not loaded.metadata().exif


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["wrong.png", "bare", "фото 写真.JPG"])
def test_content_decides_the_format(small, saved, difference, tmp_path, kind, name):
    (tmp_path / name).write_bytes(saved(small, kind))
    assert difference(load(tmp_path / name).rgb(), small) < 7


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("share", [0.001, 0.5, 0.9])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_truncated_file_is_named(small, saved, tmp_path, kind, share):
    data = saved(small, kind)
    (tmp_path / "cut.img").write_bytes(data[: int(len(data) * share)])
    with pytest.raises(ImageError, match=r"cannot read .*cut\.img: "):
        load(tmp_path / "cut.img").rgb()


@pytest.mark.parametrize("mode", ["1", "L", "P", "CMYK", "YCbCr"])
def test_modes(small, saved, mode):
    image = Image.fromarray(small).convert(mode)
    expected = np.asarray(image.convert("RGB"))
    assert np.array_equal(load(image).rgb(), expected)
    if mode != "YCbCr":
        assert np.array_equal(load(saved(image, "TIFF")).rgb(), expected)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm", ".jp2"])
def test_16_bit_grey_is_scaled(small, difference, suffix):
    data = cv2.imencode(suffix, small[..., 1].astype(np.uint16) * 257)[1].tobytes()
    assert difference(load(data).rgb()[..., 0], small[..., 1]) < 2


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_16_bit_tiff_layouts(small, compression):
    tifffile = pytest.importorskip("tifffile")

    def loaded(samples, **layout):
        file = io.BytesIO()
        tifffile.imwrite(file, samples, compression=compression, **layout)
        return load(file).rgb()

    deep = small.astype(np.uint16) << 8 | small
    planes = np.moveaxis(deep & 0xFF00, 2, 0)
    for order in "<>":
        rgb = loaded(planes, photometric="rgb", planarconfig="separate", byteorder=order)
        assert np.array_equal(rgb, small)
    assert np.array_equal(loaded(~deep[..., 0], photometric="miniswhite")[..., 0], small[..., 0])


def test_first_frame_of_a_gif(saved):
    red, blue = (Image.new("RGB", (4, 4), colour) for colour in ("red", "blue"))
    data = saved(red, "GIF", save_all=True, append_images=[blue])
    assert (load(data).rgb() == (255, 0, 0)).all()


def test_raw_file_is_not_mistaken_for_its_preview(small, saved):
    with pytest.raises(ImageError, match="camera raw"):
        load(saved(small, "TIFF", tiffinfo={254: 1}))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P", "L", "LA"])
def test_profile_is_honoured(saved, linear_rgb_profile, linear_grey_profile, mode):
    profile = linear_grey_profile if mode.startswith("L") else linear_rgb_profile
    image = Image.new("RGB", (4, 4), (128, 128, 128))
    image = image.quantize() if mode == "P" else image.convert(mode)
    if mode.endswith("A"):
        image.putalpha(100)
    shown = np.asarray(load(saved(image, "PNG", icc_profile=profile)).render(), int)
    assert np.abs(shown[..., :3] - 188).max() <= 1
    assert not mode.endswith("A") or (shown[..., 3] == 100).all()


def test_methods_see_srgb(saved, linear_rgb_profile):
    data = saved(np.full((8, 8, 3), 128, np.uint8), "JPEG", icc_profile=linear_rgb_profile)
    assert np.abs(load(data).rgb() - 188.0).max() <= 1


def test_profile_that_does_not_fit(small, saved, linear_rgb_profile, linear_grey_profile):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for mode, profile in [
        ("RGB", linear_grey_profile),
        ("L", linear_rgb_profile),
        ("CMYK", linear_rgb_profile),
        ("RGB", linear_rgb_profile[:200]),
        ("RGB", b"nonsense"),
        ("RGB", srgb),
    ]:
        image = Image.fromarray(small).convert(mode)
        shown = load(saved(image, "TIFF", icc_profile=profile)).render(keep_profile=True)
        assert np.array_equal(shown, image.convert("RGB"))
        assert not shown.info


def test_files_and_streams(small, saved, tmp_path):
    data = saved(small, "PNG")
    (tmp_path / "a.png").write_bytes(data)
    written = io.BytesIO()
    written.write(data)
    reader, writer = os.pipe()
    os.write(writer, saved(small[:8, :8], "PNG"))
    os.close(writer)
    with (tmp_path / "a.png").open("rb") as file, os.fdopen(reader, "rb") as pipe:
        buffer = bytearray(data)
        sources = [file, written, buffer, memoryview(buffer), str(tmp_path / "a.png")]
        photos, piped = [load(source) for source in sources], load(pipe)
    buffer[:] = bytes(len(buffer))
    (tmp_path / "a.png").unlink()
    assert all(np.array_equal(loaded.rgb(), small) for loaded in photos)
    assert np.array_equal(piped.rgb(), small[:8, :8])


def test_what_is_no_image(small, tmp_path):
    Image.fromarray(small).save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as unloaded:
        pass
    for source, cause in [
        (tmp_path / "absent.jpg", r"absent\.jpg: No such file"),
        (tmp_path, "directory|denied"),
        (b"", "empty"),
        (b"<html>Not found</html>", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0", "not an image"),
        (io.StringIO("text"), "'rb'"),
        ("https://example.invalid/a.jpg", "URL"),
        (None, "not NoneType"),
        (unloaded, "closed"),
    ]:
        with pytest.raises(ImageError, match=cause):
            load(source)


def flat_jpeg(saved, width, height):
    """Mid-grey of any size, without the memory: with optimised codes, each block is two 0 bits."""
    data = saved(Image.new("L", (8, 8), 128), "JPEG", optimize=True)
    frame, scan = data.index(b"\xff\xc0") + 5, data.index(b"\xff\xda") + 10
    blocks = -(-width // 8) * -(-height // 8)
    head = data[:frame] + struct.pack(">HH", height, width) + data[frame + 4 : scan]
    return head + bytes(blocks // 4 + 1) + b"\xff\xd9"


@pytest.mark.filterwarnings("error")
def test_200_megapixels_within_pillows_limit(saved, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 89_478_485)
    loaded = load(flat_jpeg(saved, 16320, 12240))
    assert loaded.size == (16320, 12240)
    assert loaded.rgb((400, 300)).shape == (1530, 2040, 3)
    assert (np.asarray(loaded.render(size=(40, 30))) == 128).all()
    assert Image.MAX_IMAGE_PIXELS == 89_478_485


@pytest.mark.parametrize("padding", [b"", b"\xff\xff", b"junk", b"\xff\x00", b"\xff\xd0"])
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpegs_own_size_is_found_past_a_preview_and_padding(small, saved, padding, progressive):
    preview = saved(Image.new("RGB", (8, 8)), "JPEG")
    data = saved(Image.fromarray(small), "JPEG", progressive=progressive, comment=preview)
    tables = data.index(b"\xff\xdb", data.index(preview) + len(preview))
    padded = data[:tables] + padding + data[tables:]
    np.testing.assert_array_equal(load(padded).rgb(), Image.open(io.BytesIO(data)))


def test_too_large_is_refused_from_the_header(saved):
    png = saved(Image.new("L", (1, 1)), "PNG")
    chunk = b"IHDR" + struct.pack(">II", 20000, 13000) + png[24:29]
    png = png[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[33:]
    for data in (flat_jpeg(saved, 20000, 13000), png):
        file = io.BytesIO(data + bytes(100_000))
        with pytest.raises(ImageError, match=r"260\.0 megapixels, and the limit is 256"):
            load(file)
        assert file.tell() < 1000


def test_pillows_own_limit_is_named(small, saved, monkeypatch):
    data = saved(small, "TIFF")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with pytest.raises(ImageError, match="MAX_IMAGE_PIXELS"):
        load(data).rgb()


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_reduced_decoding_shows_the_same_scene(photo, saved, difference, orientation):
    large = cv2.resize(photo, (2003, 1501))
    loaded = load(saved(STORED[orientation](large), "JPEG", exif=tagged(orientation), quality=95))
    assert loaded.rgb((200, 150)).shape == (376, 501, 3)
    assert loaded.rgb((600, 150)).shape == (751, 1002, 3)
    box = Box(700, 300, 1200, 900)
    expected = Image.fromarray(large).resize((120, 90), Image.Resampling.LANCZOS, box.ltrb)
    assert difference(loaded.render(box, (120, 90)), expected) < 2.5
    assert np.array_equal(loaded.render(box), loaded.rgb()[box.slices])
