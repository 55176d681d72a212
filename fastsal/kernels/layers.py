"""The layers of a small neural network, on (height, width, channels) arrays.

So that tiles fit exactly, widths are multiples of 8 and output channels of 16. A graph has a
multiple of 32 nodes and channels.
"""

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.memory import aligned
from fastsal.kernels.simd import LANES, Vector, lanes_of, load, max_of, pick, splat, store, sum_of
from fastsal.kernels.tile import COLUMNS, ROWS, WIDE_COLUMNS, accumulate, repeat
from fastsal.kernels.vectormath import exp


@kernel
def _pad(x: F32) -> F32:
    height, width, channels = x.shape
    padded = np.zeros((height + 2, width + 2, channels), np.float32)
    for y in range(height):
        source, target = y * width * channels, ((y + 1) * (width + 2) + 1) * channels
        for i in range(0, width * channels, 8):
            store(padded, target + i, load(x, source + i, 8))
    return padded


@inline
def _halvings(skip: F32, width: int) -> int:
    count = 0
    while skip.shape[1] << count < width:
        count += 1
    return count


@inline
def _convolve_channels(
    source: F32, weights: F32, bias: Vector, stride: int, skip: F32, floor: float, out: F32, c: int
) -> None:
    """The output channels from `c` on, one for each lane of `bias`."""
    size, _, inputs, outputs = weights.shape
    step, pitch, depth = stride * inputs, source.shape[1] * inputs, size * inputs
    halvings = _halvings(skip, out.shape[1])
    for y in range(len(out)):
        for left in range(0, out.shape[1], ROWS):
            tile = repeat(bias)
            for row in range(size):
                at, bt = (y * stride + row) * pitch + left * step, row * depth * outputs + c
                tile = accumulate(tile, source, at, (step, 1), weights, bt, outputs, depth)
            for r in range(ROWS):
                extra = load(skip, (y >> halvings, (left + r) >> halvings, c), lanes_of(bias))
                store(out, (y, left + r, c), max(tile[r] + extra, floor))


@kernel
def convolve(x: F32, weights: F32, bias: F32, stride: int, skip: F32, floor: float) -> F32:
    """max(convolution of x + bias + skip, floor).

    `weights` is (size, size, inputs, outputs); above size 1, x gets a frame of zeros. `skip` may
    be smaller than the result by a power of two, and its pixels then repeat.
    """
    source = _pad(x) if len(weights) > 1 else x
    out = aligned(x.shape[0] // stride, x.shape[1] // stride, len(bias))
    wide = len(bias) - len(bias) % WIDE_COLUMNS
    for c in range(0, wide, WIDE_COLUMNS):
        start = load(bias, c, WIDE_COLUMNS)
        _convolve_channels(source, weights, start, stride, skip, floor, out, c)
    for c in range(wide, len(bias), COLUMNS):
        _convolve_channels(source, weights, load(bias, c, COLUMNS), stride, skip, floor, out, c)
    return out


@kernel
def average_similar(keys: F32, values: F32) -> F32:
    """Each node's mean of all `values`, weighted by exp(−squared distance between `keys`).

    −|a − b|² = 2 a·b − |b|² − |a|², and the last term cancels in the mean.
    """
    count, depth, channels = keys.shape[0] * keys.shape[1], keys.shape[2], values.shape[2]
    nodes = keys.reshape(count, depth)
    twice, norms = aligned(1, depth, count)[0], np.zeros(count, np.float32)
    for i in range(count):
        for k in range(depth):
            twice[k, i] = nodes[i, k] + nodes[i, k]
            norms[i] -= nodes[i, k] * nodes[i, k]
    out = np.empty(values.shape, np.float32)
    weights, totals = aligned(1, ROWS, count)[0], np.empty(ROWS, np.float32)
    zeros = repeat(splat(np.float32(0), WIDE_COLUMNS))
    for top in range(0, count, ROWS):
        for j in range(0, count, WIDE_COLUMNS):
            start = repeat(load(norms, j, WIDE_COLUMNS))
            tile = accumulate(start, keys, top * depth, (depth, 1), twice, j, count, depth)
            for r in range(ROWS):
                store(weights, (r, j), tile[r])
        for r in range(ROWS):
            highest = load(weights, (r, 0), LANES)
            for j in range(LANES, count, LANES):
                highest = max(highest, load(weights, (r, j), LANES))
            total, peak = splat(np.float32(0), LANES), max_of(highest)
            for j in range(0, count, LANES):
                weight = exp(load(weights, (r, j), LANES) - peak)
                store(weights, (r, j), weight)
                total += weight
            totals[r] = sum_of(total)
        for c in range(0, channels, WIDE_COLUMNS):
            tile = accumulate(zeros, weights, 0, (count, 1), values, c, channels, count)
            for r in range(ROWS):
                store(out, (top + r) * channels + c, tile[r] / totals[r])
    return out


@kernel
def pool_regions(x: F32, labels: I32, area: F32) -> F32:
    """The mean of `x` over each region. `area` has the shape of the regions' grid."""
    channels, flat = x.shape[2], labels.reshape(labels.size)
    means = np.zeros((*area.shape, channels), np.float32)
    for c in range(0, channels, LANES):
        for pixel in range(len(flat)):
            i = flat[pixel] * channels + c
            store(means, i, load(means, i, LANES) + load(x, pixel * channels + c, LANES))
        for region, pixels in enumerate(area.flat):
            i = region * channels + c
            store(means, i, load(means, i, LANES) / max(pixels, np.float32(1)))
    return means


@kernel
def paint_regions(x: F32, labels: I32, skip: F32) -> F32:
    """Each pixel takes its region's channels, plus `skip` as in `convolve`."""
    height, width = labels.shape
    channels, halvings = x.shape[2], _halvings(skip, width)
    out = aligned(height, width, channels)
    for c in range(0, channels, LANES):
        for y in range(height):
            for i in range(width):
                extra = load(skip, (y >> halvings, i >> halvings, c), LANES)
                store(out, (y, i, c), load(x, labels[y, i] * channels + c, LANES) + extra)
    return out


@kernel
def standardise(planes: F32, centres: F32, scales: F32) -> F32:
    """(planes − centres) × scales, with the channels moved from first to last."""
    channels, height, width = planes.shape
    out = np.empty((height, width, channels), np.float32)
    flat, size = out.reshape(out.size), height * width
    for c in range(channels):
        for i in range(0, size, LANES):
            values = (load(planes, c * size + i, LANES) - centres[c]) * scales[c]
            for lane in range(LANES):
                store(flat, (i + lane) * channels + c, pick(values, 0, 1, 1))
                values = pick(values, 1, 1, LANES)
    return out


@kernel
def unfold_quarters(x: F32) -> F32:
    """(2 height, 2 width): the first four channels of a pixel are its four quarters."""
    height, width, _ = x.shape
    out = np.empty((2 * height, 2 * width), np.float32)
    for y in range(2 * height):
        for i in range(width):
            store(out, (y, 2 * i), load(x, (y >> 1, i, 2 * (y & 1)), 2))
    return out
