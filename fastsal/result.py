"""What `detect` returns."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np
from PIL import Image

from fastsal import compositing, cropping
from fastsal.arrays import F32, U8, Bool, Size
from fastsal.errors import OptionError, check_range
from fastsal.geometry import Box
from fastsal.images import Photo
from fastsal.images.colour import Colour, flatten, parse_colour
from fastsal.methods import Method
from fastsal.stages.resizing import fit, resize
from fastsal.stages.upsampling import enlarge
from fastsal.subject import SalientObject, Subject, find_subject, has_subject, subject_threshold

PREVIEW_PIXELS = 300_000


class Saliency:
    """Where the subject of a photo is. `detect`, `fuse` and `refine` return one.

    It holds the map at the method's working size, and makes the rest on demand: only `map`, `mask`,
    `cutout` and `overlay` work at full size. Coordinates are in the upright image's pixels.

    Attributes
    ----------
    photo : Photo
        The image, independent of the file or buffer that it came from.
    size : (int, int)
        Its width and height.
    """

    def __init__(self, photo: Photo, method: Method) -> None:
        self.photo = photo
        self.size = photo.size
        self._method = method
        self._estimate = method(_working_rgb(photo, method))
        self._map: F32 | None = None
        self._subject: Subject | None = None
        self._stages: dict[str, F32 | U8] | None = None

    # These are not cached_property: up to Python 3.11, that takes one lock for all instances.
    @property
    def map(self) -> F32:
        """float32 (height, width), in [0, 1]."""
        if self._map is None:
            self._map = self._where_visible(enlarge(self._estimate, self.photo.rgb()))
        return self._map

    @property
    def stages(self) -> dict[str, F32 | U8]:
        """The method's intermediate results by name: float maps, or uint8 RGB pictures."""
        if self._stages is None:
            self._stages = self._estimate.stages()
        return self._stages

    @property
    def confidence(self) -> float:
        """From 0 to 1: the chance of a subject if the method can tell, else its mean saliency."""
        told = self._estimate.confidence
        return self._find_subject().strength if told is None else float(told)

    @property
    def focus_fraction(self) -> tuple[float, float]:
        """(x, y) in [0, 1]: a central point on the best object, or else the image's centre."""
        return self._find_subject().focus

    @property
    def focus(self) -> tuple[int, int]:
        """(x, y) of the pixel at `focus_fraction`."""
        x, y = self.focus_fraction
        return int(x * self.size[0]), int(y * self.size[1])

    def preview(self) -> F32:
        """`map`, but of a large photo at about 0.3 megapixels. Objects are found in this."""
        if self.photo.pixel_count <= PREVIEW_PIXELS:
            return self.map
        rgb = _working_rgb(self.photo, self._method)
        if rgb.shape[0] * rgb.shape[1] > PREVIEW_PIXELS:
            rgb = resize(rgb, fit(self.size, PREVIEW_PIXELS))
        return self._where_visible(enlarge(self._estimate, rgb))

    def mask(self, *, threshold: float | None = None) -> Bool:
        """bool (height, width): where `map` exceeds `threshold`, by default Otsu's."""
        if threshold is None:
            threshold = self._threshold() or 1.0
        check_range("threshold", threshold, 0, 1)
        return self.map > threshold

    def objects(self) -> list[SalientObject]:
        """Each separate object with its `box` and `score`, best first."""
        return list(self._find_subject().objects)

    def box(self, *, margin: float = 0.0) -> Box | None:
        """The box around all the objects, or None if there is no subject.

        It grows on each side by `margin` times its longer side, as far as the image goes.
        """
        cropping.check_margin(margin)
        boxes = [found.box for found in self.objects()]
        return cropping.with_margin(Box.around(*boxes), margin, self.size) if boxes else None

    def locate(self) -> dict[str, Any]:
        """`size`, `focus`, `focus_fraction`, `box`, `objects` and `confidence`, ready for JSON."""

        def fields(box: Box) -> dict[str, int]:
            return {"x": box.x, "y": box.y, "width": box.width, "height": box.height}

        box = self.box()
        return {
            "size": list(self.size),
            "focus": list(self.focus),
            "focus_fraction": [round(part, 4) for part in self.focus_fraction],
            "box": box and fields(box),
            "objects": [
                {"box": fields(found.box), "score": round(found.score, 4)}
                for found in self.objects()
            ],
            "confidence": round(self.confidence, 4),
        }

    def crop_box(
        self,
        aspect: float | tuple[float, float] | None = None,
        *,
        margin: float | None = None,
        keep: Box | Iterable[Box] = (),
    ) -> Box:
        """Choose a crop. With no subject, it is the largest that is centred.

        Parameters
        ----------
        aspect : float or (width, height), optional
            Asks for the largest box of this shape that keeps most of the subject. The subject is
            centred where there is slack; if it is too tall, its top is preferred.
        margin : float, optional
            Asks for a tight crop: `box(margin=margin)`, grown to `aspect` if there is one.
            Without `aspect` the crop is always tight, and the default is 0.03.
        keep : Box or iterable of Box
            Parts, such as faces, that the crop must contain.

        Raises
        ------
        OptionError
            If no crop of that shape holds all of `keep`.
        """
        ratio = None if aspect is None else cropping.as_aspect(aspect)
        kept = cropping.span_to_keep(keep, self.size)
        if ratio is None or margin is not None:
            tight = self.box(margin=cropping.DEFAULT_MARGIN if margin is None else margin)
            if tight and kept:
                tight = Box.around(tight, kept)
            if ratio is None:
                return tight or Box(0, 0, *self.size)
            if tight and (grown := cropping.grow_to_aspect(tight, ratio, self.size)):
                return grown
        saliency = self._where_visible(self._estimate.map)
        guide = saliency if has_subject(saliency) else None
        return cropping.largest_crop(guide, self.size, ratio, kept)

    def crop(
        self, box: Box, *, size: Size | None = None, keep_profile: bool = False
    ) -> Image.Image:
        """The part of the photo in `box`, resized to `size` if given, as RGB or RGBA.

        Like `thumbnail` and `cutout`, it is upright, has no metadata and is in sRGB. With
        `keep_profile`, a wider gamut is kept, and its profile is in `info["icc_profile"]`.
        """
        if not (isinstance(box, Box) and Box(0, 0, *self.size).contains(box)):
            width, height = self.size
            raise OptionError(f"expected a Box inside the {width}×{height} image, not {box!r}")
        size = None if size is None else cropping.as_size(size)
        return self.photo.render(box, size, keep_profile=keep_profile)

    def thumbnail(
        self,
        size: Size,
        *,
        margin: float | None = None,
        keep: Box | Iterable[Box] = (),
        keep_profile: bool = False,
    ) -> Image.Image:
        """The `crop_box` of the shape of `size`, at exactly that (width, height)."""
        size = cropping.as_size(size)
        box = self.crop_box(size, margin=margin, keep=keep)
        return self.photo.render(box, size, keep_profile=keep_profile)

    def cutout(
        self, *, background: Colour | None = None, keep_profile: bool = False
    ) -> Image.Image:
        """The subject as RGBA with smooth edges, or as sRGB on a `background` such as "white"."""
        ground = None if background is None else parse_colour(background)
        pixels, profile = self.photo.pixels(keep_profile=keep_profile and ground is None)
        cut = compositing.cut_out(pixels, compositing.matte(self.map, self._threshold()))
        if profile:
            cut.info["icc_profile"] = profile
        return cut if ground is None else flatten(cut, ground)

    def overlay(self) -> Image.Image:
        """The map in false colour over the photo, as RGB."""
        return compositing.heat_overlay(self.photo.rgb(), self.map)

    def _threshold(self) -> float | None:
        return subject_threshold(self._where_visible(self._estimate.map))

    def _find_subject(self) -> Subject:
        if self._subject is None:
            level = self._threshold()
            self._subject = find_subject(self.preview(), level, self.size) if level else Subject()
        return self._subject

    def _where_visible(self, saliency: F32) -> F32:
        alpha = self.photo.alpha()
        if alpha is None:
            return saliency
        opacity = cv2.resize(alpha, saliency.shape[::-1], interpolation=cv2.INTER_AREA)
        return saliency * np.divide(opacity, 255, dtype=np.float32)

    def __getstate__(self) -> dict[str, Any]:
        # A method draws its stages with a closure, which does not pickle: it is run again instead.
        redraw = partial(_redraw_stages, self.photo, self._method)
        estimate = replace(self._estimate, stages=redraw)
        return self.__dict__ | {"_estimate": estimate, "_map": None, "_stages": None}

    def __repr__(self) -> str:
        return f"<Saliency of {self.photo.name}, {self.size[0]}×{self.size[1]}>"


def _working_rgb(photo: Photo, method: Method) -> U8:
    return photo.rgb(method.working_size(photo.size))


def _redraw_stages(photo: Photo, method: Method) -> dict[str, F32 | U8]:
    return method(_working_rgb(photo, method)).stages()
