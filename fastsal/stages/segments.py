"""Regions that follow an image's edges, of any shape and size, at one level or several."""

from collections.abc import Sequence

import numpy as np

from fastsal.arrays import F32, I32
from fastsal.kernels.merging import merge_upward
from fastsal.kernels.segmentation import segment
from fastsal.stages.regions import Regions


def graph_segments(lab: F32, scale: float, min_area: int) -> Regions:
    """Graph-based segmentation of a (3, height, width) Lab image. A larger `scale` merges more."""
    return Regions.from_labels(*segment(lab, float(scale), int(min_area)), lab)


def coarser_levels(regions: Regions, counts: Sequence[int]) -> I32:
    """(levels, regions.count): each region's group, when merged to at most each falling count."""
    pairs = np.ascontiguousarray(np.argwhere(np.triu(regions.adjacency)), np.int64)
    limits = np.array(counts, np.int64)
    return merge_upward(regions.colour.copy(), regions.area.copy(), pairs, limits)


def frame_share(regions: Regions, thickness: float) -> F32:
    """The share that each region holds of a strip round the image, `thickness` of a side wide."""
    labels = regions.labels
    rows, columns = (max(round(thickness * side), 1) for side in labels.shape)
    sides = labels[:rows], labels[-rows:], labels[:, :columns], labels[:, -columns:]
    strip = np.concatenate(sides, axis=None)
    return (np.bincount(strip, minlength=regions.count) / len(strip)).astype(np.float32)
