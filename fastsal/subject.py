"""From a map to the objects in it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from fastsal.arrays import F32, Bool, Size
from fastsal.geometry import Box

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


def subject_threshold(saliency: F32) -> float | None:
    """The level above which a map shows its subject, or None if it has none."""
    peak = float(saliency.max())
    return peak / 2 if peak >= MIN_PEAK else None


def find_subject(saliency: F32, threshold: float, size: Size) -> Subject:
    """The objects of a map that covers an image of `size`, best first."""
    height, width = saliency.shape
    mask = saliency > threshold
    count, labels, stats, centroids = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    if count == 1:
        return Subject()
    mass = np.bincount(labels[mask], saliency[mask])
    kept = np.flatnonzero(mass >= MIN_SHARE * mass.max())
    kept = kept[np.argsort(-mass[kept], kind="stable")]
    total = float(mass[kept].sum())
    objects = tuple(
        SalientObject(Box.from_ltrb(*Box(*stats[label, :4]).scaled((width, height), size)), share)
        for label, share in zip(kept, (mass[kept] / total).tolist(), strict=True)
    )
    x, y = _nearest_inside(labels == kept[0], *centroids[kept[0]])
    focus = (x + 0.5) / width, (y + 0.5) / height
    return Subject(objects, focus, total / int(stats[kept, cv2.CC_STAT_AREA].sum()))


def _nearest_inside(region: Bool, x: float, y: float) -> tuple[float, float]:
    """The centroid of a ring or a crescent lies on the background."""
    if region[int(y + 0.5), int(x + 0.5)]:
        return float(x), float(y)
    rows, columns = np.nonzero(region)
    nearest = np.argmin((columns - x) ** 2 + (rows - y) ** 2)
    return float(columns[nearest]), float(rows[nearest])
