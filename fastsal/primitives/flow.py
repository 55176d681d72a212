"""Dense correspondence between two feature images."""

import numpy as np
from numpy.typing import ArrayLike

from fastsal.arrays import I32
from fastsal.errors import ImageError, check_range
from fastsal.kernels.flow import Energy
from fastsal.primitives.features import as_features
from fastsal.stages.correspondence import find_flow

MAX_PIXELS = 1 << 22
MAX_SIDE = 1 << 13


def dense_flow(
    features_a: ArrayLike,
    features_b: ArrayLike,
    *,
    max_shift: int = 40,
    smoothness: float = 0.002,
    jump_limit: float = 0.08,
    mismatch_limit: float = 0.4,
    shift_cost: float = 0.000002,
    sweeps: int = 2,
) -> I32:
    """Match each pixel of one feature image to a pixel of another, with a piecewise smooth flow.

    Minimises the SIFT flow energy [1]_ by loopy belief propagation, from coarse to fine::

        sum over pixels      min(|a(p) - b(p + w(p))|, mismatch_limit) + shift_cost (|u| + |v|)
        sum over neighbours  min(smoothness |u - u'|, jump_limit), and the same for v

    The difference of features is the mean over channels, as a share of the range of all values in
    both images. So the defaults suit any number of channels, in any units.

    Parameters
    ----------
    features_a, features_b : (height, width, channels) or (height, width) array_like
        Finite numbers, in one shape: at most 4 megapixels, 8192 a side, and 128 channels.
    max_shift : int
        The largest shift along either axis, in pixels. Up to 10, all shifts are tried at full size.
    smoothness : float
        The cost of each pixel of difference between the flows of two neighbours.
    jump_limit : float
        The most that such a difference can cost, which lets the flow break at an object's edge.
    mismatch_limit : float
        The most that a bad match can cost, and the cost of pointing outside the image.
    shift_cost : float
        The cost of each pixel of shift.
    sweeps : int
        Passes of messages across the image and back, at each scale.

    Returns
    -------
    flow : (height, width, 2) int32 array
        `u, v = flow[y, x]` says that `features_a[y, x]` matches `features_b[y + v, x + u]`.
        That may lie outside the image, where the match has left the frame.

    References
    ----------
    .. [1] Liu, Yuen and Torralba, "SIFT flow: dense correspondence across scenes and its
       applications", IEEE TPAMI 33(5), 2011.

    Examples
    --------
    >>> scene = np.random.default_rng(0).random((60, 80, 3))
    >>> dense_flow(scene[:50, 7:], scene[:50, :-7], max_shift=10)[25, 30].tolist()
    [7, 0]
    """
    check_range("max_shift", max_shift, 1, MAX_SIDE, whole=True)
    check_range("sweeps", sweeps, 1, 100, whole=True)
    weights = {
        "mismatch_limit": mismatch_limit,
        "shift_cost": shift_cost,
        "smoothness": smoothness,
        "jump_limit": jump_limit,
    }
    for name, weight in weights.items():
        check_range(name, weight, 0, 1000)
    a = as_features("features_a", features_a, MAX_PIXELS)
    b = as_features("features_b", features_b, MAX_PIXELS)
    if a.shape != b.shape:
        raise ImageError(f"the features must have one shape, not {a.shape} and {b.shape}")
    if max(a.shape[:2]) > MAX_SIDE:
        raise ImageError(f"the features have shape {a.shape}: the limit is {MAX_SIDE} a side")
    spread = float(max(a.max(), b.max()) - min(a.min(), b.min()))
    unit = a.shape[2] * (spread or 1.0)
    energy = Energy(**{name: float(weight) * unit for name, weight in weights.items()})
    max_shift = min(int(max_shift), max(a.shape[:2]))
    return find_flow(a, b, max_shift, energy, int(sweeps)).astype(np.int32, order="C")
