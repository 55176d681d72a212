"""A photo that is decoded no finer than each job needs."""

import io
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from fastsal.arrays import U8, Size
from fastsal.geometry import Box
from fastsal.images import colour
from fastsal.images.decoding import decode, samples_of, upright
from fastsal.images.formats import open_header
from fastsal.images.metadata import SIDEWAYS, Metadata, turn_to_upright
from fastsal.images.samples import as_samples, has_alpha, to_colour, to_uint8
from fastsal.images.sources import EncodedFile, Reading, Source, name_of, take_in

MIN_REDUCED_PIXELS = 150_000
"""No JPEG is reduced below this, so a small one is decoded once, for every job."""

_OVERSAMPLING = 1.25  # a reduced JPEG is box-filtered: leave the last step to a better filter


class _Raster(NamedTuple):
    pixels: U8
    """Upright RGB or RGBA, black under alpha 0."""
    profile: bytes | None = None
    """The RGB profile of the pixels, or None for sRGB."""


class Photo:
    """An upright image that no longer depends on the file or buffer that it came from.

    Attributes
    ----------
    name : str
        What errors call it.
    pixel_count : int
        Known from the header, before anything is decoded.
    """

    def __init__(self, content: EncodedFile | Image.Image | np.ndarray, name: str) -> None:
        self.name = name
        self._data = b""
        self._unused: list[EncodedFile] = []  # at most one, which only one thread can pop
        self._jpeg_size: Size | None = None
        self._metadata: Metadata | None = None
        self._rasters: dict[int, _Raster] = {}  # by reduction
        self._srgb: dict[int, U8] = {}
        if isinstance(content, EncodedFile):
            self._data, header = content
            self._unused.append(content)
            width, height = header.size
            if header.format == "JPEG":
                sideways = turn_to_upright(header) in SIDEWAYS
                self._jpeg_size = (height, width) if sideways else (width, height)
        elif isinstance(content, Image.Image):
            self._rasters[1] = _rasterise(content)
            self._metadata = Metadata.of(content)
            width, height = content.size
        else:
            pixels = to_colour(as_samples(content))
            borrowed = np.may_share_memory(pixels, content)
            self._rasters[1] = _Raster(pixels.copy() if borrowed else np.ascontiguousarray(pixels))
            self._metadata = Metadata()
            height, width = pixels.shape[:2]
        self.pixel_count = width * height

    @property
    def size(self) -> Size:
        """(width, height) when upright."""
        if self._jpeg_size:
            return self._jpeg_size
        height, width = self._raster(1).pixels.shape[:2]
        return width, height

    def rgb(self, at_least: Size | None = None) -> U8:
        """The opaque sRGB pixels that methods see. The array is kept, so do not write to it.

        With `at_least`, a large JPEG is decoded at a reduced size that is no smaller than that.
        """
        reduction = self._reduction(at_least)
        if reduction not in self._srgb:
            self._srgb[reduction] = _opaque_srgb(self._raster(reduction))
        return self._srgb[reduction]

    def alpha(self) -> U8 | None:
        """Each pixel's opacity, or None if all are opaque."""
        if self._jpeg_size:
            return None
        pixels = self._raster(1).pixels
        return np.asarray(cv2.extractChannel(pixels, 3)) if has_alpha(pixels) else None

    def render(
        self, box: Box | None = None, size: Size | None = None, *, keep_profile: bool = False
    ) -> Image.Image:
        """A new RGB or RGBA image of `box` at `size`, in sRGB or with the photo's profile."""
        width, height = self.size
        box = box or Box(0, 0, width, height)
        size = size or (box.width, box.height)
        scale = _OVERSAMPLING * max(size[0] / box.width, size[1] / box.height)
        pixels, profile = self._raster(self._reduction((width * scale, height * scale)))
        image = _resample(pixels, box, self.size, size)
        if not (keep_profile and profile):
            return colour.to_srgb(image, profile)
        image.info["icc_profile"] = profile
        return image

    def pixels(self, *, keep_profile: bool = False) -> tuple[U8, bytes | None]:
        """`render` of the whole photo as an array, and its profile. Do not write to the array."""
        raster = self._raster(1)
        return raster if keep_profile or not raster.profile else (np.asarray(self.render()), None)

    def metadata(self) -> Metadata:
        """Its EXIF and XMP, for an output that is to keep them."""
        if self._metadata is None:
            with Reading(self.name):
                self._metadata = Metadata.of(open_header(io.BytesIO(self._data)))
        return self._metadata

    def _reduction(self, at_least: tuple[float, float] | None) -> int:
        if at_least and self._jpeg_size:
            for reduction in (8, 4, 2):
                width, height = (side // reduction for side in self._jpeg_size)
                is_fine_enough = width >= at_least[0] and height >= at_least[1]
                if is_fine_enough and width * height >= MIN_REDUCED_PIXELS:
                    return reduction
        return 1

    def _raster(self, reduction: int) -> _Raster:
        if reduction not in self._rasters:
            with Reading(self.name):
                self._rasters[reduction] = _rasterise(decode(self._file(), reduction=reduction))
        return self._rasters[reduction]

    def _file(self) -> EncodedFile:
        try:
            return self._unused.pop()
        except IndexError:
            return EncodedFile(self._data, open_header(io.BytesIO(self._data)))

    def __getstate__(self) -> dict[str, Any]:
        rasters = {} if self._data else self._rasters
        return self.__dict__ | {"_srgb": {}, "_rasters": rasters, "_unused": []}

    def __repr__(self) -> str:
        return f"Photo({self.name!r})"


def load(source: Source | Photo, *, name: str | None = None) -> Photo:
    """Take in an image, and check its header. Pixels are decoded when they are first needed.

    Parameters
    ----------
    source : path, bytes, open file, PIL image or array
        A file is recognised by its content. An array is (height, width) or (height, width, 1 to 4),
        of uint8, uint16, bool, or floats in [0, 1], with red first.
    name : str, optional
        What errors call the image. The default is its path, if it has one.

    Raises
    ------
    ImageError
        If it is missing, is no image, or has over 256 megapixels.
    """
    if isinstance(source, Photo):
        return source
    name = name or name_of(source)
    with Reading(name):
        return Photo(take_in(source), name)


def _rasterise(image: Image.Image) -> _Raster:
    image = upright(image)
    profile = image.info.get("icc_profile")
    if image.mode == "CMYK":
        image, profile = colour.to_srgb(image, colour.usable_profile(profile, "CMYK")), None
    samples = samples_of(image)
    is_grey = samples.ndim == 2 or samples.shape[2] == 2
    profile = colour.usable_profile(profile, "L" if is_grey else "RGB")
    if is_grey and profile:
        samples = np.array(colour.to_srgb(Image.fromarray(to_uint8(samples)), profile))
        profile = None
    return _Raster(to_colour(samples), profile)


def _opaque_srgb(raster: _Raster) -> U8:
    pixels, profile = raster
    if not (profile or has_alpha(pixels)):
        return pixels
    image = colour.to_srgb(Image.fromarray(pixels), profile)
    if has_alpha(pixels):
        # On the background that it differs from most, a white logo shows as well as a black one.
        is_light = sum(cv2.mean(pixels, cv2.extractChannel(pixels, 3))[:3]) > 3 * 160
        image = colour.flatten(image, colour.BLACK if is_light else colour.WHITE)
    return np.array(image)


def _resample(pixels: U8, box: Box, full_size: Size, size: Size) -> Image.Image:
    """Resample a box, given at `full_size`, from pixels that may have been reduced."""
    height, width = pixels.shape[:2]
    left, right = (x * width / full_size[0] for x in (box.x, box.right))
    top, bottom = (y * height / full_size[1] for y in (box.y, box.bottom))
    cover = Box.from_ltrb(left, top, right, bottom)
    within = (left - cover.x, top - cover.y, right - cover.x, bottom - cover.y)
    part = Image.fromarray(np.ascontiguousarray(pixels[cover.slices]))
    return part.resize(size, Image.Resampling.LANCZOS, within, reducing_gap=2)
