"""Arrays for vectors. Numba aligns its own to 32 bytes, which is half of the widest vector."""

import numpy as np

from fastsal.arrays import F32
from fastsal.kernels.jit import kernel
from fastsal.kernels.simd import LANES


@kernel
def aligned(height: int, width: int, channels: int) -> F32:
    """An empty array that starts on a cache line, so that no vector in it straddles two."""
    size = height * width * channels
    memory = np.empty(size + LANES, np.float32)
    start = -np.intp(memory.ctypes.data) // memory.itemsize % LANES
    return memory[start : start + size].reshape(height, width, channels)
