import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fastsal.kernels.memory import aligned
from fastsal.kernels.scaling import row_ranges, stretch_rows


@given(st.integers(2, 70), st.sampled_from([-20, 0, 20]))
def test_ranges_and_stretching_equal_numpy(length, centre):
    rows = np.random.default_rng(length).normal(centre, 1, (3, length)).astype(np.float32)
    low, span = rows.min(axis=1), np.ptp(rows, axis=1)
    np.testing.assert_array_equal(row_ranges(rows, 3.0), (low, np.maximum(span, 3)))
    np.testing.assert_array_equal(stretch_rows(rows), (rows - low[:, None]) / span[:, None])


def test_rounding_error_is_not_stretched():
    assert not stretch_rows(np.array([[0, 0], [7, 7], [1, 1 + 1e-6]], np.float32)).any()


def test_aligned_arrays_start_on_a_cache_line():
    arrays = [aligned(2, width, 3) for width in range(1, 20)]
    assert [array.shape for array in arrays] == [(2, width, 3) for width in range(1, 20)]
    assert {array.ctypes.data % 64 for array in arrays} == {0}
