"""Functions of float32 vectors. Calls to libm would keep a loop scalar."""

import numpy as np

from fastsal.kernels.jit import inline
from fastsal.kernels.simd import Vector, convert, view


@inline
def exp(x: Vector) -> Vector:
    """e**x within 1e-5 of its value. Powers are clamped to ±60, which keeps denormals away."""
    power = min(max(x, -60.0), 60.0) * 1.4426950408889634  # of two
    biased = convert(power + 127.5, np.int32)
    rest = (power - convert(biased - 127, np.float32)) * 0.6931471805599453  # in ±ln(2)/2
    series = 1 + rest * (1 + rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest * (1 / 120)))))
    return series * view(biased << 23, np.float32)


@inline
def cbrt(x: Vector) -> Vector:
    """The cube root of positive x, within 1e-5 of its value."""
    # A third of the exponent's bits guesses x**(-1/3); Newton's steps for it need no division.
    third = convert(convert(view(x, np.int32), np.float32) * (1 / 3), np.int32)
    inverse = view(0x54A21D2A - third, np.float32)
    for _ in range(3):
        inverse = inverse * (4 / 3 - (x * (1 / 3)) * inverse * (inverse * inverse))
    return x * inverse * inverse
