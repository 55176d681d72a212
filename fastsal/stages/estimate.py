"""What a method returns."""

from collections.abc import Callable
from dataclasses import dataclass

from fastsal.arrays import F32, U8


@dataclass(frozen=True)
class Estimate:
    """Saliency at a method's working size, which covers the whole image but may stretch it."""

    map: F32
    """(height, width), in [0, 1]."""

    stages: Callable[[], dict[str, F32 | U8]] = dict
    """Draws the intermediate results, in order: float maps in [0, 1], or uint8 RGB pictures."""

    colour_model: F32 | Callable[[], F32] | None = None
    """The map as a local linear function of colour, which carries its edges to any size.

    A method may put off fitting it, as a crop never needs it.
    """

    confidence: float | None = None
    """The chance that the image has a subject, from methods that can tell."""
