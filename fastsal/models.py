"""Reference sets and trained models on disk: a versioned `.npz` of plain arrays, with no pickle."""

import hashlib
import io
import os
import zipfile
import zlib
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, cast

import numpy as np

from fastsal.errors import ModelError
from fastsal.files import StrPath, write_atomically

MAX_MODEL_BYTES = 1 << 30


@dataclass(frozen=True, eq=False, repr=False)
class StoredModel:
    """Base of frozen dataclasses whose fields are all arrays.

    A subclass checks in `__post_init__` all that its kernels rely on, with `require`.
    """

    KIND: ClassVar[str]
    """Names the kind in its files, and the shipped file `fastsal/data/<KIND>.npz`."""
    VERSION: ClassVar[int] = 1

    def save(self, path: StrPath) -> None:
        """Write the model to `path`, atomically."""
        buffer = io.BytesIO()
        np.savez_compressed(buffer, kind=self.KIND, version=self.VERSION, **self._arrays())
        write_atomically(path, buffer.getvalue())

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read what `save` wrote. Any other file raises `ModelError`."""
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
                members = cast(zipfile.ZipFile, stored.zip).infolist()
                size = sum(member.file_size for member in members)
                cls.require(size <= MAX_MODEL_BYTES, "it unpacks to over 1 GiB")
                kind, version = stored["kind"].item(), stored["version"].item()
                cls.require(kind == cls.KIND, f"it holds a {kind} model")
                cls.require(version == cls.VERSION, f"format {version} needs a newer fastsal")
                return cls(**{field.name: stored[field.name] for field in fields(cls)})
        except OSError as error:
            cause = error.strerror or str(error)
        except ModelError as error:
            cause = str(error)
        except (
            AttributeError,
            EOFError,
            KeyError,
            MemoryError,
            RuntimeError,
            ValueError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            cause = f"it is damaged, or not a fastsal file ({error})"
        raise ModelError(f"cannot load {path} as a {cls.KIND} model: {cause}")

    @classmethod
    def resolve(cls, model: object) -> Self:
        """The model itself, the one at a path, or the shipped one for None."""
        if model is None:
            return _shipped(cast(Any, cls))
        if isinstance(model, str | os.PathLike):
            return cls.load(model)
        if not isinstance(model, cls):
            raise ModelError(f"expected a {cls.KIND} model or its path, not {model!r}")
        return model

    @staticmethod
    def require(condition: object, problem: str) -> None:
        if not condition:
            raise ModelError(problem)

    @cached_property
    def digest(self) -> str:
        """A hash of the contents: equal for equal models, wherever they came from."""
        digest = hashlib.sha256()
        for array in self._arrays().values():
            digest.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
        return digest.hexdigest()[:16]

    def _arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.digest})"


@cache
def _shipped(kind: Any) -> Any:
    return kind.load(Path(__file__).parent / "data" / f"{kind.KIND}.npz")
