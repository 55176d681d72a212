"""Bringing an image to a working size."""

import math

import cv2
import numpy as np

from fastsal.arrays import U8, Size
from fastsal.kernels.area_resize import area_resize


def fit(size: Size, pixels: int) -> Size:
    """A size of the same shape that has about `pixels` pixels."""
    scale = math.sqrt(pixels / (size[0] * size[1]))
    width, height = (min(max(round(side * scale), 1), pixels) for side in size)
    return width, height


def resize(rgb: U8, size: Size) -> U8:
    """`rgb` at `size`: itself if it has that size, averaged if it shrinks, else interpolated."""
    height, width = rgb.shape[:2]
    if (width, height) == size:
        return rgb
    if size[0] >= width and size[1] >= height:
        return np.asarray(cv2.resize(rgb, size, interpolation=cv2.INTER_LINEAR))
    return area_resize(rgb, *size)
