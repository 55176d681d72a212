"""The counts and sums over a map's pixels from which its unweighted scores follow."""

import numpy as np

from fastsal.arrays import F64, I64, Bool
from fastsal.kernels.jit import inline, kernel

LEVELS = 256


@kernel
def centroid(mask: Bool) -> tuple[float, float]:
    """The mean (x, y) of the foreground; (0, 0) if there is none."""
    count = sum_x = sum_y = 0
    for y in range(mask.shape[0]):
        row = mask[y]
        in_row = 0
        for x in range(len(row)):
            in_row += row[x]
            sum_x += x if row[x] else 0
        count += in_row
        sum_y += y * in_row
    return sum_x / max(count, 1), sum_y / max(count, 1)


@inline
def _add_moments(values: F64, mask: Bool, reference: float, sums: F64) -> int:
    """Add one row to `sums`, and return how many of its values differ from `reference`."""
    inside = total_in = squares_in = total_out = squares_out = 0.0
    different = 0
    for x in range(len(values)):
        label = np.float64(mask[x])
        value_in = values[x] * label
        value_out = values[x] - value_in
        inside += label
        total_in += value_in
        squares_in += value_in * value_in
        total_out += value_out
        squares_out += value_out * value_out
        different += values[x] != reference
    sums[0, 0] += len(values) - inside
    sums[0, 1] += total_out
    sums[0, 2] += squares_out
    sums[1, 0] += inside
    sums[1, 1] += total_in
    sums[1, 2] += squares_in
    return different


@kernel
def quadrant_moments(values: F64, mask: Bool, split_x: int, split_y: int) -> tuple[F64, Bool]:
    """Sums over the four rectangles that meet at a split, in reading order.

    Returns the sums of 1, v and v² by (quadrant, label, power), and whether each quadrant is flat,
    which rounded sums cannot tell.
    """
    height, width = values.shape
    sums = np.zeros((4, 2, 3))
    flat = np.ones(4, np.bool_)
    for y in range(height):
        top = 0 if y < split_y else split_y
        for side in range(2 if split_x < width else 1):
            left, right = (split_x, width) if side else (0, split_x)
            quadrant = 2 * (y >= split_y) + side
            row, labels = values[y][left:right], mask[y][left:right]
            if _add_moments(row, labels, values[top, left], sums[quadrant]):
                flat[quadrant] = False
    return sums, flat


@kernel
def count_selected(values: F64, mask: Bool, threshold: float) -> I64:
    """How many background (row 0) and foreground (row 1) pixels each threshold selects.

    Column t counts the pixels with `255 * value >= t`; one more counts `value >= threshold`.
    """
    counts = np.zeros((2, LEVELS + 1), np.int64)
    bins = np.empty(values.shape[1], np.uint16)
    histogram = counts.ravel()
    selected = hits = 0
    for y in range(values.shape[0]):
        row, labels = values[y], mask[y]
        for x in range(len(row)):
            bins[x] = np.int32(row[x] * (LEVELS - 1)) + (LEVELS + 1) * labels[x]
            selected += row[x] >= threshold
            hits += (row[x] >= threshold) & labels[x]
        for x in range(len(row)):
            histogram[bins[x]] += 1
    for label in range(2):
        for level in range(LEVELS - 2, -1, -1):
            counts[label, level] += counts[label, level + 1]
    counts[0, LEVELS] = selected - hits
    counts[1, LEVELS] = hits
    return counts
