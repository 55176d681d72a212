"""Region contrast (Cheng et al. 2015)."""

from dataclasses import dataclass

import numpy as np

from fastsal.arrays import F32, U8, Size
from fastsal.errors import check_range
from fastsal.kernels.histograms import region_histograms, sparse_product
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.estimate import Estimate
from fastsal.stages.finishing import follow_edges, is_flat, mosaic
from fastsal.stages.palette import Palette
from fastsal.stages.ranking import affinities
from fastsal.stages.regions import Regions
from fastsal.stages.resizing import fit, resize
from fastsal.stages.scaling import stretch
from fastsal.stages.segments import frame_share, graph_segments

_LEVELS = 12
_COVERAGE = 0.95
_FRAME = 0.02


@dataclass(frozen=True, kw_only=True)
class RegionContrast:
    """A region is salient if its colours differ from those of large regions near it.

    Parameters
    ----------
    pixels : int
        The working size.
    scale : float
        The segmentation's tolerance, in Lab units times pixels. More gives larger regions.
    min_share : float
        The smallest region, as a share of the image.
    reach : float
        σ² of the weight by nearness, in squared image sides.
    centre_bias : float
        How fast the weight falls away from the centre. 0 turns it off.
    border_limit : float
        A region fades as its share of the border, over the root of its area, passes this.
    smoothing : float
        The share of the palette over which each colour's saliency is averaged.
    radius : int
        Of the guided filter, in working pixels. 0 turns it off.
    """

    pixels: int = 20_000
    scale: float = 40
    min_share: float = 0.002
    reach: float = 0.2
    centre_bias: float = 7
    border_limit: float = 0.05
    smoothing: float = 0.05
    radius: int = 5

    def __post_init__(self) -> None:
        check_range("pixels", self.pixels, 256, 4_000_000, whole=True)
        check_range("scale", self.scale, 0, 1e6)
        check_range("min_share", self.min_share, 0.0005, 0.5)
        check_range("reach", self.reach, 0.001, 1000)
        check_range("centre_bias", self.centre_bias, 0, 50)
        check_range("border_limit", self.border_limit, 0.001, 1000)
        check_range("smoothing", self.smoothing, 0, 1)
        check_range("radius", self.radius, 0, 64, whole=True)

    def working_size(self, size: Size) -> Size:
        return fit(size, self.pixels)

    def __call__(self, rgb: U8) -> Estimate:
        rgb = resize(rgb, self.working_size((rgb.shape[1], rgb.shape[0])))
        lab = rgb_to_lab(rgb)
        regions = graph_segments(lab, self.scale, round(self.min_share * self.pixels))
        palette = Palette.of(rgb, lab, _LEVELS, _COVERAGE)
        counts = region_histograms(regions.labels, regions.count, palette.index, palette.count)
        histograms = counts / regions.area[:, None]

        contrast = self._contrast(regions, histograms, palette)
        inner = self._border_weight(regions)
        weighted = stretch(contrast * self._centre_weight(regions) * inner)
        by_colour = palette.smooth(
            np.einsum("r,rc", weighted, counts), counts.sum(axis=0), self.smoothing
        )
        saliency = stretch(stretch(np.einsum("rc,c", histograms, by_colour)) * inner)
        if is_flat(regions):
            saliency = np.zeros_like(saliency)

        def stages() -> dict[str, F32 | U8]:
            return {
                "segments": mosaic(rgb, regions),
                "region contrast": regions.paint(stretch(contrast)),
                "centre and border": regions.paint(weighted),
                "colour smoothing": stretch(by_colour)[palette.index],
                "region means": regions.paint(saliency),
            }

        return follow_edges(rgb, regions.paint(saliency), stages, self.radius)

    def _contrast(self, regions: Regions, histograms: F32, palette: Palette) -> F32:
        """The mean colour distance to each other region's pixels, summed by size and nearness."""
        nearness = affinities(regions.centre, 1 / self.reach, squared=True)
        surroundings = sparse_product(nearness * regions.area, histograms)
        return np.einsum("rc,rc->r", sparse_product(histograms, palette.distances), surroundings)

    def _centre_weight(self, regions: Regions) -> F32:
        """Falls with the mean distance of a region's pixels from the centre, along each axis."""
        height, width = regions.labels.shape
        offsets = np.empty((2, height, width), np.float32)
        offsets[0] = abs((np.arange(width) + 0.5) / width - 0.5)
        offsets[1] = abs((np.arange(height) + 0.5) / height - 0.5)[:, None]
        return np.exp(np.float32(-self.centre_bias) * (regions.mean(offsets) ** 2).sum(axis=1))

    def _border_weight(self, regions: Regions) -> F32:
        contact = frame_share(regions, _FRAME) / np.sqrt(regions.area / regions.labels.size)
        return np.exp(-np.minimum((contact / np.float32(self.border_limit)) ** 2, 20))
