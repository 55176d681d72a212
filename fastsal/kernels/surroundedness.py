"""Boolean-map surroundedness (transfer paper, Eq. 1) without one flood fill a threshold.

A pixel at or below a threshold is flooded from a border when some path to that border never rises
above the threshold. So the thresholds that leave it surrounded lie between its own level and the
lowest pass to the border: the reconstruction by erosion. The inverted channel gives the other
polarity. Two polarities × four borders × four channels are the 32 byte lanes of one vector, and
all are reconstructed at once by Vincent's hybrid (1993): sweeps, then a queue.
"""

import numpy as np

from fastsal.arrays import F32, I32, U8
from fastsal.kernels.jit import inline, kernel
from fastsal.kernels.simd import (
    LANES,
    Vector,
    bits,
    convert,
    iota,
    load,
    load_first,
    pick,
    splat,
    store,
    store_first,
    view,
    where,
)

CHANNELS = 4
_BYTES = 32
_MAX_SWEEPS = 6
_TOP, _LEFT, _RIGHT, _BOTTOM = range(4)


@inline
def _ground(levels: U8, pixel: int) -> Vector:
    """A pixel's levels in all lanes. Lane = 16 × inverted + 4 × border + channel."""
    inverted = convert(where(iota(_BYTES) < 16, splat(np.int32(0), _BYTES), 255), np.uint8)
    return pick(load(levels, CHANNELS * pixel, CHANNELS), 0, 1, _BYTES) ^ inverted


@inline
def _seed(levels: U8, passes: U8, border: int, pixels: range) -> None:
    for pixel in pixels:
        lanes = (iota(_BYTES) >> 2) & 3 == border
        current = load(passes, _BYTES * pixel, _BYTES)
        store(passes, _BYTES * pixel, where(lanes, _ground(levels, pixel), current))


@inline
def _sweep(levels: U8, passes: U8, changed: U8, direction: int) -> int:
    """Lower each pass by way of the two neighbours behind it. Returns how many pixels changed."""
    height, width = passes.shape[0] - 2, passes.shape[1] - 2
    pitch, count = width + 2, 0
    for y in range(height):
        pixel = (y + 1) * pitch + 1 if direction > 0 else (height - y) * pitch + width
        previous = splat(np.uint8(255), _BYTES)
        for _ in range(width):
            current = load(passes, _BYTES * pixel, _BYTES)
            behind = min(current, load(passes, _BYTES * (pixel - direction * pitch), _BYTES))
            previous = max(_ground(levels, pixel), min(behind, previous))
            store(passes, _BYTES * pixel, previous)
            differs = bits(previous != current) != 0
            changed[np.uintp(pixel)] = differs
            count += differs
            pixel += direction
    return count


@inline
def _drain(levels: U8, passes: U8, queued: U8, queue: I32) -> None:
    """Pass on the changes of the queued pixels until none is left. The frame is never lowered."""
    pitch, wrap = passes.shape[1], len(queue) - 1
    head = tail = 0
    for pixel in range(len(queued)):
        queue[tail] = pixel
        tail += queued[pixel] == 1
    while head != tail:
        source = queue[head & wrap]
        head += 1
        queued[source] = 0
        offer = load(passes, _BYTES * source, _BYTES)
        for pixel in (source + 1, source + pitch, source - 1, source - pitch):
            state = queued[np.uintp(pixel)]
            current = load(passes, _BYTES * pixel, _BYTES)
            lowered = min(current, max(offer, _ground(levels, pixel)))
            store(passes, _BYTES * pixel, lowered if state < 2 else current)
            joins = (bits(lowered != current) != 0) & (state == 0)
            queue[tail & wrap] = pixel
            queued[np.uintp(pixel)] = state | joins
            tail += joins


@kernel
def count_surrounded(channels: F32, low: F32, span: F32, steps: int) -> F32:
    """(4, height, width): how many Boolean maps cut each pixel off from each border.

    The borders are top, left, right and bottom. `channels` is (c ≤ 4, height, width), and a
    value's level is `int((value - low[c]) * steps / span[c])`, at most `steps` − 1.
    """
    _, height, width = channels.shape
    pitch, size = width + 2, (height + 2) * (width + 2)
    levels = np.zeros((height + 2, pitch, CHANNELS), np.uint8)
    passes = np.full((height + 2, pitch, _BYTES), 255, np.uint8)
    queued = np.full(size, 2, np.uint8)  # 2 marks the frame
    for y in range(height):
        for x in range(0, width, LANES):
            packed = splat(np.int32(0), LANES)
            for c in range(len(channels)):
                values = load_first(channels, (c, y, x), LANES, width - x)
                level = convert((values - low[c]) * steps / span[c], np.int32)
                packed |= min(level, steps - 1) << 8 * c
            store_first(levels, (y + 1, x + 1, 0), view(packed, np.uint8), CHANNELS * (width - x))
    first, last = pitch + 1, height * pitch + width
    _seed(levels, passes, _TOP, range(first, first + width))
    _seed(levels, passes, _LEFT, range(first, last + 1, pitch))
    _seed(levels, passes, _RIGHT, range(last, first - 1, -pitch))
    _seed(levels, passes, _BOTTOM, range(last, last - width, -1))

    for sweep in range(_MAX_SWEEPS):
        changes = _sweep(levels, passes, queued, -1 if sweep % 2 else 1)
        if sweep > 0 and 16 * changes < size:
            break
    capacity = 2
    while capacity <= size:
        capacity *= 2
    _drain(levels, passes, queued, np.empty(capacity, np.int32))

    counts = np.empty((4, height, width), np.float32)
    for y in range(height):
        for x in range(width):
            both = load(passes, (y + 1, x + 1, 0), _BYTES)
            # Lowest pass − highest valley; they enclose the pixel's level, so this cannot wrap.
            spans = view(pick(both, 0, 1, 16) - (255 - pick(both, 16, 1, 16)), np.uint32)
            pairs = (spans & 0x00FF00FF) + ((spans >> 8) & 0x00FF00FF)
            sums = convert(convert((pairs & 0xFFFF) + (pairs >> 16), np.int32), np.float32)
            store(counts, (0, y, x), pick(sums, 0, 1, 1))
            store(counts, (1, y, x), pick(sums, 1, 1, 1))
            store(counts, (2, y, x), pick(sums, 2, 1, 1))
            store(counts, (3, y, x), pick(sums, 3, 1, 1))
    return counts
