"""sRGB to CIELab (D65), within 0.02 of the definition."""

import numpy as np

from fastsal.arrays import F32, U8
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, Vector, convert, load_first, pick, store_first, where
from fastsal.kernels.vectormath import cbrt

_BYTES = 3 * LANES


@inline
def _linear(byte: Vector) -> Vector:
    """Undo sRGB's gamma. The polynomial is a least-squares fit of ((v + 0.055) / 1.055) ** 2.4."""
    v = convert(byte, np.float32) * (1 / 255)
    high = 0.75727581 + v * (-0.51421103 + v * (0.30041349 - v * 0.080351641))
    curve = 0.00088494296 + v * (0.034105598 + v * (0.501831 + v * high))
    return where(v > 0.04045, curve, v * (1 / 12.92))


@inline
def _compress(t: Vector) -> Vector:
    return where(t > 0.008856, cbrt(max(t, 0.008856)), t * 7.787 + 16 / 116)


@kernel
def rgb_to_lab(rgb: U8) -> F32:
    """(3, height, width) planes of L, a and b from (height, width, 3) bytes."""
    height, width, _ = rgb.shape
    size = height * width
    lab = np.empty((3, height, width), np.float32)
    for i in range(0, size, LANES):
        pixels = load_first(rgb, 3 * i, _BYTES, 3 * (size - i))
        green = _linear(pick(pixels, 1, 3, LANES))
        # Relative to green, because each row of the matrix sums to 1: grey then has a = b = 0.
        red = _linear(pick(pixels, 0, 3, LANES)) - green
        blue = _linear(pick(pixels, 2, 3, LANES)) - green
        x = _compress(green + 0.433953 * red + 0.189828 * blue)
        y = _compress(green + 0.212671 * red + 0.072169 * blue)
        z = _compress(green + 0.017758 * red + 0.872766 * blue)
        store_first(lab, i, 116 * y - 16, size - i)
        store_first(lab, size + i, 500 * (x - y), size - i)
        store_first(lab, 2 * size + i, 200 * (y - z), size - i)
    return lab
