"""From a Pillow image of any mode to upright samples."""

import io
from typing import Any

import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from fastsal.errors import ImageError
from fastsal.images.formats import open_header
from fastsal.images.metadata import turn_to_upright
from fastsal.images.samples import Samples, as_samples, check_size, full_scale
from fastsal.images.sources import EncodedFile

_READ_BYTES = 1 << 20  # Pillow takes the GIL back after each block
_WHITE_IS_ZERO = 0


def decode(file: EncodedFile, *, reduction: int = 1) -> Image.Image:
    """The first frame of a file. A JPEG can be decoded at 1/2, 1/4 or 1/8 of its size.

    This uses up the header.
    """
    data, image = file
    if image.format == "JPEG":  # spares a second parse, which holds the GIL
        image.fp = io.BytesIO(data)
    else:
        image = open_header(io.BytesIO(data))
    if reduction > 1:
        image.draft(None, (image.width // reduction, image.height // reduction))
    if image.format == "PNG" and "transparency" in image.info:
        _scale_colour_key(image)
    if image.format == "TIFF":
        _read_deep_planes(image)
    image.decodermaxblock = _READ_BYTES
    image.load()
    return image


def _scale_colour_key(png: Any) -> None:
    """Pillow brings these samples to 8 bits, but not the colour that stands for transparent."""
    key, stored_as = png.info["transparency"], png.tile[0].args
    if stored_as == "RGB;16B":
        png.info["transparency"] = tuple(value >> 8 for value in key)
    elif stored_as in ("L;2", "L;4"):
        top = 2 ** int(stored_as[-1]) - 1
        png.info["transparency"] = (key & top) * 255 // top


def _read_deep_planes(tiff: Any) -> None:
    """Pillow takes uncompressed 16-bit planes, one for each channel, for 8-bit ones."""
    is_planar = tiff.tag_v2.get(Base.PlanarConfiguration) == 2
    if is_planar and 16 in tiff.tag_v2.get(Base.BitsPerSample, ()) and tiff.mode.startswith("RGB"):
        depth = ";16L" if tiff.tag_v2.prefix == b"II" else ";16B"
        tiff.tile = [
            tile._replace(args=(tile.args[0] + depth, *tile.args[1:]))
            if tile.codec_name == "raw" and len(tile.args[0]) == 1
            else tile
            for tile in tiff.tile
        ]


def upright(image: Image.Image) -> Image.Image:
    """The image as its orientation tag says to show it."""
    check_size(image.size)
    if getattr(image, "tile", None) and getattr(image, "fp", None) is None:
        raise ImageError("its file was closed before its pixels were loaded")
    image.load()  # turns a TIFF, and finds EXIF at the end of a PNG
    turn = turn_to_upright(image)
    return image if turn is None else image.transpose(turn)


def samples_of(image: Image.Image) -> Samples:
    """Grey or RGB samples at their stored depth, with alpha if any, in a new writable array."""
    if image.mode.startswith("I"):
        return _deep_grey(image)
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA", "La") else "RGBA"
    else:
        mode = {"1": "L", "L": "L", "F": "F"}.get(image.mode, "RGB")
    if image.mode == "P" and mode == "RGBA":
        image = image.copy()  # converting writes the alphas into the caller's palette
    return as_samples(np.array(image if image.mode == mode else image.convert(mode)))


def _deep_grey(image: Image.Image) -> Samples:
    """Pillow's own conversion clips these at 255."""
    stored = np.asarray(image)
    grey = stored.astype(np.uint16)
    if image.mode == "I" and not np.array_equal(grey, stored):
        raise ImageError("its 32-bit samples lie outside 0 to 65535; rescale them")
    tiff_tags = getattr(image, "tag_v2", {})
    if tiff_tags.get(Base.BitsPerSample) == (12,):
        grey = (grey << 4 | grey >> 8).astype(np.uint16)
    if tiff_tags.get(Base.PhotometricInterpretation) == _WHITE_IS_ZERO:
        grey = ~grey
    if "transparency" in image.info:
        opaque = grey != image.info["transparency"]
        return np.dstack([grey, np.multiply(opaque, full_scale(grey), dtype=np.uint16)])
    return as_samples(grey)
