"""`detect`, `fuse` and `refine`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fastsal.errors import ImageError, OptionError
from fastsal.images import Photo, Source, load, read_map
from fastsal.methods import DEFAULT_METHOD, Method, get_method
from fastsal.result import PREVIEW_PIXELS, Saliency
from fastsal.stages.resizing import fit, resize
from fastsal.subject import subject_threshold

if TYPE_CHECKING:
    from fastsal.arrays import F32, U8, Size
    from fastsal.files import StrPath
    from fastsal.models import StoredModel
    from fastsal.stages.estimate import Estimate
    from fastsal.stages.refinement import Refinement


def detect(
    image: Source | Photo,
    *,
    method: str | Method = DEFAULT_METHOD,
    model: StrPath | StoredModel | None = None,
) -> Saliency:
    """Find the subject of an image.

    Parameters
    ----------
    image : path, bytes, open file, PIL image or array
        An array is grey, RGB or RGBA with its channels last, of uint8, uint16 or floats in [0, 1].
        It is copied, so the caller may reuse it.
    method : str or method object
        `regionnet`, `transfer`, `rank`, `rc`, `drfi`, `rank+rc` or `rank+drfi`, or an instance of
        one of their classes with other parameters.
    model : path or model, optional
        Your own weights or references, in place of the method's shipped ones.

    Returns
    -------
    Saliency
        The map, and the masks, boxes, crops and cut-outs that follow from it.

    Raises
    ------
    ImageError, OptionError, ModelError
        All derive from `FastsalError`.

    Examples
    --------
    >>> from skimage import data
    >>> detect(data.astronaut()).thumbnail((300, 200)).size
    (300, 200)
    """
    chosen = get_method(method, model=model)
    return Saliency(load(image), chosen)


def fuse(image: Source | Photo, map_a: Source | Saliency, map_b: Source | Saliency) -> Saliency:
    """Integrate two saliency maps of an image, each as the prior of the other's Bayesian estimate.

    Parameters
    ----------
    image : path, bytes, open file, PIL image or array
    map_a, map_b : array, file or Saliency
        Each covers the whole upright image, at any size. Floats lie in [0, 1].

    Returns
    -------
    Saliency
        With as much detail as the finer map.
    """
    photo = load(image)
    return Saliency(photo, _Fusion(_map_of(photo, map_a), _map_of(photo, map_b)))


def refine(
    image: Source | Photo, rough_map: Source | Saliency, *, options: Refinement | None = None
) -> Saliency:
    """Snap a rough map or mask to an image's edges, by colour models and coarse-to-fine graph cuts.

    Parameters
    ----------
    image : path, bytes, open file, PIL image or array
    rough_map : array, file or Saliency
        It covers the whole upright image, at any size. Floats lie in [0, 1].
    options : fastsal.stages.refinement.Refinement, optional
        The weights and cell sizes of the optimisation.

    Returns
    -------
    Saliency
    """
    from fastsal.stages.refinement import Refinement

    if not isinstance(options, Refinement | None):
        raise OptionError(f"options must be a Refinement, not {options!r}")
    photo = load(image)
    return Saliency(photo, _Refining(_map_of(photo, rough_map), options or Refinement()))


def _map_of(photo: Photo, source: Source | Saliency) -> F32:
    if isinstance(source, Saliency):
        return source.preview().copy()
    saliency = read_map(source)
    width, height = photo.size
    if width != height and saliency.shape == (width, height):
        raise ImageError(
            f"the map is {height}×{width}, but {photo.name} is {width}×{height} when upright;"
            " turn the map as the photo's EXIF orientation says"
        )
    return saliency


# `Saliency` runs a method, so these two dress a stage and its inputs as one.
@dataclass(frozen=True, eq=False)
class _Fusion:
    map_a: F32
    map_b: F32

    def working_size(self, size: Size) -> Size:
        pixels = max(self.map_a.size, self.map_b.size, PREVIEW_PIXELS)
        return size if size[0] * size[1] <= pixels else fit(size, pixels)

    def __call__(self, rgb: U8) -> Estimate:
        from fastsal.stages import fusion

        size = self.working_size((rgb.shape[1], rgb.shape[0]))
        return fusion.fuse(resize(rgb, size), self.map_a, self.map_b)


@dataclass(frozen=True, eq=False)
class _Refining:
    rough: F32
    options: Refinement

    def working_size(self, size: Size) -> Size:
        from fastsal.stages import refinement

        return refinement.working_size(size)

    def __call__(self, rgb: U8) -> Estimate:
        from fastsal.stages import refinement

        rgb = resize(rgb, self.working_size((rgb.shape[1], rgb.shape[0])))
        mask = self.rough > (subject_threshold(self.rough) or 1.0)
        return refinement.refine(rgb, self.rough, mask, options=self.options)
