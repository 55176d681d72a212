"""The transfer paper's ten cues, which make up its SF image (§2.2)."""

import cv2
import numpy as np

from fastsal.arrays import F32, Bool
from fastsal.kernels.harris import harris_response, strongest_peaks
from fastsal.kernels.scaling import row_ranges
from fastsal.kernels.surroundedness import count_surrounded
from fastsal.stages.ranking import Ranker, affinities, local_graph
from fastsal.stages.regions import Regions
from fastsal.stages.scaling import stretch_each

BORDERS = ("top", "left", "right", "bottom")
CUE_NAMES = (
    *(f"surrounded {border}" for border in BORDERS),
    "surrounded",
    *(f"boundary {border}" for border in BORDERS),
    "hull",
)

_LEVELS = 64
_LEAST_SPAN = 8.0  # in Lab: a channel that varies less holds noise, which must not be stretched
_ALPHA = 0.99
_SHARPNESS = 15.0  # of edge weights, for colour distances as a share of the diagonal of their range
_HULL_CORNERS = 30
_HULL_MARGIN = 0.06


def surroundedness_cues(lab: F32) -> F32:
    """(5, height, width): surroundedness from each border (Eq. 1), and their product (Eq. 2)."""
    low, span = row_ranges(lab.reshape(len(lab), -1), _LEAST_SPAN)
    sides = stretch_each(count_surrounded(lab, low, span, _LEVELS))
    return np.concatenate([sides, stretch_each(sides.prod(axis=0, keepdims=True))])


def outside_hull(lab: F32, regions: Regions) -> Bool:
    """The regions outside the convex hull of the strongest corners, or else the border's."""
    _, height, width = lab.shape
    margins = (max(round(_HULL_MARGIN * side), 1) for side in (width, height))
    radius = max(round(np.sqrt(width * height) / 80), 1)
    corners = strongest_peaks(harris_response(lab, radius), _HULL_CORNERS, *margins)
    if len(corners) < 3:
        return regions.on_border
    inside = np.zeros((height, width), np.uint8)
    cv2.fillConvexPoly(inside, cv2.convexHull(corners), 1)
    x, y = (regions.centre * (width, height)).astype(np.intp).T
    return inside[y, x] == 0


def background_cues(lab: F32, regions: Regions) -> F32:
    """(5, regions): 1 − relevance to each border, and to the outside of the hull (Eq. 3)."""
    colour = regions.colour
    widest = max(float(np.linalg.norm(colour.max(axis=0) - colour.min(axis=0))), _LEAST_SPAN)
    weights = affinities(colour, _SHARPNESS / widest)
    weights *= local_graph(regions)
    queries = np.vstack([regions.border, outside_hull(lab, regions)])
    return stretch_each(-Ranker(weights, _ALPHA).relevance(queries))


def saliency_features(lab: F32, regions: Regions) -> F32:
    """The (10, height, width) SF image of Eq. 4, in the order of `CUE_NAMES`."""
    return np.concatenate([surroundedness_cues(lab), regions.paint(background_cues(lab, regions))])
