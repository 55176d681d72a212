"""Colour, texture and layout of regions, as means over pixels, which merge by averaging."""

from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from fastsal.arrays import F32, U8
from fastsal.kernels.histograms import colour_codes, region_histograms, sparse_product
from fastsal.kernels.texture import FILTERS, PATTERNS, binary_patterns, filter_responses
from fastsal.stages.regions import Regions

SLICES = 32
"""Bins of the histograms of x and y."""

_COLOUR_LEVELS = 4
_HUES = 12
_GREY_SATURATION = 32
_PATTERN_MARGIN = 1.5


class Appearance(NamedTuple):
    """A row for each region. Each histogram sums to 1."""

    channels: F32
    """L, a, b and saturation, then the filter bank's responses at two scales."""
    squares: F32
    """The mean squares of the same."""
    colours: F32
    """A histogram of the RGB cube."""
    hues: F32
    """A histogram of hues, with a last bin for grey."""
    patterns: F32
    """A histogram of local binary patterns."""
    columns: F32
    """A histogram of x."""
    rows: F32
    """A histogram of y."""

    @classmethod
    def of(cls, rgb: U8, lab: F32, regions: Regions) -> Self:
        height, width = regions.labels.shape
        hue, saturation, _ = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV))
        light = _padded(lab[0], 1)
        planes = np.empty((4 + 2 * FILTERS, height, width), np.float32)
        planes[:3], planes[3] = lab, saturation
        filter_responses(light, 1, planes[4:-FILTERS])
        filter_responses(_padded(np.asarray(cv2.blur(lab[0], (3, 3))), 3), 3, planes[-FILTERS:])

        def histogram(codes: NDArray[np.integer], bins: int) -> F32:
            each = np.broadcast_to(codes, (height, width)).astype(np.int32, order="C")
            counts = region_histograms(regions.labels, regions.count, each, bins)
            return counts / regions.area[:, None]

        hues = np.where(saturation < _GREY_SATURATION, _HUES, hue // (180 // _HUES) % _HUES)
        return cls(
            channels=regions.mean(planes),
            squares=regions.mean(np.square(planes, out=planes)),
            colours=histogram(colour_codes(rgb, _COLOUR_LEVELS), _COLOUR_LEVELS**3),
            hues=histogram(hues, _HUES + 1),
            patterns=histogram(binary_patterns(light, _PATTERN_MARGIN), PATTERNS),
            columns=histogram(np.arange(width) * SLICES // width, SLICES),
            rows=histogram(np.arange(height)[:, None] * SLICES // height, SLICES),
        )

    def merged(self, shares: F32) -> Self:
        """That of larger regions, given the share of each that each of these regions makes up."""
        return type(self)(*(sparse_product(shares, part) for part in self))


def _padded(plane: F32, margin: int) -> F32:
    return np.asarray(
        cv2.copyMakeBorder(plane, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    )
