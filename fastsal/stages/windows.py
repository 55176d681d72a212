"""Confining work to the part of an image that needs it."""

import cv2
import numpy as np

from fastsal.arrays import Bool


def window_around(wanted: Bool, margin: int) -> tuple[slice, slice]:
    """The rows and columns within `margin` of the box around `wanted`, or of the first pixel."""
    x, y, width, height = cv2.boundingRect(wanted.view(np.uint8))
    return np.s_[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
