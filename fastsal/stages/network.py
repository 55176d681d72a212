"""regionnet's network: one table of layers, which a kernel runs here and JAX runs in training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastsal.arrays import F32, I32
from fastsal.kernels.layers import unfold_quarters
from fastsal.kernels.memory import aligned
from fastsal.kernels.network import AVERAGE_SIMILAR, CONVOLVE, PAINT, POOL, run_layers
from fastsal.models import StoredModel
from fastsal.stages.network_inputs import CHANNELS, Inputs


class Layer(NamedTuple):
    name: str
    operation: int
    source: str
    other: str = ""
    """The keys of `AVERAGE_SIMILAR`. Otherwise it is added to the result, enlarged to fit."""
    channels: int = 0
    size: int = 1
    stride: int = 1
    rectified: bool = False


def linear(name: str, source: str, channels: int, *, plus: str = "") -> Layer:
    return Layer(name, CONVOLVE, source, plus, channels)


def rectified(
    name: str, source: str, channels: int, size: int = 1, *, stride: int = 1, plus: str = ""
) -> Layer:
    return Layer(name, CONVOLVE, source, plus, channels, size, stride, rectified=True)


def propagation(name: str, source: str, channels: int, *, features: bool = True) -> list[Layer]:
    """One round on a fully connected graph: the ranking paper's Eq. 6, with learned features."""
    hints = [linear(f"{name}.hints", "features", 16)] if features else []
    return [
        *hints,
        linear(f"{name}.keys", source, 16, plus=f"{name}.hints" if features else ""),
        linear(f"{name}.values", source, 32),
        Layer(f"{name}.similar", AVERAGE_SIMILAR, f"{name}.values", f"{name}.keys"),
        linear(f"{name}.message", f"{name}.similar", channels, plus=source),
        rectified(name, source, channels, plus=f"{name}.message"),
    ]


LAYERS = (
    # Local appearance, at 64×64 and 32×32.
    linear("enclosure", "surroundedness", 16),
    rectified("edges", "image", 16, 4, stride=2, plus="enclosure"),
    rectified("texture", "edges", 32, 3, stride=2),
    # The 16×16 regions.
    Layer("pooled", POOL, "edges"),
    linear("cues", "features", 64),
    linear("inside", "pooled", 64, plus="cues"),
    rectified("regions", "texture", 64, 3, stride=2, plus="inside"),
    *propagation("first", "regions", 64),
    # The whole scene, at 8×8.
    rectified("parts", "first", 80, 3, stride=2),
    rectified("groups", "parts", 80, 3, plus="parts"),
    *propagation("related", "groups", 80, features=False),
    rectified("scene", "related", 80, 3, plus="related"),
    # Back to the regions.
    linear("context", "scene", 64),
    rectified("informed", "first", 64, plus="context"),
    rectified("smoothed", "informed", 64, 3, plus="informed"),
    *propagation("second", "smoothed", 64),
    # Back to the pixels, by position and by region.
    linear("by place", "second", 16),
    rectified("outline", "texture", 16, plus="by place"),
    rectified("contour", "outline", 16, 3),
    linear("by region", "second", 16),
    Layer("painted", PAINT, "by region", "contour"),
    rectified("detail", "edges", 16, plus="painted"),
    rectified("decision", "detail", 16),
    # Logits. Layers are 16 channels wide at least; the unused channels stay untrained.
    linear("pixel logits", "decision", 16),
    linear("region logits", "second", 16),
    linear("subject logits", "scene", 16),
)


class Logits(NamedTuple):
    pixels: F32
    """(SIDE, SIDE)."""
    regions: F32
    """(GRID, GRID): of the cell at each region's place."""
    subject: F32
    """A scalar: that the image has a subject at all."""


def weight_shapes(layers: Sequence[Layer]) -> dict[str, tuple[int, int, int, int]]:
    """(size, size, inputs, outputs) of each convolution, in order."""
    channels, shapes = dict(CHANNELS), {}
    for layer in layers:
        channels[layer.name] = layer.channels or channels[layer.source]
        if layer.operation == CONVOLVE:
            shapes[layer.name] = (layer.size, layer.size, channels[layer.source], layer.channels)
    return shapes


def _assemble(layers: Sequence[Layer]) -> I32:
    number = {name: i for i, name in enumerate([*CHANNELS, *(layer.name for layer in layers)])}
    number[""] = -1
    rows = [
        (kind, number[source], number[other], *rest) for _, kind, source, other, *rest in layers
    ]
    return np.array(rows, np.int32)


@dataclass(frozen=True, eq=False, repr=False)
class Network(StoredModel):
    """Trained weights for `LAYERS`."""

    KIND = "regionnet"
    LAYERS: ClassVar[tuple[Layer, ...]] = LAYERS

    parameters: NDArray[np.float16]
    """Each convolution's weights and then its bias, in order, in one flat array."""

    def __post_init__(self) -> None:
        count = sum(math.prod(shape) + shape[-1] for shape in weight_shapes(self.LAYERS).values())
        fits = self.parameters.dtype == np.float16 and self.parameters.shape == (count,)
        self.require(fits, f"its parameters are not {count} float16 numbers")
        self.require(np.isfinite(self.parameters).all(), "its parameters are not finite")

    @cached_property
    def _unpacked(self) -> tuple[I32, F32]:
        parameters = aligned(1, 1, self.parameters.size).ravel()
        parameters[:] = self.parameters
        return _assemble(self.LAYERS), parameters

    def __getstate__(self) -> dict[str, object]:
        return {"parameters": self.parameters}  # the unpacked copy would lose its alignment

    def predict(self, inputs: Inputs) -> Logits:
        pixels, regions, subject = run_layers(*self._unpacked, inputs[:3], *inputs[3:])
        return Logits(unfold_quarters(pixels), regions[..., 0], subject[..., 0].mean())
