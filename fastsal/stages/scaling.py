"""The papers' "Normalize"."""

import numpy as np

from fastsal.arrays import F32
from fastsal.kernels.scaling import stretch_rows


def stretch(values: F32) -> F32:
    """Scale `values` to span [0, 1]. A span of mere rounding error gives zeros."""
    return stretch_each(values[None])[0]


def stretch_each(layers: F32) -> F32:
    """`stretch` each item of the first axis by itself."""
    rows = np.ascontiguousarray(layers, np.float32).reshape(len(layers), -1)
    return stretch_rows(rows).reshape(layers.shape)
