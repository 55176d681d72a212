"""Histograms of regions, and the arithmetic that compares them."""

import numpy as np

from fastsal.arrays import F32, I32, U8
from fastsal.kernels.jit import kernel


@kernel
def colour_codes(rgb: U8, levels: int) -> I32:
    """Each pixel's cell in the RGB cube, cut into `levels` slices a channel."""
    height, width, _ = rgb.shape
    codes = np.empty(height * width, np.int32)
    flat = rgb.reshape(rgb.size)
    steps = np.int32(levels)
    for i in range(len(codes)):
        red, green, blue = flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]
        codes[i] = ((red * steps >> 8) * steps + (green * steps >> 8)) * steps + (blue * steps >> 8)
    return codes.reshape(height, width)


@kernel
def region_histograms(labels: I32, count: int, codes: I32, bins: int) -> F32:
    """(count, bins): how many pixels of each region have each code."""
    histograms = np.zeros((count, bins), np.float32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            histograms[np.uintp(labels[y, x]), np.uintp(codes[y, x])] += np.float32(1)
    return histograms


@kernel
def sparse_product(left: F32, right: F32) -> F32:
    """The matrix product, skipping the zeros of `left`."""
    product = np.zeros((len(left), right.shape[1]), np.float32)
    for i in range(len(left)):
        for k in range(len(right)):
            weight = left[i, k]
            if weight:
                for j in range(right.shape[1]):
                    product[i, j] += weight * right[k, j]
    return product
