"""Writing a file so that it is either whole or absent."""

# ruff: noqa: PTH103, PTH105, PTH108, PTH112, PTH118, PTH120, PTH123
# This runs for every image, and pathlib would hold the GIL several times as long.

import os
from contextlib import suppress

from fastsal.errors import OutputError

StrPath = str | os.PathLike[str]

PARTIAL_NAME = ".fastsal-{}.partial"
"""What a file is called until it is whole."""


def write_atomically(path: StrPath, data: bytes) -> None:
    """Write `data` beside `path` and rename it into place, making the folder if needed."""
    folder = os.path.dirname(path)
    partial = os.path.join(folder, PARTIAL_NAME.format(os.urandom(8).hex()))
    try:
        if folder and not os.path.isdir(folder):
            os.makedirs(folder, exist_ok=True)
        with open(partial, "xb") as file:
            file.write(data)
        os.replace(partial, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(partial)
        if isinstance(error, OSError):
            raise OutputError(f"cannot write {path}: {error.strerror}") from error
        raise
