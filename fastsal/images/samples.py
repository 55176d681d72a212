"""Arrays of samples: which ones are images, and how their depths map to 8 bits."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fastsal.arrays import U8, Size
from fastsal.errors import ImageError

MAX_PIXELS = 256_000_000

Samples = NDArray[Any]
"""uint8, uint16, or float32 in [0, 1]. Grey is (height, width); LA, RGB and RGBA add an axis."""

_ROUNDING_SLACK = 1e-3  # resampling leaves floats a hair outside [0, 1]


def check_size(size: Size) -> None:
    """Refuse an image of over `MAX_PIXELS`."""
    width, height = size
    if width * height > MAX_PIXELS:
        raise ImageError(
            f"{width}×{height} is {width * height / 1e6:.1f} megapixels,"
            f" and the limit is {MAX_PIXELS // 10**6}"
        )


def as_samples(array: NDArray[Any]) -> Samples:
    """Check the shape, type and range of an array. The result may share its memory."""
    _check_shape(array.shape)
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    kind = array.dtype.kind
    if kind == "u" and array.itemsize <= 2:
        return array.astype(array.dtype.newbyteorder("="), copy=False)
    if kind == "b":
        return np.multiply(array, 255, dtype=np.uint8)
    if kind != "f":
        raise ImageError(
            f"its type is {array.dtype}, not uint8, uint16, bool or float;"
            " for values from 0 to 255, pass array.astype('uint8')"
        )
    low, high = float(array.min()), float(array.max())
    if not np.isfinite(high - low):
        raise ImageError("it holds NaN or infinity; replace those, as numpy.nan_to_num does")
    if low < -_ROUNDING_SLACK or high > 1 + _ROUNDING_SLACK:
        advice = "divide by 255" if low >= 0 and 2 < high <= 255 else "rescale or clip them"
        raise ImageError(f"floats must lie in [0, 1], but span [{low:g}, {high:g}]; {advice}")
    array = array.astype(np.float32, copy=False)
    return array if low >= 0 and high <= 1 else array.clip(0, 1)


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) == 3 and shape[2] > 4 and shape[0] in (1, 3, 4):
        raise ImageError(f"shape {shape} has its channels first; pass numpy.moveaxis(array, 0, -1)")
    if len(shape) == 4:
        raise ImageError(f"shape {shape} is a batch; pass one image at a time, such as array[0]")
    if len(shape) not in (2, 3) or (len(shape) == 3 and shape[2] > 4):
        raise ImageError(f"its shape is {shape}, not (height, width) or (height, width, 1 to 4)")
    if 0 in shape:
        raise ImageError(f"shape {shape} has no pixels")
    check_size((shape[1], shape[0]))


def full_scale(samples: Samples) -> int:
    """The value of white."""
    return 256**samples.itemsize - 1 if samples.dtype.kind == "u" else 1


def to_uint8(samples: Samples) -> U8:
    """Scale bool, uint16 or float samples to the nearest of 256 levels. uint8 is returned as is."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype == np.bool_:
        return np.multiply(samples, 255, dtype=np.uint8)
    scaled: Any = cv2.convertScaleAbs(samples, alpha=255 / full_scale(samples))
    return scaled.reshape(samples.shape)


def has_alpha(samples: Samples) -> bool:
    return samples.ndim == 3 and samples.shape[2] in (2, 4)


def to_colour(samples: Samples) -> U8:
    """8-bit RGB, or RGBA if any pixel is transparent, with black under alpha 0."""
    pixels: Any = to_uint8(samples)
    if pixels.ndim == 2:
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB))
    if pixels.shape[2] == 3:
        return pixels
    if pixels.shape[2] == 2:
        pixels = pixels.take([0, 0, 0, 1], axis=2)
    alpha = cv2.extractChannel(pixels, 3)
    if alpha.min() == 255:
        return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB))
    return np.asarray(cv2.copyTo(pixels, alpha))
