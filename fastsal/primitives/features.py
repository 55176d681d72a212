"""The check of feature images."""

import numpy as np
from numpy.typing import ArrayLike

from fastsal.arrays import F32
from fastsal.errors import ImageError

MAX_CHANNELS = 128


def as_features(name: str, features: ArrayLike, max_pixels: int) -> F32:
    """`features` as a writable, contiguous (height, width, channels) array of finite numbers."""
    array = np.asarray(features)
    if array.dtype.kind not in "buif" or array.ndim not in (2, 3) or array.size == 0:
        raise ImageError(
            f"{name} must be numbers of shape (height, width, channels) or (height, width), "
            f"not {array.dtype} of shape {array.shape}"
        )
    array = np.atleast_3d(array)
    height, width, channels = array.shape
    if height * width > max_pixels or channels > MAX_CHANNELS:
        raise ImageError(
            f"{name} has shape {array.shape}: the limits are {max_pixels} pixels and "
            f"{MAX_CHANNELS} channels, which come last"
        )
    if not -1e19 < float(array.min()) <= float(array.max()) < 1e19:
        raise ImageError(f"{name} must be finite, and within ±1e19")
    return np.require(array, np.float32, ["C", "W", "E"])
