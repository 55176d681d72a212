"""Dense correspondence by Eq. 5 of the transfer paper, and the warp along it (§2.4)."""

import math

import cv2
import numpy as np

from fastsal.arrays import F32
from fastsal.kernels.flow import Energy, best_flow

_COARSEST_RADIUS = 10


def find_flow(a: F32, b: F32, max_shift: int, energy: Energy, sweeps: int, radius: int = 1) -> F32:
    """The (h, w, 2) flow from `a` to `b`, both (h, w, c), within `radius` of that at half size."""
    height, width = a.shape[:2]
    if max_shift <= _COARSEST_RADIUS:
        return best_flow(a, b, np.zeros((height, width, 2), np.float32), max_shift, energy, sweeps)
    half_a, half_b = (np.atleast_3d(np.asarray(cv2.pyrDown(image), np.float32)) for image in (a, b))
    doubled = energy._replace(shift_cost=2 * energy.shift_cost, smoothness=2 * energy.smoothness)
    coarse = find_flow(half_a, half_b, math.ceil(max_shift / 2), doubled, sweeps, 2)
    # Shifts of half a coarse pixel leave stray matches, which the narrow search could not undo.
    steady = cv2.merge([cv2.medianBlur(layer, 5) for layer in cv2.split(2 * coarse)])
    reach = max_shift - radius
    centres = cv2.resize(steady, (width, height)).round().clip(-reach, reach)
    return best_flow(a, b, centres, radius, energy, sweeps)


def warp(image: F32, flow: F32) -> F32:
    """What each pixel's flow points to in `image`, or the nearest pixel where that lies outside."""
    cells = np.indices(flow.shape[:2], np.float32)
    x, y = cells[1] + flow[..., 0], cells[0] + flow[..., 1]
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE))
