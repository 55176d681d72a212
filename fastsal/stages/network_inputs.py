"""What regionnet's network is told about an image: colours, surroundedness and regions."""

from typing import NamedTuple

import numpy as np

from fastsal.arrays import F32, I32, U8
from fastsal.kernels.lab import rgb_to_lab
from fastsal.kernels.layers import standardise
from fastsal.kernels.slic import slic_clusters
from fastsal.stages.cues import surroundedness_cues
from fastsal.stages.regions import Regions
from fastsal.stages.resizing import resize

SIDE = 128
"""Every image is stretched to a square of this side. Cues and regions are found at half of it."""
GRID = SIDE // 8
"""Superpixels along a side. Each keeps its seed's place, so that they form an image too."""

_COMPACTNESS = 10.0
_ITERATIONS = 3

# (centre, scale) of each channel, for a spread of about 1.
_LAB = [(50, 1 / 25), (0, 1 / 15), (0, 1 / 15)]
_SURROUNDEDNESS = [(0.25, 3.0)] * 5
_FEATURES = [*_SURROUNDEDNESS, *[(0.5, 4.0)] * 2, *_LAB, (16, 1 / 8)]
_STANDARDS = [np.array(table, np.float32).T.copy() for table in (_LAB, _SURROUNDEDNESS, _FEATURES)]
CHANNELS = {"image": len(_LAB), "surroundedness": len(_SURROUNDEDNESS), "features": len(_FEATURES)}


class Inputs(NamedTuple):
    image: F32
    """(SIDE, SIDE, 3): Lab."""
    surroundedness: F32
    """(SIDE / 2, SIDE / 2, 5)."""
    features: F32
    """(GRID, GRID, 11): each region's surroundedness, position, colour and area."""
    labels: I32
    """(SIDE / 2, SIDE / 2): each pixel's region."""
    area: F32
    """(GRID, GRID), in pixels. A region may be empty."""


def network_inputs(rgb: U8) -> Inputs:
    """Describe an image of `SIDE` × `SIDE` pixels."""
    lab = rgb_to_lab(resize(rgb, (SIDE // 2, SIDE // 2)))
    labels, _ = slic_clusters(lab, GRID, GRID, _COMPACTNESS, _ITERATIONS)
    regions = Regions.from_labels(labels, GRID * GRID, lab)
    surrounded = surroundedness_cues(lab)
    features = np.empty((len(_FEATURES), regions.count), np.float32)
    parts = regions.mean(surrounded).T, regions.centre.T, regions.colour.T, regions.area[None]
    np.concatenate(parts, out=features)
    planes = rgb_to_lab(rgb), surrounded, features.reshape(-1, GRID, GRID)
    image, surrounded, features = (
        standardise(values, *standard) for values, standard in zip(planes, _STANDARDS, strict=True)
    )
    return Inputs(image, surrounded, features, labels, regions.area.reshape(GRID, GRID))
