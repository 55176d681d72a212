"""Compiled kernels on disk.

Numba's own cache raises where nothing is writable, ignores a full cache that it cannot write to,
misses edits to a callee in another file, and shares an index that racing processes can mix up.
This one names each file by a hash of all that shaped the code, so it needs no index.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from fastsal.errors import OutputError
from fastsal.files import write_atomically

_KERNELS = Path(__file__).parent
_KERNEL_IMPORT = re.compile(r"^from fastsal\.kernels\.(\w+) import", re.MULTILINE)


def cache_folders() -> list[Path]:
    """Where kernels are looked for, in order. They are saved in the first writable one."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "fastsal")]
    return [_KERNELS / "__pycache__", Path(user_cache_dir("fastsal", appauthor=False))]


@cache
def source_digest(path: Path) -> str:
    """A hash of a source file and of every kernel module that it imports."""
    text = path.read_text(encoding="utf-8")
    imported = [source_digest(_KERNELS / f"{name}.py") for name in _KERNEL_IMPORT.findall(text)]
    return hashlib.sha256("".join([text, *imported]).encode()).hexdigest()


class KernelCache(NullCache):
    """The cache of one kernel, in the interface that Numba's dispatcher calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source = Path(sys.modules[function.__module__].__file__ or "")
        self._name = f"{self._source.stem}.{function.__name__}"

    def _file_name(self, signature: object, context: Any) -> str:
        key = (
            source_digest(self._source),
            str(signature),
            context.codegen().magic_tuple(),  # platform, CPU and its features
            numba.__version__,
            numba.config.BOUNDSCHECK,
            sys.implementation.cache_tag,
        )
        return f"{self._name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.nbc"

    def load_overload(self, signature: object, context: Any) -> CompileResult | None:
        name = self._file_name(signature, context)
        for folder in cache_folders():
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                payload = pickle.loads((folder / name).read_bytes())
                # Finished code needs only the allocator, not the compiler's slow-to-load tables.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *payload)
        return None

    def save_overload(self, signature: object, result: CompileResult) -> None:
        if result.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds addresses of this process and cannot be cached")
        name = self._file_name(signature, result.target_context)
        for folder in cache_folders():
            with suppress(OutputError):
                write_atomically(folder / name, dumps(result._reduce()))
                return
