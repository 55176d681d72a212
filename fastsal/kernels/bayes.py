"""A saliency map updated by the colours inside a mask: Eq. 9-11 of the ranking paper."""

import numpy as np

from fastsal.arrays import F32, U8, Bool
from fastsal.kernels.jit import kernel

PSEUDO_SHARE = 0.01


@kernel
def lab_bins(lab: F32, bins: int) -> U8:
    """Bin numbers of (3, pixels) Lab values: L spans 0 to 100, a and b −110 to 110.

    Zero lies in the middle of a bin, so that noise does not split the greys in two.
    """
    colours = np.empty(lab.shape, np.uint8)
    for channel in range(3):
        scale = np.float32(bins / (220 if channel else 100))
        zero = np.float32(bins // 2 + 0.5 if channel else 0)
        for i in range(lab.shape[1]):
            place = np.int32(lab[channel, i] * scale + zero)
            colours[channel, i] = np.minimum(np.maximum(place, 0), bins - 1)
    return colours


@kernel
def likelihood_ratios(colours: U8, mask: Bool, bins: int, power: float) -> F32:
    """(Eq. 9 / Eq. 10) ** power for each channel and bin, from (3, pixels) bin numbers.

    Both histograms get a share of their sum as a pseudo-count, so that a colour that neither holds
    has ratio 1, and the result does not depend on the image's size.
    """
    counts = np.zeros((3, bins, 2), np.int32)
    inside = np.int64(0)
    for i in range(len(mask)):
        side = np.uint8(mask[i])
        inside += side
        for channel in range(3):
            counts[channel, colours[channel, i], side] += 1

    ratios = np.ones((3, bins), np.float32)
    if 0 < inside < len(mask):
        floor = PSEUDO_SHARE / bins
        for channel in range(3):
            for colour in range(bins):
                foreground = counts[channel, colour, 1] / inside + floor
                background = counts[channel, colour, 0] / (len(mask) - inside) + floor
                ratios[channel, colour] = (foreground / background) ** power
    return ratios


@kernel
def posterior(prior: F32, colours: U8, ratios: F32) -> F32:
    """Eq. 11, divided through by the background's likelihood."""
    result = np.empty_like(prior)
    for i in range(len(prior)):
        result[i] = ratios[0, colours[0, i]] * ratios[1, colours[1, i]] * ratios[2, colours[2, i]]
    for i in range(len(prior)):
        foreground = prior[i] * result[i]
        result[i] = min(foreground / (foreground + (np.float32(1) - prior[i])), np.float32(1))
    return result
