"""SLIC superpixels."""

from fastsal.arrays import I32
from fastsal.errors import check_range
from fastsal.images import Source, load
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.regions import slic_labels


def slic(
    rgb: Source, n_segments: int = 250, *, compactness: float = 10, iterations: int = 5
) -> I32:
    """Divide an image into compact regions of like colour, by SLIC [1]_ in CIELab.

    Parameters
    ----------
    rgb : (height, width, 3) array, or any other image that `detect` takes
    n_segments : int
        About how many regions to make.
    compactness : float
        The distance in Lab that counts as much as one grid step. Higher gives squarer regions;
        lower follows fainter edges.
    iterations : int
        How often the centres move.

    Returns
    -------
    labels : (height, width) int32 array
        Regions are numbered from 0 with no gaps, and each is one four-connected piece.

    References
    ----------
    .. [1] Achanta et al., "SLIC superpixels compared to state-of-the-art superpixel methods",
       IEEE TPAMI 34(11), 2012.

    Examples
    --------
    >>> import numpy as np
    >>> slic(np.zeros((2, 6, 3), np.uint8), n_segments=3)
    array([[0, 0, 1, 1, 2, 2],
           [0, 0, 1, 1, 2, 2]], dtype=int32)
    """
    check_range("n_segments", n_segments, 1, 1 << 30, whole=True)
    check_range("compactness", compactness, 0.001, 1e6)
    check_range("iterations", iterations, 0, 1000, whole=True)
    lab = rgb_to_lab(load(rgb).rgb())
    return slic_labels(lab, int(n_segments), compactness, int(iterations))[0]
