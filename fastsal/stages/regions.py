"""Regions of an image, and what is known of each."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from fastsal.arrays import F32, I32, Bool
from fastsal.kernels.connectivity import connect_regions
from fastsal.kernels.runs import region_adjacency, region_means, region_shapes, run_starts
from fastsal.kernels.slic import slic_clusters


@dataclass(frozen=True, eq=False)
class Regions:
    """A partition of an image into regions 0 to `count` − 1."""

    labels: I32
    """(height, width)."""
    starts: I32
    """Where each run of equal labels starts."""
    area: F32
    """(count,), in pixels."""
    centre: F32
    """(count, 2): x and y as fractions of the width and height."""
    colour: F32
    """(count, 3): mean Lab."""

    @classmethod
    def from_labels(cls, labels: I32, count: int, lab: F32) -> Self:
        starts = run_starts(labels)
        area, centre = region_shapes(labels, starts, count)
        return cls(labels, starts, area, centre, region_means(lab, labels, starts, area))

    @property
    def count(self) -> int:
        return len(self.area)

    @property
    def adjacency(self) -> Bool:
        """(count, count): which regions share an edge."""
        return region_adjacency(self.labels, self.count)

    @property
    def border(self) -> Bool:
        """(4, count): which regions touch the top, left, right and bottom of the image."""
        touches = np.zeros((4, self.count), bool)
        labels = self.labels
        for side, edge in enumerate((labels[0], labels[:, 0], labels[:, -1], labels[-1])):
            touches[side, edge] = True
        return touches

    @property
    def on_border(self) -> Bool:
        """(count,): which regions touch any border."""
        return np.asarray(self.border.any(axis=0))

    def mean(self, planes: F32) -> F32:
        """(count, c): the mean of each of the (c, height, width) planes over each region."""
        planes = np.ascontiguousarray(planes, np.float32)
        return region_means(planes, self.labels, self.starts, self.area)

    def paint(self, values: F32) -> F32:
        """(..., height, width) from (..., count): each pixel takes its region's value."""
        return values.take(self.labels, axis=-1, mode="clip")  # clipping is the fastest mode


def slic_labels(lab: F32, n_segments: int, compactness: float, iterations: int) -> tuple[I32, int]:
    """About `n_segments` connected SLIC superpixels: their labels and their number."""
    _, height, width = lab.shape
    rows = min(max(round(math.sqrt(n_segments * height / width)), 1), height, n_segments)
    columns = min(round(n_segments / rows), width)
    labels, centres = slic_clusters(lab, columns, rows, float(compactness), iterations)
    return labels, connect_regions(labels, run_starts(labels), centres)


def superpixels(lab: F32, n_segments: int, compactness: float = 20, iterations: int = 5) -> Regions:
    """About `n_segments` connected SLIC superpixels of a (3, height, width) Lab image."""
    return Regions.from_labels(*slic_labels(lab, n_segments, compactness, iterations), lab)
