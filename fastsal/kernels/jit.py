"""How every kernel is compiled.

Kernels are serial and release the GIL, so threads run across images. `parallel=True` is not used:
its thread pools abort when called from several threads, or after a fork.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from fastsal.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "error_model": "numpy",  # no zero test before each division
    "fastmath": {"contract", "nsz", "reassoc"},  # sums may vectorise; NaN and inf keep meaning
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. Python and other kernels may call it."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return dispatcher


def inline(function: Function) -> Function:
    """A helper that melts into the kernels that call it. Python must not call it.

    It counts no references, so it can neither allocate nor return an array.
    """
    return numba.njit(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)(function)
