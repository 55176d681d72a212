"""From a map at working size to one at the photo's size."""

import cv2
import numpy as np

from fastsal.arrays import F32, U8
from fastsal.kernels.guided_filter import apply_guided, fit_guided
from fastsal.stages.estimate import Estimate


def fit_colour_model(rgb: U8, saliency: F32, *, radius: int = 2, eps: float = 1e-3) -> F32:
    """The guided filter of `saliency` by `rgb`, of equal size, as a model for `enlarge`.

    Colours count from 0 to 1, so edges much weaker than the root of `eps` are smoothed over. The
    model is linear in `saliency`, which may leave [0, 1]: only the result is clipped.
    """
    return fit_guided(rgb, np.ascontiguousarray(saliency, np.float32), radius, float(eps))


def apply_colour_model(rgb: U8, model: F32) -> F32:
    """The map that a colour model of any size gives on `rgb`."""
    planes, rows, columns = model.shape
    width = rgb.shape[1]
    if columns != width:
        wide = cv2.resize(model.reshape(planes * rows, columns), (width, planes * rows))
        model = np.asarray(wide, np.float32).reshape(planes, rows, width)
    return apply_guided(rgb, model)


def enlarge(estimate: Estimate, rgb: U8) -> F32:
    """The map at the size of `rgb`, along its edges if the estimate has a colour model."""
    if (model := estimate.colour_model) is not None:
        return apply_colour_model(rgb, model() if callable(model) else model)
    resized = np.asarray(cv2.resize(estimate.map, (rgb.shape[1], rgb.shape[0])), np.float32)
    return resized.clip(0, 1, out=resized)
