"""The transfer paper's reference set, and retrieval from it by the GSF descriptor (§2.3)."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from fastsal.arrays import F32, I64, U8, Size
from fastsal.kernels.lab import rgb_to_lab
from fastsal.models import StoredModel
from fastsal.stages.cues import CUE_NAMES, saliency_features
from fastsal.stages.regions import Regions, superpixels
from fastsal.stages.resizing import resize

# Stored references depend on these and on `stages.cues`: a change needs a new `VERSION`.
CUE_SIZE = (160, 120)
_SUPERPIXELS = 400
_GSF_SHAPE = (len(CUE_NAMES), 3, 4, 10)  # layers, rows, columns, bins

GSF_LENGTH = int(np.prod(_GSF_SHAPE))
_FULL = np.float32(255)


class Example(NamedTuple):
    """A retrieved reference, with values in [0, 1]."""

    features: F32
    mask: F32
    weight: float
    """The inverse of its squared distance from the query."""


@dataclass(frozen=True, eq=False, repr=False)
class References(StoredModel):
    """The examples whose masks `transfer` warps onto a photo. Bytes stand for 0 to 1."""

    KIND = "references"

    features: U8
    """(count, height, width, 10): SF images, stretched to one grid."""
    masks: U8
    """(count, height, width)."""
    descriptors: U8
    """(count, 1200): GSF descriptors."""
    members: I64
    """(count,): how many photos each reference is the mean of."""

    def __post_init__(self) -> None:
        self.require(self.masks.ndim == 3 and len(self.masks), "it holds no masks")
        count, height, width = self.masks.shape
        self.require(
            4 <= width <= CUE_SIZE[0] and 3 <= height <= CUE_SIZE[1],
            f"its grid of {width}×{height} is out of range",
        )
        expected = {
            "features": (np.uint8, (count, height, width, len(CUE_NAMES))),
            "masks": (np.uint8, (count, height, width)),
            "descriptors": (np.uint8, (count, GSF_LENGTH)),
            "members": (np.int64, (count,)),
        }
        for name, (dtype, shape) in expected.items():
            array = getattr(self, name)
            self.require(
                array.dtype == dtype and array.shape == shape,
                f"{name} must be {dtype.__name__} of shape {shape}",
            )

    def __len__(self) -> int:
        return len(self.masks)

    @property
    def grid(self) -> Size:
        return self.masks.shape[2], self.masks.shape[1]

    def nearest(self, descriptor: F32, count: int) -> list[Example]:
        """The `count` references whose descriptors are nearest to this one, the nearest first."""
        squares = np.square(self.descriptors / _FULL - descriptor).sum(axis=1)
        weights = (1 / (squares + 1e-6)).tolist()
        return [
            Example(self.features[index] / _FULL, self.masks[index] / _FULL, weights[index])
            for index in squares.argsort(kind="stable")[:count]
        ]


def describe(rgb: U8) -> tuple[F32, Regions]:
    """A photo's (10, height, width) SF image, and the superpixels that it was built on."""
    upright = rgb.shape[0] > rgb.shape[1]
    lab = rgb_to_lab(resize(rgb, CUE_SIZE[::-1] if upright else CUE_SIZE))
    regions = superpixels(lab, _SUPERPIXELS)
    return saliency_features(lab, regions), regions


def to_grid(planes: F32, grid: Size) -> F32:
    """(height, width, c) from (c, ...) planes. Portraits are stretched, since up must stay up."""
    return np.dstack([cv2.resize(plane, grid, interpolation=cv2.INTER_AREA) for plane in planes])


def gsf_descriptor(features: F32) -> F32:
    """A ten-bin histogram of each layer of an SF image in each of 3×4 parts, each summing to 1."""
    layers, rows, columns, bins = _GSF_SHAPE
    height, width = features.shape[:2]
    y, x, layer = np.ogrid[:height, :width, :layers]
    part = (layer * rows + y * rows // height) * columns + x * columns // width
    slots = part * bins + np.minimum(features * bins, bins - 1).astype(np.intp)
    counts = np.bincount(slots.ravel(), minlength=GSF_LENGTH).reshape(-1, bins)
    return (counts / counts.sum(axis=1, keepdims=True)).astype(np.float32).ravel()
