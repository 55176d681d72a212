"""ICC profiles, named colours, and laying transparent pixels on a background."""

import io
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from fastsal.errors import OptionError, check_range

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

Colour = str | tuple[int, int, int]

WHITE, BLACK = (255, 255, 255), (0, 0, 0)


def parse_colour(colour: Colour) -> tuple[int, int, int]:
    """(red, green, blue) from a CSS name, a code such as `#f80`, or three numbers up to 255."""
    from PIL import ImageColor

    try:
        red, green, blue = ImageColor.getrgb(colour) if isinstance(colour, str) else colour  # type: ignore[misc]
    except (TypeError, ValueError):
        raise OptionError(
            f"a colour must be opaque, such as 'white', '#ff8800' or (255, 136, 0), not {colour!r}"
        ) from None
    for value in (red, green, blue):
        check_range("each part of a colour", value, 0, 255, whole=True)
    return int(red), int(green), int(blue)


def flatten(image: Image.Image, background: tuple[int, int, int]) -> Image.Image:
    """An RGBA image as it looks on a plain background."""
    flat = Image.new("RGB", image.size, background)
    flat.paste(image, mask=image)
    return flat


def usable_profile(profile: object, mode: str) -> bytes | None:
    """The profile, unless it is damaged, is meant for another mode, or is sRGB in effect."""
    return profile if isinstance(profile, bytes) and _transform(profile, mode) else None


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert an L, LA, RGB, RGBA or CMYK image by its profile, if that is usable."""
    mode = image.mode.removesuffix("A")
    transform = _transform(profile, mode) if profile else None
    if transform is None:
        return image
    converted = transform.apply(image if image.mode == mode else image.convert(mode))
    converted.info.clear()
    if image.mode != mode:
        converted.putalpha(image.getchannel("A"))
    return converted


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    # Without lcms's one-pixel cache, threads can share a transform.
    flags = ImageCms.Flags.NOCACHE
    if mode == "L":
        flags |= ImageCms.Flags.NOOPTIMIZE  # the optimised path is coarse in the shadows
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        srgb = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(source, srgb, mode, "RGB", flags=flags)
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: Any) -> bool:
    """Most profiles in photos are one of sRGB's many editions."""
    cube = np.mgrid[:256:51, :256:51, :256:51].astype(np.uint8).T.reshape(1, -1, 3)
    converted = np.asarray(transform.apply(Image.fromarray(cube)), np.int16)
    return bool(np.abs(converted - cube).max() <= 1)
