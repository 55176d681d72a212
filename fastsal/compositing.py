"""Pictures made of a photo and its map."""

import cv2
import numpy as np
from PIL import Image

from fastsal.arrays import F32, U8
from fastsal.images import to_uint8

EDGE_SOFTNESS = 0.5
"""A cut-out fades over this share of the way from the threshold to 0 or 1, on each side of it."""

_HEAT_SHARE = 0.55


def matte(saliency: F32, threshold: float | None) -> U8:
    """Alpha that is solid inside the subject, clear outside it, and smooth across its edge."""
    if threshold is None:
        return np.zeros(saliency.shape, np.uint8)
    reach = EDGE_SOFTNESS * min(threshold, 1 - threshold)
    ramp = np.interp(np.linspace(0, 1, 256), (threshold - reach, threshold + reach), (0, 1))
    smoothstep = np.rint(255 * ramp * ramp * (3 - 2 * ramp)).astype(np.uint8)
    return np.asarray(cv2.LUT(to_uint8(saliency), smoothstep))


def cut_out(pixels: U8, alpha: U8) -> Image.Image:
    """RGB or RGBA `pixels` with their opacity scaled by `alpha`. What is cut away is erased."""
    if pixels.shape[2] == 4:
        alpha = np.asarray(cv2.multiply(alpha, cv2.extractChannel(pixels, 3), scale=1 / 255))
    kept = cv2.copyTo(pixels, alpha)
    rgba = kept if pixels.shape[2] == 4 else cv2.cvtColor(kept, cv2.COLOR_RGB2RGBA)
    return Image.fromarray(cv2.insertChannel(alpha, rgba, 3))


def heat_overlay(rgb: U8, saliency: F32) -> Image.Image:
    """The map in false colour over the photo."""
    heat = cv2.applyColorMap(to_uint8(saliency), cv2.COLORMAP_INFERNO)
    heat = cv2.cvtColor(heat, cv2.COLOR_BGR2RGB, heat)
    return Image.fromarray(cv2.addWeighted(heat, _HEAT_SHARE, rgb, 1 - _HEAT_SHARE, 0, heat))
