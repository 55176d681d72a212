import numba
import numpy as np
import pytest

from fastsal.kernels.jit import kernel
from fastsal.kernels.simd import (
    LANES,
    bits,
    convert,
    iota,
    lanes_of,
    load,
    max_of,
    min_of,
    pick,
    splat,
    sqrt,
    store,
    sum_of,
    where,
)
from fastsal.kernels.vectormath import cbrt, exp


@kernel
def operators(a, b, out):
    x, y = load(a, 0, LANES), load(b, 0, LANES)
    store(out, (0, 0), x + y * 3 - 1)
    store(out, (1, 0), min(x, y))
    store(out, (2, 0), max(7, y))
    store(out, (3, 0), where(x > y, x, splat(a[0], LANES)))
    store(out, (4, 0), pick(y, 1, 3, lanes_of(x)))
    return (
        min_of(x),
        max_of(x),
        sum_of(convert(x, np.float64) + convert(iota(LANES), np.float64)),
        bits(x <= y),
    )


@kernel
def functions(values, out):
    for i in range(0, len(values), LANES):
        x = load(values, i, LANES)
        store(out, (0, i), exp(x))
        store(out, (1, i), cbrt(abs(x)))
        store(out, (2, i), sqrt(abs(x)))


@kernel
def read_scalar(values, index):
    return values[index]


@kernel
def read_vector(values, index):
    return sum_of(load(values, index, LANES))


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32])
def test_operators_equal_numpy(rng, dtype):
    a, b = rng.integers(-120, 120, (2, LANES)).astype(dtype)
    out = np.empty((5, LANES), dtype)
    low, high, total, mask = operators(a, b, out)
    picked = b.take(1 + 3 * np.arange(LANES), mode="wrap")
    expected = [a + b * 3 - 1, np.minimum(a, b), np.maximum(7, b), np.where(a > b, a, a[0]), picked]
    np.testing.assert_array_equal(out, expected)
    assert (low, high, total) == (a.min(), a.max(), a.sum(dtype=float) + sum(range(LANES)))
    assert mask == sum(1 << int(lane) for lane in np.flatnonzero(a <= b))


def test_functions_equal_numpy():
    values = np.linspace(-59, 59, 256 * LANES, dtype=np.float32)
    out = np.empty((3, len(values)), np.float32)
    functions(values, out)
    expected = [np.exp(values), np.cbrt(abs(values)), np.sqrt(abs(values))]
    np.testing.assert_allclose(out, expected, rtol=1e-5)


@pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1")
@pytest.mark.parametrize(("read", "last"), [(read_scalar, 19), (read_vector, 20 - LANES)])
def test_canary_proves_that_bounds_are_checked(read, last):
    values = np.ones(20, np.float32)
    assert read(values, last) > 0
    with pytest.raises(IndexError):
        read(values, last + 1)
