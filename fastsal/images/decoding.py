"""From a Pillow image of any mode to upright samples."""

import io
from typing import Any

import numpy as np
from PIL import Image

from fastsal.errors import ImageError
from fastsal.images.formats import open_header
from fastsal.images.metadata import turn_to_upright
from fastsal.images.samples import Samples, as_samples, check_size, full_scale

_READ_BYTES = 1 << 20  # Pillow takes the GIL back after each block
_BITS_PER_SAMPLE = 258

# Pillow widens or narrows these PNG samples to 8 bits, but not the colour that is transparent.
_KEY_TO_8_BITS = {
    "L;2": lambda key: key % 4 * 85,
    "L;4": lambda key: key % 16 * 17,
    "RGB;16B": lambda key: tuple(value >> 8 for value in key),
}


def decode(data: bytes, *, reduction: int = 1) -> Image.Image:
    """The first frame of a file. A JPEG can be decoded at 1/2, 1/4 or 1/8 of its size."""
    image = open_header(io.BytesIO(data))
    if reduction > 1:
        image.draft(None, (image.width // reduction, image.height // reduction))
    if image.format == "PNG" and "transparency" in image.info:
        stored_as: Any = image.tile[0].args
        if stored_as in _KEY_TO_8_BITS:
            image.info["transparency"] = _KEY_TO_8_BITS[stored_as](image.info["transparency"])
    image.decodermaxblock = _READ_BYTES
    image.load()
    return image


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
    if getattr(image, "tag_v2", {}).get(_BITS_PER_SAMPLE) == (12,):
        grey = (grey << 4 | grey >> 8).astype(np.uint16)
    if "transparency" in image.info:
        opaque = grey != image.info["transparency"]
        return np.dstack([grey, np.multiply(opaque, full_scale(grey), dtype=np.uint16)])
    return as_samples(grey)
