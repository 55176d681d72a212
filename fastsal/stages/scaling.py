"""The papers' "Normalize"."""

import numpy as np

from fastsal.arrays import F32


def stretch(values: F32, axis: int | tuple[int, ...] | None = None) -> F32:
    """Scale `values` to span [0, 1] along `axis`. A span of mere rounding error gives zeros."""
    low, high = values.min(axis, keepdims=True), values.max(axis, keepdims=True)
    span = high - low
    span[span <= 1e-5 * abs(high)] = np.inf
    return (values - low) / span
