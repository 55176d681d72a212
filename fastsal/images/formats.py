"""Recognising a file by its content, and opening it with the right Pillow plugin.

`Image.open` is not used. It applies Pillow's process-wide pixel limit, which a phone's 200 MP photo
exceeds, and it tries every plugin, one of which runs Ghostscript on the file.
"""

import re
from importlib import import_module
from types import ModuleType
from typing import IO, Any, NamedTuple

from PIL.ImageFile import ImageFile

from fastsal.errors import ImageError
from fastsal.images.jpeg import UnlimitedJpeg
from fastsal.images.samples import check_size


class _Format(NamedTuple):
    name: str
    plugin: str
    signature: re.Pattern[bytes]
    suffixes: list[str]


_FORMATS = [
    _Format(name, plugin, re.compile(signature, re.DOTALL), suffixes.split())
    for name, plugin, signature, suffixes in [
        ("JPEG", "Jpeg", rb"\xff\xd8\xff", ".jpg .jpeg .jpe .jfif .mpo"),
        ("PNG", "Png", rb"\x89PNG", ".png .apng"),
        ("WebP", "WebP", rb"RIFF....WEBP", ".webp"),
        ("AVIF", "Avif", rb"....ftyp(....){0,8}avi[fs]", ".avif"),
        ("HEIC", "Heif", rb"....ftyp(hei[cmsx]|hev[cmsx]|m[is]f1)", ".heic .heif .hif"),
        ("TIFF", "Tiff", rb"II[*+]\0|MM\0[*+]", ".tif .tiff"),
        ("GIF", "Gif", rb"GIF8[79]a", ".gif"),
        ("JPEG 2000", "Jpeg2K", rb"\xff\x4f\xff\x51|\0\0\0\x0cjP  ", ".jp2 .j2k .jpf .jpx"),
        ("BMP", "Bmp", rb"BM", ".bmp"),
        ("PNM", "Ppm", rb"P[1-6]\s", ".pbm .pgm .pnm .ppm"),
    ]
]
INPUT_SUFFIXES = frozenset(suffix for known in _FORMATS for suffix in known.suffixes)

_SIGNATURE_BYTES = 48
_SUBFILE_TYPE, _IS_PREVIEW = 254, 1


def open_header(file: IO[bytes]) -> ImageFile:
    """Parse the header of a seekable file and check its size. No pixel is decoded."""
    file.seek(0)
    start = file.read(_SIGNATURE_BYTES)
    if not start:
        raise ImageError("it is empty")
    found = next((known for known in _FORMATS if known.signature.match(start)), None)
    if found is None:
        names = ", ".join(known.name for known in _FORMATS)
        raise ImageError(f"it is not an image in a known format ({names})")
    file.seek(0)
    image = _opener(found.plugin)(file)
    check_size(image.size)
    if found.name == "TIFF" and image.tag_v2.get(_SUBFILE_TYPE, 0) & _IS_PREVIEW:
        raise ImageError("it starts with a mere preview, as camera raw files do; export a JPEG")
    return image


def _opener(plugin: str) -> Any:
    if plugin == "Jpeg":
        return UnlimitedJpeg
    if plugin == "Heif":
        return heif_plugin(ImageError).HeifImageFile
    return getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")


def heif_plugin(error: type[Exception]) -> ModuleType:
    """pillow-heif, without registering it with Pillow. Its absence raises `error`."""
    try:
        return import_module("pillow_heif")
    except ImportError:
        raise error("HEIC needs the heif extra: pip install 'fastsal[heif]'") from None
