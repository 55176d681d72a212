"""Shrinking by area averaging. OpenCV's is several times slower unless the factor is whole."""

import numpy as np

from fastsal.arrays import F32, I32, U8
from fastsal.kernels.jit import kernel
from fastsal.kernels.simd import convert, load, splat, store


@kernel
def _coverage(source: int, target: int) -> tuple[I32, F32]:
    """For each target pixel, its first source pixel and the share of each from there on."""
    scale = source / target
    taps = min(source, source // target + (2 if source % target else 0))
    first = np.empty(target, np.int32)
    shares = np.empty((target, taps), np.float32)
    for i in range(target):
        first[i] = min(i * source // target, source - taps)
        for tap in range(taps):
            left = first[i] + tap
            overlap = min(left + 1.0, (i + 1) * scale) - max(float(left), i * scale)
            shares[i, tap] = overlap / scale if overlap > 1e-6 else 0.0
    return first, shares


@kernel
def area_resize(rgb: U8, width: int, height: int) -> U8:
    """Each pixel of the result is the mean of the part of `rgb` that it covers."""
    top, row_shares = _coverage(rgb.shape[0], height)
    left, column_shares = _coverage(rgb.shape[1], width)
    length = 3 * rgb.shape[1]
    rows = rgb.reshape(rgb.shape[0], length)
    # A pixel travels as four lanes; the spare one needs a spare item at the end of each buffer.
    blend = np.empty(length + 1, np.float32)
    out = np.empty(3 * width * height + 1, np.uint8)
    for y in range(height):
        for i in range(length + 1):
            blend[i] = 0
        for tap in range(row_shares.shape[1]):
            share, row = row_shares[y, tap], rows[top[y] + tap]
            if share > 0:
                for i in range(length):
                    blend[i] += share * np.float32(row[i])
        for x in range(width):
            pixel = splat(np.float32(0.5), 4)
            for tap in range(column_shares.shape[1]):
                pixel += load(blend, 3 * (left[x] + tap), 4) * column_shares[x, tap]
            store(out, 3 * (y * width + x), convert(convert(pixel, np.int32), np.uint8))
    return out[:-1].reshape(height, width, 3)
