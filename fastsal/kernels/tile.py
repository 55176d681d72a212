"""The inner loop of every matrix product: eight rows of the result, held in registers.

BLAS is not used: it starts threads that a library must not configure, and costs more to call than
these small products take.
"""

import numba
from numba.core.codegen import get_host_cpu_features

from fastsal.arrays import F32
from fastsal.kernels.jit import inline
from fastsal.kernels.simd import Vector, lanes_of, load, sum_of

_FEATURES = numba.config.CPU_FEATURES  # set when the code is for another CPU than this one

ROWS = 8
COLUMNS = 16 if "+avx512f" in (get_host_cpu_features() if _FEATURES is None else _FEATURES) else 8
"""The lanes of one register."""
WIDE_COLUMNS = 32 if COLUMNS == 16 else 8
"""As many as let a tile stay in registers. Each item that is loaded then serves two products."""

Tile = tuple[Vector, ...]


@inline
def repeat(row: Vector) -> Tile:
    return row, row, row, row, row, row, row, row


@inline
def _item(a: F32, index: int) -> float:
    return sum_of(load(a, index, 1))


@inline
def accumulate(
    tile: Tile, a: F32, at: int, steps: tuple[int, int], b: F32, bt: int, b_step: int, depth: int
) -> Tile:
    """Add to row r the sum over k < depth of a[at + r·steps[0] + k·steps[1]] × b[bt + k·b_step:].

    Indices are flat.
    """
    t0, t1, t2, t3, t4, t5, t6, t7 = tile
    down, along = steps
    for k in range(depth):
        row, i = load(b, bt + k * b_step, lanes_of(t0)), at + k * along
        t0, t1 = t0 + _item(a, i) * row, t1 + _item(a, i + down) * row
        t2, t3 = t2 + _item(a, i + 2 * down) * row, t3 + _item(a, i + 3 * down) * row
        t4, t5 = t4 + _item(a, i + 4 * down) * row, t5 + _item(a, i + 5 * down) * row
        t6, t7 = t6 + _item(a, i + 6 * down) * row, t7 + _item(a, i + 7 * down) * row
    return t0, t1, t2, t3, t4, t5, t6, t7
