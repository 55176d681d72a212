"""Turning pictures and maps into files."""

import io
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base

from fastsal.errors import OptionError, OutputError, check_range
from fastsal.files import StrPath, write_atomically
from fastsal.images import colour
from fastsal.images.formats import heif_plugin
from fastsal.images.metadata import Metadata
from fastsal.images.photo import load
from fastsal.images.samples import as_samples, to_uint8
from fastsal.images.sources import Reading


class _Format(NamedTuple):
    name: str
    quality: int | None = None
    """The default, for a lossy format."""
    has_alpha: bool = True
    has_tags: bool = True
    """Whether Pillow writes a profile, EXIF and XMP into it."""
    max_side: int = 2**31 - 1
    options: tuple[tuple[str, object], ...] = ()


_FORMATS = {
    suffix: known
    for suffixes, known in {
        ".jpg .jpeg .jpe .jfif": _Format("JPEG", quality=90, has_alpha=False, max_side=65500),
        ".png": _Format("PNG", options=(("compress_level", 3),)),
        ".webp": _Format("WEBP", quality=90, max_side=16383),
        ".avif": _Format("AVIF", quality=80, max_side=32768),
        ".heic .heif": _Format("HEIF", quality=80),
        ".tif .tiff": _Format("TIFF"),
        ".gif": _Format("GIF", has_tags=False, max_side=65535),
        ".jp2": _Format("JPEG2000", has_tags=False),
        ".bmp": _Format("BMP", has_alpha=False, has_tags=False),
    }.items()
    for suffix in suffixes.split()
}
OUTPUT_SUFFIXES = frozenset(_FORMATS)


def check_format(suffix: str, *, quality: int | None = None) -> None:
    """Raise `OptionError` unless files with this extension, such as `.jpg`, can be written."""
    if suffix.lower() not in _FORMATS:
        raise OptionError(f"the extension must be one of {', '.join(_FORMATS)}, not {suffix!r}")
    if _FORMATS[suffix.lower()].name == "HEIF":
        heif_plugin(OptionError)
    if quality is not None:
        check_range("quality", quality, 1, 100, whole=True)


def encode(
    picture: Image.Image | NDArray[Any],
    suffix: str,
    *,
    quality: int | None = None,
    metadata: Metadata | None = None,
) -> bytes:
    """The bytes of an 8-bit image file.

    Parameters
    ----------
    picture : PIL image or array
        A picture, a float map or a bool mask. Its profile is embedded, or applied if the format
        holds none. In a format without alpha, it is laid on white.
    suffix : str
        The extension that names the format, such as `.jpg`.
    quality : int, optional
        From 1 to 100, for JPEG, WebP, AVIF and HEIC.
    metadata : Metadata, optional
        From `Photo.metadata`. Without it, the file has no EXIF, XMP or comment.
    """
    check_format(suffix, quality=quality)
    target = _FORMATS[suffix.lower()]
    if isinstance(picture, Image.Image):
        image = _bare_copy(picture)
    else:
        with Reading("the array"):
            pixels = to_uint8(as_samples(np.asarray(picture)))
        if pixels.ndim == 2 and target.name == "PNG" and not metadata and max(pixels.shape) < 10**6:
            # Over twice as fast as Pillow on maps. Its libpng stops at a million pixels a side.
            return cv2.imencode(".png", pixels)[1].tobytes()
        image = Image.fromarray(pixels)
    if max(image.size) > target.max_side:
        raise OutputError(
            f"{suffix} holds at most {target.max_side} pixels a side,"
            f" not {image.width}×{image.height}; use .png"
        )
    try:
        return _write(image, target, quality, metadata or Metadata())
    except (OSError, ValueError, RuntimeError) as error:
        raise OutputError(f"cannot encode the image as {suffix}: {error}") from error


def save(
    picture: Image.Image | NDArray[Any],
    path: StrPath,
    *,
    quality: int | None = None,
    metadata: Metadata | None = None,
    overwrite: bool = False,
) -> None:
    """Write what `encode` gives for the extension of `path`, atomically.

    Raises
    ------
    OutputError
        If the file exists and `overwrite` is false, or it cannot be written.
    """
    if not overwrite and Path(path).exists():
        raise OutputError(f"{path} exists; pass overwrite=True to replace it")
    write_atomically(path, encode(picture, Path(path).suffix, quality=quality, metadata=metadata))


def _bare_copy(image: Image.Image) -> Image.Image:
    """Upright L, RGB or RGBA with at most a profile: Pillow would save other `info` unasked."""
    is_bare = type(image) is Image.Image and image.info.keys() <= {"icc_profile"}
    if is_bare and image.mode in ("L", "RGB", "RGBA"):
        return image.copy()
    return load(image).render(keep_profile=True)


def _write(image: Image.Image, target: _Format, quality: int | None, metadata: Metadata) -> bytes:
    profile = image.info.pop("icc_profile", None)
    if not target.has_tags:
        image = colour.to_srgb(image, profile)
    if image.has_transparency_data and not target.has_alpha:
        image = colour.flatten(image, colour.WHITE)
    options: dict[str, Any] = dict(target.options)
    if target.quality:
        options["quality"] = quality or target.quality
    if target.has_tags:
        options |= _tag_options(target, profile, metadata)
    file = io.BytesIO()
    if target.name == "HEIF":
        image.info.update(options)
        heif_plugin(OptionError).from_pillow(image).save(file, quality=options["quality"])
    else:
        image.save(file, target.name, **options)
    return file.getvalue()


def _tag_options(target: _Format, profile: bytes | None, metadata: Metadata) -> dict[str, Any]:
    options: dict[str, Any] = {"icc_profile": profile, "exif": metadata.exif, "xmp": metadata.xmp}
    if metadata.xmp and target.name == "PNG":
        from PIL.PngImagePlugin import PngInfo

        options["pnginfo"] = PngInfo()
        options["pnginfo"].add_itxt("XML:com.adobe.xmp", metadata.xmp)
    if metadata.xmp and target.name == "TIFF":
        options["exif"] = Image.Exif()
        options["exif"].load(metadata.exif)
        options["exif"][Base.XMLPacket] = metadata.xmp
    return {name: value for name, value in options.items() if value}
