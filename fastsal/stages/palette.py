"""The few colours that cover most of an image, as region contrast uses them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fastsal.arrays import F32, I32, U8
from fastsal.kernels.distances import distances
from fastsal.kernels.histograms import colour_codes

MAX_COLOURS = 256
MIN_COLOURS = 10
"""Kept however rare they are, or a small subject on a plain backdrop would take its colour."""


@dataclass(frozen=True, eq=False)
class Palette:
    index: I32
    """(height, width): each pixel's colour."""
    distances: F32
    """(count, count), in Lab."""

    @classmethod
    def of(cls, rgb: U8, lab: F32, levels: int, coverage: float) -> Self:
        """Quantise to `levels` a channel. Colours too rare for `coverage` join their nearest."""
        codes = colour_codes(rgb, levels)
        flat = codes.ravel().astype(np.intp)
        pixels = np.bincount(flat)
        used = np.argsort(-pixels, kind="stable")[: np.count_nonzero(pixels)]
        sums = np.stack([np.bincount(flat, plane.ravel())[used] for plane in lab])
        colours = (sums / pixels[used]).astype(np.float32)

        needed = int(np.searchsorted(pixels[used].cumsum(), coverage * flat.size)) + 1
        common = colours[:, : min(max(needed, MIN_COLOURS), MAX_COLOURS)].copy()
        between = distances(colours, common)
        nearest = np.zeros(len(pixels), np.int32)
        nearest[used] = between.argmin(axis=1)
        return cls(nearest.take(flat).reshape(codes.shape), between[: common.shape[1]])

    @property
    def count(self) -> int:
        return len(self.distances)

    def smooth(self, totals: F32, pixels: F32, share: float) -> F32:
        """Each colour's mean value, `totals / pixels`, pooled with the nearest `share` of colours.

        A colour's weight falls linearly, to zero at the nearest one that is left out.
        """
        last = min(int(share * self.count) + 1, self.count - 1)
        reach = np.partition(self.distances, last)[:, last, None]
        weights = np.maximum(reach - self.distances, 0)
        np.fill_diagonal(weights, np.maximum(reach, 1))
        return np.einsum("ij,j", weights, totals) / np.einsum("ij,j", weights, pixels)
