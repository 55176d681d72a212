"""Figures of other saliency programs on ECSSD. They are quoted: nothing here runs them."""

from typing import NamedTuple

YARDSTICK_MS = 56
"""Y on the machine where the peers were timed, an AMD EPYC with AVX-512."""


class Peer(NamedTuple):
    name: str
    note: str
    time: float | None
    """As a multiple of Y."""
    mae: float
    max_f: float
    weighted_f: float | None = None
    weighted_f_03: float | None = None


def _y(milliseconds):
    return milliseconds / YARDSTICK_MS


ECSSD = (
    Peer("centred blob", "200 images", None, 0.306, 0.596, 0.359, 0.315),
    Peer("SpectralResidual", "OpenCV; 200 images", _y(0.3), 0.292, 0.418, 0.200, 0.217),
    Peer("FineGrained", "OpenCV; 200 images", _y(15), 0.319, 0.392, 0.236, 0.227),
    Peer("MB+", "the authors' C++ core", 1 / 10.7, 0.180, 0.736, 0.554, 0.533),
    Peer("GMR", "C++", _y(30), 0.187, 0.738, 0.493, 0.508),
    Peer("RC", "C++", _y(53), 0.186, 0.737, 0.510, 0.509),
    Peer("DRFI", "others' maps; time of its features alone", _y(915), 0.178, 0.785, 0.526, 0.497),
    Peer("CSNet-x2", "a small CNN on onnxruntime", _y(65), 0.064, 0.916, 0.808, 0.797),
    Peer("U²-Netp", "scores as published; timed with random weights", _y(231), 0.041, 0.943),
)
MSRA1000 = (Peer("MB+", "", None, 0.078, 0.889), Peer("GMR", "", None, 0.080, 0.903))
