"""Bayesian integration of two saliency maps: Eq. 9-12 of the ranking paper."""

from dataclasses import dataclass

import cv2
import numpy as np

from fastsal.arrays import F32, U8, Bool
from fastsal.errors import check_range
from fastsal.kernels.bayes import lab_bins, likelihood_ratios, posterior
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.estimate import Estimate
from fastsal.stages.upsampling import enlarge


@dataclass(frozen=True, kw_only=True)
class Fusion:
    """The constants of the integration.

    Parameters
    ----------
    bins : int
        Of each Lab channel's histogram.
    evidence : float
        The power of the likelihood ratio. At the paper's 1, colour overrules the prior.
    weight : float
        The first map's share of Eq. 12.
    """

    bins: int = 32
    evidence: float = 0.25
    weight: float = 0.5

    def __post_init__(self) -> None:
        check_range("bins", self.bins, 2, 256, whole=True)
        check_range("evidence", self.evidence, 0, 2)
        check_range("weight", self.weight, 0, 1)


def fuse(rgb: U8, map_a: F32, map_b: F32, options: Fusion | None = None) -> Estimate:
    """Update each map by the colours that the other finds salient, and average the two.

    The maps may have any size. The result has that of `rgb`.
    """
    options = options or Fusion()
    a, b = (enlarge(Estimate(saliency), rgb) for saliency in (map_a, map_b))
    colours = lab_bins(rgb_to_lab(rgb).reshape(3, -1), options.bins)

    def update(prior: F32, other: F32) -> F32:
        mask = _otsu_mask(other).ravel()
        ratios = likelihood_ratios(colours, mask, options.bins, float(options.evidence))
        return posterior(prior.ravel(), colours, ratios).reshape(prior.shape)

    from_a, from_b = update(a, b), update(b, a)
    fused: F32 = np.asarray(cv2.addWeighted(from_a, options.weight, from_b, 1 - options.weight, 0))
    return Estimate(
        fused.clip(0, 1, out=fused),
        lambda: {"map a": a, "map b": b, "posterior of a": from_a, "posterior of b": from_b},
    )


def _otsu_mask(saliency: F32) -> Bool:
    levels = cv2.convertScaleAbs(saliency, alpha=255)
    return np.asarray(cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1]).view(bool)
