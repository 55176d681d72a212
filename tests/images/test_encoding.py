import io

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from fastsal import OptionError, OutputError
from fastsal.images import OUTPUT_SUFFIXES, encode, load, read_levels, save

TAGGED = [".jpg", ".png", ".webp", ".avif", ".heic", ".tif"]
ALL = [*TAGGED, ".gif", ".jp2", ".bmp"]


@pytest.fixture
def suffix(request):
    if request.param in (".heic", ".heif"):
        pytest.importorskip("pillow_heif")
    return request.param


@pytest.fixture
def private_photo(photo, saved):
    """Stored sideways, with a place, an author and a comment."""
    exif = Image.Exif()
    exif.update({Base.Orientation: 6, Base.Artist: "secret-artist"})
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (1.0, 2.0, 3.0)}
    exif[IFD.Exif] = {Base.LensModel: "secret-lens", Base.MakerNote: b"secret-preview"}
    xmp = b'<x tiff:Orientation="6" city="secret-city"><xmp:Thumbnails>secret-preview</xmp:Thumbnails></x>'  # noqa: E501
    return saved(np.rot90(photo[:48, :64]), "JPEG", exif=exif, xmp=xmp, comment="secret-comment")


@pytest.mark.parametrize("suffix", sorted(OUTPUT_SUFFIXES), indirect=True)
def test_round_trip(photo, difference, suffix):
    assert difference(load(encode(photo[:48, :64], suffix.upper())).rgb(), photo[:48, :64]) < 3


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif", ".tif", ".gif", ".jp2"])
def test_format_follows_the_extension(photo, suffix):
    written = Image.open(io.BytesIO(encode(photo[:16, :16], suffix)))
    assert written.format == Image.registered_extensions()[suffix]


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".avif", ".heic"], indirect=True)
def test_quality(photo, difference, suffix):
    part = photo[100:164, 100:164]
    low, high = (encode(part, suffix, quality=quality) for quality in (10, 95))
    assert len(low) < len(high)
    assert difference(load(low).rgb(), part) > difference(load(high).rgb(), part)


@pytest.mark.parametrize("suffix", ALL, indirect=True)
def test_alpha_is_kept_or_laid_on_white(difference, suffix):
    rgba = np.full((32, 64, 4), (90, 90, 90, 255), np.uint8)
    rgba[:, 32:, 3] = 0
    written = load(encode(Image.fromarray(rgba), suffix))
    if suffix in (".jpg", ".bmp"):
        assert difference(written.rgb(), np.where(rgba[..., 3:], rgba[..., :3], 255)) < 1
    else:
        assert difference(written.alpha(), rgba[..., 3]) < 1


@pytest.mark.parametrize("suffix", ALL, indirect=True)
def test_profile_is_embedded_or_applied(saved, linear_rgb_profile, suffix):
    source = saved(np.full((16, 16, 3), 128, np.uint8), "PNG", icc_profile=linear_rgb_profile)
    written = load(encode(load(source).render(keep_profile=True), suffix))
    assert np.abs(written.rgb() - 188.0).max() <= 2
    kept = written.render(keep_profile=True).info.get("icc_profile")
    assert kept == (linear_rgb_profile if suffix in TAGGED else None)


@pytest.mark.parametrize("suffix", ALL, indirect=True)
def test_metadata_is_dropped(private_photo, suffix):
    for picture in (load(private_photo).render(), Image.open(io.BytesIO(private_photo))):
        data = encode(picture, suffix)
        assert b"secret" not in data
        assert load(data).size == (64, 48)
        assert not load(data).metadata().exif


@pytest.mark.parametrize("suffix", TAGGED, indirect=True)
def test_metadata_is_kept_on_request(private_photo, difference, suffix):
    source = load(private_photo)
    data = encode(source.render(), suffix, metadata=source.metadata())
    assert difference(load(data).rgb(), source.rgb()) < 3
    assert b"secret-preview" not in data
    kept, exif = load(data).metadata(), Image.Exif()
    exif.load(kept.exif)
    assert exif[Base.Artist] == "secret-artist"
    assert exif.get_ifd(IFD.Exif)[Base.LensModel] == "secret-lens"
    assert exif.get_ifd(IFD.GPSInfo)[GPS.GPSLatitude] == (1, 2, 3)
    assert b"secret-city" in kept.xmp


@pytest.mark.parametrize("shape", [(1, 1), (2, 940), (30, 40), (1, 1_000_001)])
def test_maps_and_masks_are_8_bit_grey(rng, shape):
    levels = rng.integers(0, 256, shape, np.uint8)
    saliency = (levels + rng.uniform(-0.49, 0.49, shape)).clip(0, 255) / 255
    assert np.array_equal(Image.open(io.BytesIO(encode(saliency, ".png"))), levels)
    assert np.array_equal(read_levels(encode(levels > 99, ".png")), (levels > 99) * 255)


def test_what_cannot_be_written(photo):
    with pytest.raises(OptionError, match=r"\.jpg.*not '\.txt'"):
        encode(photo, ".txt")
    with pytest.raises(OptionError, match="quality"):
        encode(photo, ".jpg", quality=0.9)
    with pytest.raises(OutputError, match="16383"):
        encode(np.zeros((1, 20000), np.uint8), ".webp")


def test_save_replaces_nothing_unasked(photo, tmp_path):
    path = tmp_path / "new" / "a.png"
    save(photo, path)
    with pytest.raises(OutputError, match="overwrite=True"):
        save(photo[:5, :5], path)
    assert load(path).size == (400, 300)
    save(photo[:5, :5], path, overwrite=True)
    assert load(path).size == (5, 5)
    assert list(path.parent.iterdir()) == [path]
