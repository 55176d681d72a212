"""Taking in whatever the caller passed, and naming it in errors."""

import io
import os
from types import TracebackType
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ImageFile import ImageFile

from fastsal.errors import ImageError
from fastsal.files import StrPath
from fastsal.images.formats import open_header

Source = StrPath | bytes | bytearray | memoryview | IO[bytes] | Image.Image | NDArray[Any]


class EncodedFile(NamedTuple):
    data: bytes
    header: ImageFile
    """Its stream may be closed, so it serves for the size and the metadata only."""


class Reading:
    """A context that turns any failure of a decoder into an `ImageError` that names the image."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        # On damaged files Pillow's plugins raise anything from SyntaxError to struct.error.
        if isinstance(error, Exception):
            raise ImageError(f"cannot read {self.name}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, ImageError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return f"in this format, PIL.Image.MAX_IMAGE_PIXELS is the limit ({error})"
    return f"it is truncated, damaged or of an unsupported kind ({str(error).strip()})"


def name_of(source: object) -> str:
    """What errors call a source."""
    if isinstance(source, np.ndarray):
        return "the array"
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    name = getattr(source, "filename", None) or getattr(source, "name", None)
    return name if isinstance(name, str) else "the image"


def take_in(source: Any) -> EncodedFile | Image.Image | NDArray[Any]:
    """Reduce every kind of source to one of three."""
    if isinstance(source, np.ndarray):
        return np.asarray(source)
    if isinstance(source, str | os.PathLike):
        if isinstance(source, str) and source.startswith(("http://", "https://")):
            raise ImageError("it is a URL; download it and pass the bytes")
        with open(source, "rb") as file:  # noqa: PTH123 (a Path costs more than the call)
            return _read(file)
    if isinstance(source, bytes | bytearray | memoryview):
        return _read(io.BytesIO(source))
    if isinstance(source, Image.Image):
        return source
    if isinstance(source, io.TextIOBase):
        raise ImageError("it is open as text; open it with mode 'rb'")
    if hasattr(source, "read"):
        if getattr(source, "closed", False):
            raise ImageError("the file is closed")
        return _read(source)
    if hasattr(source, "__array__"):
        try:
            return np.asarray(source)
        except (TypeError, RuntimeError) as error:  # such as a tensor on a GPU
            raise ImageError(str(error)) from error
    raise ImageError(
        f"expected a path, bytes, a file, a PIL image or an array, not {type(source).__name__}"
    )


def _read(file: Any) -> EncodedFile:
    if not (hasattr(file, "seekable") and file.seekable()):
        file = io.BytesIO(file.read())
    header = open_header(file)  # first, so that a video or a gigapixel image is never read whole
    file.seek(0)
    return EncodedFile(file.read(), header)
