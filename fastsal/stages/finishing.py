"""From a value for each region to a method's result."""

from collections.abc import Callable

import numpy as np

from fastsal.arrays import F32, U8
from fastsal.stages.estimate import Estimate
from fastsal.stages.regions import Regions
from fastsal.stages.upsampling import apply_colour_model, fit_colour_model


def follow_edges(
    rgb: U8, saliency: F32, stages: Callable[[], dict[str, F32 | U8]], radius: int
) -> Estimate:
    """Guided-filter a map by `rgb`, of equal size. A `radius` of 0 leaves it as it is."""
    if not radius:
        return Estimate(saliency, stages)
    model = fit_colour_model(rgb, saliency, radius=radius)
    return Estimate(apply_colour_model(rgb, model), stages, model)


def mosaic(rgb: U8, regions: Regions) -> U8:
    """A picture of the regions, each in its mean colour."""
    colours = regions.mean(rgb.transpose(2, 0, 1).astype(np.float32))
    return colours.round().astype(np.uint8)[regions.labels]


def is_flat(regions: Regions) -> bool:
    """Whether all regions look alike: their mean colours lie within one unit of Lab."""
    return bool(np.ptp(regions.colour, axis=0).max() < 1)
