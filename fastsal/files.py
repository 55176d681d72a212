"""Writing a file so that it is either whole or absent."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from fastsal.errors import OutputError

StrPath = str | os.PathLike[str]


def write_atomically(path: StrPath, data: bytes) -> None:
    """Write `data` beside `path` and rename it into place, making the folder if needed."""
    path = Path(path)
    partial = path.parent / f".fastsal-{secrets.token_hex(8)}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError):
            raise OutputError(f"cannot write {path}: {error.strerror}") from error
        raise
