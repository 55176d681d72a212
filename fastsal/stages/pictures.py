"""Colour pictures of stages that are not maps."""

import cv2
import numpy as np

from fastsal.arrays import F32, U8
from fastsal.stages.scaling import stretch_each


def principal_colours(features: F32) -> U8:
    """The first three principal components of (height, width, c) features, as R, G and B."""
    samples = features.reshape(-1, features.shape[2])
    axes = np.linalg.eigh(np.cov(samples.T)).eigenvectors[:, :-4:-1]
    axes *= np.where(axes.sum(axis=0) < 0, -1, 1)  # either sign would do: make salient bright
    components = stretch_each(np.moveaxis(features @ axes, 2, 0))
    return (255 * np.stack(list(components), axis=2)).round().astype(np.uint8)


def flow_colours(flow: F32) -> U8:
    """Direction as hue and length as saturation, so that white stays in place."""
    length, angle = cv2.cartToPolar(flow[..., 0], flow[..., 1], angleInDegrees=True)
    hsv = np.dstack([angle, length / max(length.max(), 1), np.ones_like(length)])
    return (255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)).round().astype(np.uint8)
