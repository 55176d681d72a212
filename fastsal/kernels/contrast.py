"""Edge weights that fall with the contrast between neighbouring pixels."""

import numpy as np

from fastsal.arrays import F32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import LANES, load_first, splat, store_first, where
from fastsal.kernels.vectormath import exp

_NEGLIGIBLE = -9.0
"""Weights below this power of e become zero, which spares the cut many tiny paths."""


@inline
def _fill(lab: F32, step: int, sigma: float, out: F32) -> None:
    _, height, width = lab.shape
    for y in range(out.shape[0]):
        for x in range(0, out.shape[1], LANES):
            rest = out.shape[1] - x
            squared = splat(np.float32(0), LANES)
            for channel in range(3):
                i = (channel * height + y) * width + x
                change = load_first(lab, i + step, LANES, rest) - load_first(lab, i, LANES, rest)
                squared += change * change
            power = squared * (-0.5 / sigma**2)
            store_first(out, (y, x), where(power > _NEGLIGIBLE, exp(power), 0), rest)


@kernel
def contrast_weights(lab: F32, sigma: float) -> tuple[F32, F32]:
    """`exp(-distance² / 2σ²)` to the pixel on the right, and to the one below."""
    _, height, width = lab.shape
    right, down = (
        np.empty((height, width - 1), np.float32),
        np.empty((height - 1, width), np.float32),
    )
    _fill(lab, 1, sigma, right)
    _fill(lab, width, sigma, down)
    return right, down
