"""The colour guided filter (He et al. 2013), split to be fitted small and applied large."""

import numpy as np

from fastsal.arrays import F32, U8
from fastsal.kernels.box_filter import BLOCK, box_filter, window_means
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.memory import aligned
from fastsal.kernels.simd import LANES, Vector, convert, load, load_first, pick, store, store_first

_BYTES = 3 * LANES
_MOMENTS = 13


@inline
def _colours(rgb: U8, pixel: int, count: int) -> tuple[Vector, Vector, Vector]:
    """R, G and B in [−½, ½]: centring keeps variances accurate in float32."""
    pixels = load_first(rgb, 3 * pixel, _BYTES, 3 * count)
    return (
        convert(pick(pixels, 0, 3, LANES), np.float32) * (1 / 255) - 0.5,
        convert(pick(pixels, 1, 3, LANES), np.float32) * (1 / 255) - 0.5,
        convert(pick(pixels, 2, 3, LANES), np.float32) * (1 / 255) - 0.5,
    )


@inline
def _store_moments(rgb: U8, values: F32, y: int, window: F32, slot: int) -> None:
    width = values.shape[1]
    for x in range(0, width, LANES):
        r, g, b = _colours(rgb, y * width + x, width - x)
        p = load_first(values, (y, x), LANES, width - x)
        moments = r, g, b, p, r * p, g * p, b * p, r * r, r * g, r * b, g * g, g * b, b * b
        for m in range(_MOMENTS):
            store(window, (m, slot, x), moments[m])


@inline
def _regress(means: F32, x: int, eps: float) -> tuple[Vector, Vector, Vector, Vector]:
    """Solve (covariance + eps·I) slopes = cov(colour, p) by elimination, and add the offset."""
    r, g = load(means, (0, x), LANES), load(means, (1, x), LANES)
    b, p = load(means, (2, x), LANES), load(means, (3, x), LANES)
    rp, gp = load(means, (4, x), LANES) - r * p, load(means, (5, x), LANES) - g * p
    bp, rr = load(means, (6, x), LANES) - b * p, load(means, (7, x), LANES) - r * r + eps
    rg, rb = load(means, (8, x), LANES) - r * g, load(means, (9, x), LANES) - r * b
    gg, gb = load(means, (10, x), LANES) - g * g + eps, load(means, (11, x), LANES) - g * b
    bb = load(means, (12, x), LANES) - b * b + eps
    over_r = 1 / rr
    gg, gb, gp = gg - rg * rg * over_r, gb - rg * rb * over_r, gp - rg * rp * over_r
    bb, bp = bb - rb * rb * over_r, bp - rb * rp * over_r
    slope_b = (bp * gg - gb * gp) / (bb * gg - gb * gb)
    slope_g = (gp - gb * slope_b) / gg
    slope_r = (rp - rg * slope_g - rb * slope_b) * over_r
    return slope_r, slope_g, slope_b, p - slope_r * r - slope_g * g - slope_b * b


@kernel
def fit_guided(rgb: U8, values: F32, radius: int, eps: float) -> F32:
    """(4, height, width): slopes along R, G and B, and an offset, that give `values` locally."""
    height, width = values.shape
    taps, padded = 2 * radius + 1, -(-width // BLOCK) * BLOCK
    model = aligned(4, height, width)
    # A few rows at a time: thirteen whole planes would cost more in page faults than in arithmetic.
    window, means = aligned(_MOMENTS, taps, padded), aligned(1, _MOMENTS, padded)[0]
    window.fill(0)
    means.fill(0)
    sums = np.empty((_MOMENTS, padded + 2 * radius), np.float32)
    for y in range(-2 * radius, height):
        _store_moments(rgb, values, min(max(y + radius, 0), height - 1), window, y % taps)
        if y < 0:
            continue
        for m in range(_MOMENTS):
            for x in range(0, width, BLOCK):
                total = load(window, (m, 0, x), BLOCK)
                for slot in range(1, taps):
                    total += load(window, (m, slot, x), BLOCK)
                store(sums, (m, radius + x), total)
        for m in range(_MOMENTS):
            window_means(sums, m, radius, width, means, m * padded)
        for x in range(0, width, LANES):
            fitted = _regress(means, x, eps)
            for plane in range(4):
                store_first(model, (plane, y, x), fitted[plane], width - x)
    box_filter(model, radius)
    return model


@inline
def _between(model: F32, plane: int, rows: tuple[int, int, np.float32], x: int) -> Vector:
    above, below, share = rows
    upper = load_first(model, (plane, above, x), LANES, model.shape[2] - x)
    return upper + (load_first(model, (plane, below, x), LANES, model.shape[2] - x) - upper) * share


@kernel
def apply_guided(rgb: U8, model: F32) -> F32:
    """Evaluate a model on `rgb`, clipped to [0, 1]. It has rgb's width; rows are interpolated."""
    height, width, _ = rgb.shape
    last = model.shape[1] - 1
    out = np.empty((height, width), np.float32)
    for y in range(height):
        position = max((y + 0.5) * (last + 1) / height - 0.5, 0.0)
        rows = int(position), min(int(position) + 1, last), np.float32(position - int(position))
        for x in range(0, width, LANES):
            r, g, b = _colours(rgb, y * width + x, width - x)
            value = _between(model, 3, rows, x) + _between(model, 0, rows, x) * r
            value += _between(model, 1, rows, x) * g + _between(model, 2, rows, x) * b
            store_first(out, (y, x), min(max(value, 0.0), 1.0), width - x)
    return out
