"""Files and folders, on disk or behind an fsspec URL.

Paths are strings with forward slashes. A folder's ends in a slash, so that joining is `+` and
"lies inside" is `startswith`.
"""

import os
import posixpath
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from fastsal.errors import FastsalError, ImageError, OptionError, OutputError
from fastsal.files import PARTIAL_NAME, write_atomically

# An upload to one of these appears whole or not at all, and a rename there is a second upload.
_OBJECT_STORES = {"s3", "s3a", "gs", "gcs", "abfs", "abfss", "az"}
# What fsspec's file systems call the time of the last change in a listing.
_TIME_KEYS = ("mtime", "LastModified", "last_modified", "created")


class Listing(NamedTuple):
    files: list[str]
    folders: list[str]


class Folder:
    """A folder on disk, which need not exist."""

    def __init__(self, path: str) -> None:
        self.path = path

    @cached_property
    def listing(self) -> Listing:
        """Its sorted names. Devices and pipes are left out, since reading one may never end."""
        files, folders = [], []
        with _failing_as(ImageError, f"cannot list {self.path}"), suppress(FileNotFoundError):
            for entry in os.scandir(self.path):
                if entry.is_dir():
                    folders.append(entry.name)
                elif entry.is_file() or entry.is_symlink():
                    files.append(entry.name)
        return Listing(sorted(files), sorted(folders))

    def modified(self, name: str) -> float | None:
        """When a file in it last changed, or None if there is no such file."""
        try:
            status = os.stat(self.path + name)  # noqa: PTH116 (a Path costs thrice the call)
        except (OSError, ValueError):
            return None
        return status.st_mtime if status.st_size else 0  # a power cut can leave empty results

    def remove(self, name: str) -> None:
        with _failing_as(OutputError, f"cannot remove {self.path}{name}"):
            Path(self.path, name).unlink(missing_ok=True)


class RemoteFolder(Folder):
    """A folder behind a URL. One listing answers every question, since each request is slow."""

    @cached_property
    def _entries(self) -> dict[str, dict[str, Any]]:
        system, path = _locate(self.path)
        with _failing_as(ImageError, f"cannot list {self.path}"), suppress(FileNotFoundError):
            entries = {entry["name"].rstrip("/"): entry for entry in system.ls(path, detail=True)}
            system.invalidate_cache()  # or it would keep every listing of the run
            entries.pop(path.rstrip("/"), None)  # a store may list a folder within itself
            return {posixpath.basename(name): entry for name, entry in entries.items()}
        return {}

    @cached_property
    def listing(self) -> Listing:
        folders = {name for name, entry in self._entries.items() if entry["type"] == "directory"}
        return Listing(sorted(self._entries.keys() - folders), sorted(folders))

    def modified(self, name: str) -> float | None:
        if name not in self._entries:
            return None
        time = next(filter(None, map(self._entries[name].get, _TIME_KEYS)), 0)
        return time.timestamp() if isinstance(time, datetime) else float(time)

    def remove(self, name: str) -> None:
        system, path = _locate(self.path + name)
        with _failing_as(OutputError, f"cannot remove {self.path}{name}"):
            system.rm_file(path)


def open_folder(path: str) -> Folder:
    return RemoteFolder(path) if is_url(path) else Folder(path)


def modified(path: str) -> float | None:
    folder, name = split(path)
    return open_folder(folder).modified(name)


def is_url(path: str) -> bool:
    return "://" in path


def is_folder(path: str) -> bool:
    if not is_url(path):
        return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied)
    system, inner = _locate(path)
    with _failing_as(ImageError, f"cannot read {path}"):
        return system.isdir(inner)


def absolute(path: str) -> str:
    """One spelling of `path` that holds from any working folder, with no `..` in it."""
    if is_url(path):
        protocol, _, rest = path.partition("://")
        return f"{protocol}://{posixpath.normpath(rest)}" if "/.." in rest else path
    whole = Path(path).absolute()
    if ".." in whole.parts:  # it may follow a link, so the text alone cannot resolve it
        whole = whole.resolve() if whole.name == ".." else whole.parent.resolve() / whole.name
    return whole.as_posix()


def as_folder(path: str) -> str:
    return path if path.endswith("/") else path + "/"


def real_folder(folder: str) -> str:
    """`folder` with links resolved: equal for any two ways to the same place."""
    folder = folder.removeprefix("file://")
    return folder if is_url(folder) else as_folder(Path(os.path.realpath(folder)).as_posix())


def split(path: str) -> tuple[str, str]:
    """The folder and the name."""
    folder, slash, name = path.rpartition("/")
    return folder + slash, name


def parent(folder: str) -> str:
    """The folder above, or "" above a root."""
    return "" if folder.endswith("://") else split(folder[:-1])[0]


def split_extension(name: str) -> tuple[str, str]:
    return posixpath.splitext(name)


def is_same_file(first: str, second: str) -> bool:
    first, second = first.removeprefix("file://"), second.removeprefix("file://")
    with suppress(OSError, ValueError):
        return first == second or Path(first).samefile(second)
    return False


def read(path: str) -> bytes:
    with _failing_as(ImageError, f"cannot read {path}"):
        if not is_url(path):
            return Path(path).read_bytes()
        system, inner = _locate(path)
        return system.cat_file(inner)


def write(path: str, data: bytes) -> None:
    """Write a file that is either whole or absent, making its folder if needed."""
    if not is_url(path):
        write_atomically(path, data)
        return
    system, inner = _locate(path)
    with _failing_as(OutputError, f"cannot write {path}"):
        if path.partition("://")[0] in _OBJECT_STORES:
            system.pipe_file(inner, data)
            return
        folder = split(inner)[0]
        partial = folder + PARTIAL_NAME.format(uuid.uuid4().hex)
        system.makedirs(folder, exist_ok=True)
        system.pipe_file(partial, data)
        system.mv(partial, inner)


def _locate(url: str) -> tuple[Any, str]:
    """The fsspec file system of `url`, and the path within it."""
    try:
        from fsspec.core import url_to_fs
    except ImportError as error:
        raise OptionError("URLs need fsspec: pip install 'fastsal[dask]'") from error
    try:
        return url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise OptionError(f"cannot use {url}: {error}") from error


@contextmanager
def _failing_as(kind: type[FastsalError], action: str) -> Iterator[None]:
    try:
        yield
    except FastsalError:
        raise
    except Exception as error:  # each of fsspec's back ends has errors of its own
        raise kind(f"{action}: {getattr(error, 'strerror', None) or repr(error)}") from error
