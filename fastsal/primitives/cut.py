"""The minimum cut of a grid."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastsal.arrays import Bool
from fastsal.errors import ImageError
from fastsal.stages.cuts import best_mask

MAX_PIXELS = 1 << 26


def min_cut(unary: ArrayLike, right: ArrayLike, down: ArrayLike) -> Bool:
    """Find the mask of least energy on a four-connected grid.

    The energy of a mask `m` is::

        unary[m].sum() + right[m[:, :-1] != m[:, 1:]].sum() + down[m[:-1] != m[1:]].sum()

    The minimum is global, found by maximum flow [1]_ in float32. Where several masks share it,
    the same input always gives the same one of them.

    Parameters
    ----------
    unary : (height, width) array_like
        What each pixel costs if true, less what it costs if false: negative where it wants to be
        true. `-inf` forces a pixel to be true, and `inf` to be false. At most 64 megapixels.
    right : (height, width - 1) array_like or float
        The cost of parting each pixel from the one on its right. Finite and not negative.
    down : (height - 1, width) array_like or float
        The same for the pixel below.

    Returns
    -------
    mask : (height, width) bool array

    References
    ----------
    .. [1] Boykov and Kolmogorov, "An experimental comparison of min-cut/max-flow algorithms for
       energy minimization in vision", IEEE TPAMI 26(9), 2004.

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
    weights = (
        _as_weights("right", right, (height, width - 1)),
        _as_weights("down", down, (height - 1, width)),
    )
    return best_mask(*(np.require(array, np.float32, "CWE") for array in (costs, *weights)))


def _as_numbers(name: str, values: ArrayLike) -> NDArray:
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        raise ImageError(f"{name} must be real numbers, not {array.dtype}")
    return array


def _as_weights(name: str, values: ArrayLike, shape: tuple[int, int]) -> NDArray:
    array = _as_numbers(name, values)
    if array.shape not in (shape, ()):
        raise ImageError(f"{name} must be one number or have shape {shape}, not {array.shape}")
    if not (array.min(initial=0) >= 0 and array.max(initial=0) < math.inf):
        raise ImageError(f"{name} must be finite and not negative")
    return np.broadcast_to(array, shape) if array.ndim == 0 else array
