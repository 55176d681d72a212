"""EXIF and XMP: the orientation that they hold, and the copy that an output may keep."""

import re
from dataclasses import dataclass

from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.Image import Transpose

_TO_UPRIGHT = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}
SIDEWAYS = {_TO_UPRIGHT[orientation] for orientation in (5, 6, 7, 8)}

# The other tags of the first directory describe stored pixels, which an output does not share.
_DESCRIPTIVE_TAGS = (
    Base.Artist,
    Base.Copyright,
    Base.DateTime,
    Base.ImageDescription,
    Base.Make,
    Base.Model,
    Base.Software,
)
# A maker note has offsets that break when it moves, and often a preview of the uncropped photo.
_STALE_TAGS = (Base.ExifImageWidth, Base.ExifImageHeight, Base.MakerNote, IFD.Interop)
_STALE_XMP = (
    rb"""tiff:Orientation=["']\d["']"""
    rb"|<(tiff:Orientation|xmp:Thumbnails|xap:Thumbnails|Container:Directory)\b.*?</\1>"
)


def turn_to_upright(image: Image.Image) -> Transpose | None:
    """The turn that an orientation tag asks for. An invalid tag or damaged EXIF asks for none."""
    if image.format == "JPEG" and "exif" not in image.info and "xmp" not in image.info:
        return None  # spares the import of Pillow's TIFF parser
    try:
        return _TO_UPRIGHT.get(image.getexif().get(Base.Orientation, 1))
    except Exception:
        return None


@dataclass(frozen=True)
class Metadata:
    """What a photo says of its camera, date, author and place, without orientation or previews."""

    exif: bytes = b""
    xmp: bytes = b""

    @classmethod
    def of(cls, image: Image.Image) -> "Metadata":
        xmp = image.info.get("xmp") or b""
        if not isinstance(xmp, bytes):
            xmp = str(xmp).encode()
        try:
            exif = _descriptive_exif(image.getexif())
        except Exception:  # as for the orientation: damaged EXIF does not stop the job
            exif = b""
        return cls(exif, re.sub(_STALE_XMP, b"", xmp, flags=re.DOTALL))


def _descriptive_exif(source: Image.Exif) -> bytes:
    kept = Image.Exif()
    kept.update({tag: source[tag] for tag in _DESCRIPTIVE_TAGS if tag in source})
    for directory in (IFD.Exif, IFD.GPSInfo):
        tags = source.get_ifd(directory)
        if tags:
            kept[directory] = {tag: tags[tag] for tag in tags if tag not in _STALE_TAGS}
    return kept.tobytes() if kept else b""
