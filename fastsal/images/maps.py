"""Maps and masks. Their values are data, so no colour profile applies to them."""

from typing import Any

import cv2
import numpy as np

from fastsal.arrays import F32
from fastsal.images.decoding import decode, samples_of, upright
from fastsal.images.samples import Samples, as_samples, full_scale, has_alpha
from fastsal.images.sources import EncodedFile, Reading, Source, name_of, take_in


def read_levels(source: Source, *, name: str | None = None) -> Samples:
    """An upright (height, width) array at the stored depth: uint8, uint16 or float32.

    Colours become their luma. Grey levels are multiplied by their alpha, but of a cut-out, or a
    shape in black or in colour on a transparent ground, the alpha itself is the map.
    The result may share memory with an array that was passed.
    """
    with Reading(name or name_of(source)):
        content = take_in(source)
        if isinstance(content, EncodedFile):
            content = decode(content)
        if isinstance(content, np.ndarray):
            return _one_channel(as_samples(_narrow_integers(content)))
        image = upright(content)
        levels = _one_channel(samples_of(image))
        if image.mode == "P" and levels.min() == levels.max() and np.ptp(np.asarray(image)):
            return np.array(image)  # labels that were saved without colours
        return levels


def read_map(source: Source, *, name: str | None = None) -> F32:
    """A new (height, width) map in [0, 1]. Integers that are all 0 or 1 are taken as a mask."""
    levels = read_levels(source, name=name)
    white = full_scale(levels) if levels.max() > 1 else 1
    return np.divide(levels, white, dtype=np.float32, order="C")


def _narrow_integers(array: Any) -> Any:
    """Masks often come as int64, from `argmax` or `where`."""
    is_wide = array.dtype.kind in "iu" and array.dtype.name not in ("uint8", "uint16")
    fits = is_wide and array.size and array.min() >= 0 and array.max() <= 255
    return array.astype(np.uint8) if fits else array


def _one_channel(samples: Samples) -> Samples:
    if samples.ndim == 2:
        return samples
    first = samples[..., 0]
    grey = first if samples.shape[2] == 2 else cv2.cvtColor(samples, cv2.COLOR_RGB2GRAY)
    if not has_alpha(samples) or samples[..., -1].min() == full_scale(samples):
        return grey
    alpha = samples[..., -1]
    visible = samples[alpha > 0][:, :-1]
    if visible.any() and (visible == visible[:, :1]).all():
        return (first * (alpha / full_scale(samples))).astype(samples.dtype)
    return alpha
