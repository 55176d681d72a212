"""Surroundedness and region features, propagated over the superpixel graph by a small network."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fastsal.arrays import F32, U8, Size
from fastsal.errors import check_range
from fastsal.files import StrPath
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.estimate import Estimate
from fastsal.stages.finishing import mosaic
from fastsal.stages.network import Logits, Network
from fastsal.stages.network_inputs import SIDE, Inputs, network_inputs
from fastsal.stages.regions import Regions
from fastsal.stages.resizing import resize
from fastsal.stages.scaling import stretch
from fastsal.stages.upsampling import fit_colour_model


@dataclass(frozen=True, kw_only=True)
class RegionNet:
    """The default method. Its map is not stretched: with no subject, it stays dark.

    Parameters
    ----------
    model : Network or path, optional
        What `fastsal.train` made. By default, the shipped weights.
    sharpness : float
        The map rises by this much for each unit of the network's logits. Lower is softer.
    radius : int
        Of the guided filter that carries the edges to full size, in working pixels.
    """

    model: Network | StrPath | None = None
    sharpness: float = 0.3
    radius: int = 2

    def __post_init__(self) -> None:
        check_range("sharpness", self.sharpness, 0.01, 10)
        check_range("radius", self.radius, 0, 16, whole=True)
        object.__setattr__(self, "model", Network.resolve(self.model))

    def working_size(self, size: Size) -> Size:
        return SIDE, SIDE

    def __call__(self, rgb: U8) -> Estimate:
        rgb = resize(rgb, (SIDE, SIDE))
        inputs = network_inputs(rgb)
        logits = Network.resolve(self.model).predict(inputs)
        # The ramp is filtered before it is clipped, so that edges stay crisp at any size.
        ramp = (self.sharpness * logits.pixels + 0.5).clip(-1, 2)
        return Estimate(
            ramp.clip(0, 1),
            partial(_stages, rgb, inputs, logits),
            partial(fit_colour_model, rgb, ramp, radius=self.radius),
            confidence=float(_sigmoid(logits.subject)),
        )


def _sigmoid(logits: F32) -> F32:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


def _stages(rgb: U8, inputs: Inputs, logits: Logits) -> dict[str, F32 | U8]:
    half = resize(rgb, (SIDE // 2, SIDE // 2))
    regions = Regions.from_labels(inputs.labels, inputs.area.size, rgb_to_lab(half))
    return {
        "superpixels": mosaic(half, regions),
        "surroundedness": stretch(inputs.surroundedness[..., :4].sum(axis=2)),
        "after propagation": _sigmoid(logits.regions),
        "pixels": _sigmoid(logits.pixels),
    }
