"""Every score of one map against one mask."""

from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from fastsal.arrays import F64, Bool
from fastsal.kernels.tallies import LEVELS, centroid, count_selected, quadrant_moments
from fastsal.kernels.weighted_errors import BLUR_RADIUS, REACH, spread_errors

Value = TypeVar("Value", float, F64)

_EPS = float(np.spacing(1.0))
_BLUR = cv2.getGaussianKernel(2 * BLUR_RADIUS + 1, 5, cv2.CV_32F)
# A false positive costs up to twice as much far from the object. Distance 0 is the object itself.
_WEIGHTS = (2 - 0.5 ** (np.sqrt(np.arange(REACH**2 + 1)) / 5)).astype(np.float32)
_WEIGHTS[0] = 0


class Curves(NamedTuple):
    """Scores at each threshold t from 0 to 255, which selects the pixels of level t and above."""

    precision: F64
    recall: F64
    f: F64
    e: F64
    false_positive_rate: F64


class Row(NamedTuple):
    """The scores of one image. `Scores` describes them."""

    mae: float
    adaptive_precision: float
    adaptive_recall: float
    adaptive_f: float
    weighted_precision: float
    weighted_recall: float
    weighted_f: float
    weighted_f_03: float
    s_measure: float
    adaptive_e: float
    auc: float
    foreground: float
    """The share of the mask that is foreground."""


def measure(values: F64, mask: Bool, beta2: float, weighted_beta2: float) -> tuple[Row, Curves]:
    """Score a map in [0, 1] against a mask of its shape. Both are writable and C-contiguous."""
    split_x, split_y = (round(mean) + 1 for mean in centroid(mask))
    sums, flat = quadrant_moments(values, mask, split_x, split_y)
    (outside, sum_outside, _), (inside, sum_inside, _) = sums.sum(axis=0).tolist()

    # The adaptive threshold, twice the mean, rides along as one more point of each curve.
    adaptive = min(2 * (sum_inside + sum_outside) / mask.size, 1.0)
    false_alarms, hits = count_selected(values, mask, adaptive).astype(np.float64)
    precision = hits / np.maximum(hits + false_alarms, 1)
    recall = hits / max(inside, 1)
    f = f_measure(precision, recall, beta2)
    e = _e_measure(hits, false_alarms, inside, outside)
    fallout = false_alarms / max(outside, 1)
    curves = Curves(*(curve[:LEVELS] for curve in (precision, recall, f, e, fallout)))

    weighted = _weighted_precision_and_recall(values, mask) if inside else (0.0, 0.0)
    row = Row(
        mae=(sum_outside + (inside - sum_inside)) / mask.size,
        adaptive_precision=precision[LEVELS],
        adaptive_recall=recall[LEVELS],
        adaptive_f=f[LEVELS],
        weighted_precision=weighted[0],
        weighted_recall=weighted[1],
        weighted_f=f_measure(*weighted, weighted_beta2),
        weighted_f_03=f_measure(*weighted, 0.3),
        s_measure=_s_measure(sums, flat),
        adaptive_e=e[LEVELS],
        auc=_area_under_roc(curves) if inside and outside else 0.5,
        foreground=inside / mask.size,
    )
    return row, curves


def f_measure(precision: Value, recall: Value, beta2: float) -> Value:
    """The weighted harmonic mean of precision and recall; 0 where either is."""
    return (1 + beta2) * precision * recall / (beta2 * precision + recall + _EPS)


def _area_under_roc(curves: Curves) -> float:
    x, y = np.append(curves.false_positive_rate, 0), np.append(curves.recall, 0)
    return float(-np.trapezoid(y, x))


def _weighted_precision_and_recall(values: F64, mask: Bool) -> tuple[float, float]:
    """Margolin, Zelnik-Manor and Tal 2014: a miss counts no more than those around it."""
    errors, false_positives = spread_errors(values, mask, _WEIGHTS)
    blurred = cv2.sepFilter2D(errors, -1, _BLUR, _BLUR, borderType=cv2.BORDER_CONSTANT)
    misses = np.minimum(errors, blurred, out=blurred)
    recall = 1 - cv2.mean(misses, mask.view(np.uint8))[0]
    true_positives = recall * np.count_nonzero(mask)
    return true_positives / (true_positives + false_positives + _EPS), recall


def _e_measure(hits: F64, false_alarms: F64, inside: float, outside: float) -> F64:
    """Enhanced alignment (Fan et al. 2018). Two binary maps have only four kinds of pixel."""
    size = inside + outside
    selected = hits + false_alarms
    if inside and outside:
        counts = np.array([[outside - false_alarms, false_alarms], [inside - hits, hits]])
        labels = np.array([[0.0], [1.0]])
        centred_map, centred_mask = labels - selected / size, labels[:, None] - inside / size
        alignment = 2 * centred_map * centred_mask / (centred_map**2 + centred_mask**2 + _EPS)
        total = (counts * (alignment + 1) ** 2 / 4).sum(axis=(0, 1))
    else:
        total = selected if inside else size - selected
    return total / max(size - 1, 1)  # not `size`: published figures come from this divisor


def _s_measure(sums: F64, flat: Bool) -> float:
    """Structure measure (Fan et al. 2017): half for the objects, half for the four quadrants."""
    background, foreground = sums.sum(axis=0).tolist()
    size = background[0] + foreground[0]
    if not foreground[0]:
        return 1 - background[1] / size
    if not background[0]:
        return foreground[1] / size
    objects = _object_similarity(*background, label=0) + _object_similarity(*foreground, label=1)
    quadrants = sum(map(_quadrant_similarity, sums.tolist(), flat))
    return max((objects + quadrants) / (2 * size), 0.0)


def _object_similarity(count: float, total: float, squares: float, *, label: int) -> float:
    """How uniformly right the map is on one label's pixels, times their number."""
    mean = total / count
    deviation = (max(squares - total * mean, 0) / max(count - 1, 1)) ** 0.5
    right = mean if label else 1 - mean
    return count * 2 * right / (right**2 + 1 + deviation)


def _quadrant_similarity(sums: list[list[float]], flat: bool) -> float:
    """The structural similarity of the map x and the mask y in a quadrant, times its area."""
    (outside, sum_outside, squares_outside), (inside, sum_inside, squares_inside) = sums
    size = inside + outside
    if not (inside and outside):
        return size if flat else 0.0
    x, y = (sum_inside + sum_outside) / size, inside / size
    covariance = (sum_inside - size * x * y) / (size - 1)
    variances = (squares_inside + squares_outside + inside - size * (x * x + y * y)) / (size - 1)
    return size * 4 * x * y * covariance / ((x * x + y * y) * variances + _EPS)
