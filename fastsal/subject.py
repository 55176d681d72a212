"""From a map to the objects in it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from fastsal.arrays import F32, I32, I64, Size
from fastsal.geometry import Box
from fastsal.images import to_uint8
from fastsal.kernels.runs import region_shapes, run_starts

MIN_PEAK = 0.25
"""A map that stays below this shows no subject."""

MIN_SHARE = 0.1
"""An area with less than this share of the best one's saliency is a speck, not an object."""


@dataclass(frozen=True)
class SalientObject:
    """One connected part of the subject.

    Attributes
    ----------
    box : Box
        In the upright image's pixels.
    score : float
        Its share of the saliency of all the objects, from 0 to 1.
    """

    box: Box
    score: float


class Subject(NamedTuple):
    objects: tuple[SalientObject, ...] = ()
    focus: tuple[float, float] = (0.5, 0.5)
    """As fractions of the width and the height."""
    strength: float = 0.0
    """The mean saliency of the objects."""


def has_subject(saliency: F32) -> bool:
    return bool(saliency.max() >= MIN_PEAK)


def subject_threshold(saliency: F32) -> float | None:
    """The level above which a map shows its subject, or None if it has none."""
    if not has_subject(saliency):
        return None
    _, high = cv2.threshold(to_uint8(saliency), 0, 255, cv2.THRESH_OTSU)
    # Halfway between Otsu's classes: his own threshold hugs the lower one where a gap parts them.
    return (cv2.mean(saliency, high)[0] + cv2.mean(saliency, cv2.bitwise_not(high))[0]) / 2


def find_subject(saliency: F32, threshold: float, size: Size) -> Subject:
    """The objects of a map that covers an image of `size`, best first."""
    height, width = saliency.shape
    count, found = cv2.connectedComponents((saliency > threshold).view(np.uint8))
    if count == 1:
        return Subject()
    # Measuring by runs of equal labels is several times faster than OpenCV's own statistics.
    labels = np.asarray(found, np.int32)
    starts = run_starts(labels)
    owners = labels.take(starts[:-1])
    mass = np.bincount(owners, np.add.reduceat(saliency.ravel(), starts[:-1]))
    mass[0] = 0
    kept = np.flatnonzero(mass >= MIN_SHARE * mass.max())
    kept = kept[np.argsort(-mass[kept], kind="stable")]
    total = float(mass[kept].sum())
    edges = _edges(owners, starts, width, count)[kept] * (*size, *size) / ((width, height) * 2)
    objects = tuple(
        SalientObject(Box.from_ltrb(*ltrb), share)
        for ltrb, share in zip(edges.tolist(), (mass[kept] / total).tolist(), strict=True)
    )
    area, centre = region_shapes(labels, starts, count)
    focus = _nearest_inside(labels, kept[0], *centre[kept[0]].tolist())
    return Subject(objects, focus, min(total / float(area[kept].sum()), 1.0))


def _edges(owners: I32, starts: I32, width: int, count: int) -> I64:
    """(left, top, right, bottom) of each label, from its runs."""
    rows, columns = np.divmod(starts[:-1].astype(np.int64), width)
    edges = np.tile((starts[-1], starts[-1], 0, 0), (count, 1))
    np.minimum.at(edges[:, 0], owners, columns)
    np.minimum.at(edges[:, 1], owners, rows)
    np.maximum.at(edges[:, 2], owners, columns + np.diff(starts))
    np.maximum.at(edges[:, 3], owners, rows + 1)
    return edges


def _nearest_inside(labels: I32, label: int, x: float, y: float) -> tuple[float, float]:
    """The centroid of a ring or a crescent lies on the background. Points are fractions."""
    height, width = labels.shape
    if labels[int(y * height), int(x * width)] == label:
        return x, y
    rows, columns = np.divmod(np.flatnonzero(labels == label), width)
    nearest = np.argmin((columns + 0.5 - x * width) ** 2 + (rows + 0.5 - y * height) ** 2)
    return (int(columns[nearest]) + 0.5) / width, (int(rows[nearest]) + 0.5) / height
