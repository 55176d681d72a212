"""Boolean-map surroundedness."""

import numpy as np
from numpy.typing import ArrayLike

from fastsal.arrays import F32
from fastsal.errors import check_range
from fastsal.kernels.scaling import row_ranges
from fastsal.kernels.surroundedness import CHANNELS, count_surrounded
from fastsal.primitives.features import as_features

MAX_PIXELS = 1 << 26


def surroundedness(channels: ArrayLike, levels: int = 64) -> F32:
    """Measure how well each pixel is cut off from each border of the image [1]_.

    Each channel's range is divided into `levels` equal steps, and each threshold between two steps
    makes a Boolean map. A pixel is surrounded in that map if a four-connected flood fill of equal
    values, started all along the border, does not reach it.

    Parameters
    ----------
    channels : (height, width, channels) or (height, width) array_like
        Finite numbers, such as a Lab image: at most 64 megapixels and 128 channels.
    levels : int
        From 2 to 256.

    Returns
    -------
    shares : (height, width, 4) float32 array
        The share of all the Boolean maps in which the pixel is surrounded, as seen from the top,
        left, right and bottom.

    References
    ----------
    .. [1] Zhang and Sclaroff, "Exploiting surroundedness for saliency detection: a Boolean map
       approach", IEEE TPAMI 38(5), 2016.

    Examples
    --------
    A bar that touches only the top border:

    >>> surroundedness([[0, 9, 0], [0, 9, 0], [0, 0, 0]])[1, 1].tolist()
    [0.0, 1.0, 1.0, 1.0]
    """
    check_range("levels", levels, 2, 256, whole=True)
    planes = as_features("channels", channels, MAX_PIXELS).transpose(2, 0, 1).copy()
    low, span = row_ranges(planes.reshape(len(planes), -1), 0.0)
    span[span == 0] = 1
    groups = [np.s_[c : c + CHANNELS] for c in range(0, len(planes), CHANNELS)]
    counts, *more = (count_surrounded(planes[g], low[g], span[g], int(levels)) for g in groups)
    for other in more:
        counts += other
    counts /= len(planes) * (levels - 1)
    return counts.transpose(1, 2, 0)
