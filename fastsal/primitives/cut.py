"""The minimum cut of a grid."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastsal.arrays import Bool
from fastsal.errors import ImageError
from fastsal.stages.cuts import best_mask

MAX_PIXELS = 1 << 26
MAX_WEIGHT = 1e30


def min_cut(unary: ArrayLike, right: ArrayLike, down: ArrayLike) -> Bool:
    """Find the mask of least energy on a four-connected grid.

    The energy of a mask `m` is::

        unary[m].sum() + right[m[:, :-1] != m[:, 1:]].sum() + down[m[:-1] != m[1:]].sum()

    The minimum is global, found by push-relabel [1]_ in float32. Where several masks share it,
    the same input always gives the same one of them.

    Parameters
    ----------
    unary : (height, width) array_like
        What each pixel costs if true, less what it costs if false: negative where it wants to be
        true. `-inf` forces a pixel to be true, and `inf` to be false. At most 64 megapixels.
    right : (height, width - 1) array_like or float
        The cost of parting each pixel from the one on its right, from 0 to 1e30.
    down : (height - 1, width) array_like or float
        The same for the pixel below.

    Returns
    -------
    mask : (height, width) bool array

    References
    ----------
    .. [1] Goldberg and Tarjan, "A new approach to the maximum-flow problem", JACM 35(4), 1988.

    Examples
    --------
    >>> min_cut([[-3, 1, -3, 2, 2]], right=1, down=1)
    array([[ True,  True,  True, False, False]])
    """
    costs = _as_numbers("unary", unary)
    if costs.ndim != 2 or not 0 < costs.size <= MAX_PIXELS:
        raise ImageError(
            f"unary must have shape (height, width) and 1 to {MAX_PIXELS} pixels, "
            f"not shape {costs.shape}"
        )
    if math.isnan(costs.min()):
        raise ImageError("unary holds NaN")
    height, width = costs.shape
    weights = [
        _as_weights("right", right, (height, width - 1)),
        _as_weights("down", down, (height - 1, width)),
    ]
    with np.errstate(over="ignore"):  # a cost past float32 forces its pixel, as infinity does
        costs, *weights = (
            np.require(array, np.float32, ["C", "W", "E"]) for array in (costs, *weights)
        )
    return best_mask(costs, weights[0], weights[1])


def _as_numbers(name: str, values: ArrayLike) -> NDArray:
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        raise ImageError(f"{name} must be real numbers, not {array.dtype}")
    return array


def _as_weights(name: str, values: ArrayLike, shape: tuple[int, int]) -> NDArray:
    array = _as_numbers(name, values)
    if array.shape not in (shape, ()):
        raise ImageError(f"{name} must be one number or have shape {shape}, not {array.shape}")
    if not (array.min(initial=0) >= 0 and float(array.max(initial=0)) <= MAX_WEIGHT):
        raise ImageError(f"{name} must lie between 0 and {MAX_WEIGHT}")
    return np.broadcast_to(array, shape) if array.ndim == 0 else array
