"""Gaussian mixtures of colours with full covariances, fitted by expectation-maximisation.

Samples are (3, n) planes. A mixture has a row a component: the mean; the six entries of the lower
triangle W for which the density is `scale * exp(-|W (x - mean)|²)`; and the log of that scale.
"""

import math

import numpy as np

from fastsal.arrays import F32, F64, Bool
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import (
    LANES,
    Vector,
    bits,
    load,
    load_first,
    splat,
    store,
    store_first,
)
from fastsal.kernels.vectormath import exp

Colour = tuple[Vector, Vector, Vector]

_LOG_SCALE = 9
_ABSENT = -1e30


@inline
def _colours(planes: F32, start: int) -> Colour:
    size = planes.size // 3
    return (
        load_first(planes, start, LANES, size - start),
        load_first(planes, size + start, LANES, size - start),
        load_first(planes, 2 * size + start, LANES, size - start),
    )


@inline
def _log_density(row: F32, colour: Colour) -> Vector:
    x, y, z = colour[0] - row[0], colour[1] - row[1], colour[2] - row[2]
    u, v, w = row[3] * x, row[4] * x + row[5] * y, row[6] * x + row[7] * y + row[8] * z
    return row[_LOG_SCALE] - u * u - v * v - w * w


@inline
def _densities(mixture: F32, colour: Colour, out: F32) -> Vector:
    """Write each component's density to `out`, and return their sum.

    All are relative to the greatest, so that colours far from every component do not underflow.
    """
    peak = splat(np.float32(_ABSENT), LANES)
    for k in range(len(mixture)):
        log_density = _log_density(mixture[k], colour)
        store(out, (k, 0), log_density)
        peak = max(peak, log_density)
    total = splat(np.float32(0), LANES)
    for k in range(len(mixture)):
        density = exp(load(out, (k, 0), LANES) - peak)
        store(out, (k, 0), density)
        total += density
    return total


@kernel
def _moments(samples: F32, share: F32, out: F64) -> None:
    """The total share, then the mean, then the covariance's xx, yy, zz, xy, xz and yz."""
    xs, ys, zs = samples[0], samples[1], samples[2]
    total = mx = my = mz = xx = yy = zz = xy = xz = yz = np.float32(0)
    for i in range(share.size):
        total += share[i]
        mx += share[i] * xs[i]
        my += share[i] * ys[i]
        mz += share[i] * zs[i]
    scale = np.float32(1) / max(total, np.float32(1e-10))
    mx, my, mz = mx * scale, my * scale, mz * scale
    for i in range(share.size):
        x, y, z = xs[i] - mx, ys[i] - my, zs[i] - mz
        xx += share[i] * x * x
        yy += share[i] * y * y
        zz += share[i] * z * z
        xy += share[i] * x * y
        xz += share[i] * x * z
        yz += share[i] * y * z
    out[0], out[1], out[2], out[3] = total, mx, my, mz
    for i, scatter in enumerate((xx, yy, zz, xy, xz, yz)):
        out[4 + i] = scatter * scale


@inline
def _set_component(row: F32, moments: F64, count: int, min_variance: float) -> None:
    # The covariance's Cholesky factor is [[a, 0, 0], [b, c, 0], [d, e, f]].
    a = math.sqrt(moments[4] + min_variance)
    b, d = moments[7] / a, moments[8] / a
    c = math.sqrt(max(moments[5] - b * b, 0.0) + min_variance)
    e = (moments[9] - b * d) / c
    f = math.sqrt(max(moments[6] - d * d - e * e, 0.0) + min_variance)
    row[0], row[1], row[2] = moments[1], moments[2], moments[3]
    inverse = 1 / a, -b / (a * c), 1 / c, (b * e - c * d) / (a * c * f), -e / (c * f), 1 / f
    for i, entry in enumerate(inverse):
        row[3 + i] = entry * math.sqrt(0.5)
    scale = moments[0] / count / (a * c * f * (2 * math.pi) ** 1.5)
    row[_LOG_SCALE] = math.log(scale) if moments[0] > 1e-6 else _ABSENT


@kernel
def split_samples(samples: F32, components: int) -> F32:
    """(components, n) shares of 0 or 1: the cluster of most scatter is halved again and again."""
    shares = np.zeros((components, samples.shape[1]), np.float32)
    moments = np.zeros((components, 10), np.float64)
    shares[0] = 1
    _moments(samples, shares[0], moments[0])
    for new in range(1, components):
        old = channel = 0
        for k in range(new):
            for c in range(3):
                if moments[k, 0] * moments[k, 4 + c] > moments[old, 0] * moments[old, 4 + channel]:
                    old, channel = k, c
        values, mean = samples[channel], np.float32(moments[old, 1 + channel])
        for i in range(values.size):
            shares[new, i] = shares[old, i] * np.float32(values[i] > mean)
            shares[old, i] -= shares[new, i]
        for k in (old, new):
            _moments(samples, shares[k], moments[k])
    return shares


@kernel
def fit_mixture(samples: F32, shares: F32, min_variance: float, rounds: int) -> F32:
    """The mixture after `rounds` of EM from the given shares, which it overwrites."""
    components, count = shares.shape
    mixture = np.empty((components, 10), np.float32)
    moments, densities = np.empty(10, np.float64), np.empty((components, LANES), np.float32)
    for done in range(rounds + 1):
        for k in range(components):
            _moments(samples, shares[k], moments)
            _set_component(mixture[k], moments, count, min_variance)
        for i in range(0, count if done < rounds else 0, LANES):
            scale = 1 / _densities(mixture, _colours(samples, i), densities)
            for k in range(components):
                # The floor keeps products of shares away from slow denormal numbers.
                share = max(load(densities, (k, 0), LANES) * scale, 1e-15)
                store_first(shares, (k, i), share, count - i)
    return mixture


@kernel
def first_mixture_share(lab: F32, mixtures: F32, wanted: Bool) -> F32:
    """p / (p + q) for the densities of two mixtures of equal size, stacked, at each wanted pixel.

    Other pixels get that or one half.
    """
    out = np.empty(wanted.shape, np.float32)
    densities = np.empty((len(mixtures), LANES), np.float32)
    flags = wanted.view(np.uint8)
    for i in range(0, out.size, LANES):
        share = splat(np.float32(0.5), LANES)
        if bits(load_first(flags, i, LANES, out.size - i) != 0):
            total = _densities(mixtures, _colours(lab, i), densities)
            first = splat(np.float32(0), LANES)
            for k in range(len(mixtures) // 2):
                first += load(densities, (k, 0), LANES)
            share = first / total
        store_first(out, i, share, out.size - i)
    return out
