"""Finding the images of a run, one folder at a time."""

import os
import re
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BufferedIOBase
from itertools import groupby
from typing import NamedTuple

from fastsal.batch import storage
from fastsal.batch.record import RECORD_NAME, Record
from fastsal.batch.storage import Folder, split_extension
from fastsal.batch.tasks import Outcome, Report, Status
from fastsal.errors import FastsalError, OptionError
from fastsal.images import INPUT_SUFFIXES

_LIST_BYTES = 1 << 16


class Group(NamedTuple):
    """Inputs that share a folder."""

    folder: Folder
    names: list[str]
    walked: bool


def may_be_image(name: str) -> bool:
    extension = split_extension(name)[1].lower()
    return not name.startswith(".") and (not extension or extension in INPUT_SUFFIXES)


def read_list(file: BufferedIOBase) -> Iterator[list[str]]:
    """The paths in a list of one a line, in the batches in which they arrive."""
    while data := file.read1(_LIST_BYTES):
        text = os.fsdecode(data if data.endswith(b"\n") else data + file.readline())
        if "\0" in text:
            raise OptionError("the list of files must be UTF-8 text, with one path a line")
        lines = (line.rstrip(" \t") for line in re.split(r"[\r\n]|\A\ufeff", text))
        yield [path for path in lines if path]


def walk(path: str, report: Report, *, inside: tuple[str, ...] = ()) -> Iterator[Group]:
    """The images below a folder, in order, but for hidden ones and fastsal's own results.

    Links are followed, unless they lead back to a folder that the walk is `inside`.
    """
    folder, real = storage.open_folder(path), storage.real_folder(path)
    if any(ancestor.startswith(real) for ancestor in inside):
        return
    try:
        files, subfolders = folder.listing
        if inside and RECORD_NAME in files and _holds_results(path):
            report(Outcome(Status.NOTE, f"{path} is an output folder, and is not read"))
            return
    except FastsalError as error:
        report(Outcome(Status.FAILED, str(error)))
        return
    for name in files:
        if not may_be_image(name) and not name.startswith("."):
            report(Outcome(Status.IGNORED))
    if names := list(filter(may_be_image, files)):
        yield Group(folder, names, walked=True)
    for name in subfolders:
        if not name.startswith("."):
            yield from walk(f"{path}{name}/", report, inside=(*inside, real))


def _holds_results(folder: str) -> bool:
    record = Record.read(folder)
    return record is not None and record.lies_inside_its_input


class Inputs:
    """The folders and files that a run was given, each once, and the folder that holds them all.

    Files go into a temporary table on disk, so a list of any length takes little memory.
    """

    def __init__(self, folders: Iterable[str], files: Iterable[str]) -> None:
        given = sorted({storage.as_folder(storage.absolute(path)) for path in folders})
        self.folders: tuple[str, ...] = ()
        for folder in given:
            if not folder.startswith(self.folders):
                self.folders += (folder,)
        self._real_folders = tuple(map(storage.real_folder, self.folders))
        self._table = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._table.close)
        self._table.execute("CREATE TABLE files (folder, name, real, PRIMARY KEY (folder, name))")
        self.file_count = self._table.executemany(
            "INSERT OR IGNORE INTO files VALUES (?, ?, ?)", self._rows(files)
        ).rowcount
        self._table.execute("CREATE INDEX by_real_folder ON files (real)")
        self.root = self._common_folder()

    def _rows(self, files: Iterable[str]) -> Iterator[tuple[bytes | None, ...]]:
        real_folder = lru_cache(storage.real_folder)
        for given in files:
            path = storage.absolute(given)
            if not (storage.is_url(path) or os.path.isfile(path)):  # noqa: PTH113
                yield None, os.fsencode(given), None  # a typing error must not move the root
            elif not path.startswith(self.folders):
                folder, name = storage.split(path)
                yield tuple(map(os.fsencode, (folder, name, real_folder(folder))))

    def _common_folder(self) -> str:
        extremes = self._table.execute("SELECT min(folder), max(folder) FROM files").fetchone()
        folders = [*self.folders, *map(os.fsdecode, filter(None, extremes))]
        root = min(folders, default="")
        while not all(folder.startswith(root) for folder in folders):
            root = storage.parent(root)
        if folders and not root:
            raise OptionError("the inputs of one run must lie on one drive, or one kind of store")
        return root

    def groups(self, report: Report) -> Iterator[Group]:
        self.report_missing(report)
        rows = self._table.execute(
            "SELECT folder, name FROM files WHERE folder NOT NULL ORDER BY folder, name"
        )
        for folder, files in groupby(rows, key=lambda row: row[0]):
            names = [os.fsdecode(name) for _, name in files]
            yield Group(storage.open_folder(os.fsdecode(folder)), names, walked=False)
        for folder in self.folders:
            yield from walk(folder, report)

    def report_missing(self, report: Report) -> None:
        for (name,) in self._table.execute("SELECT name FROM files WHERE folder IS NULL"):
            report(Outcome(Status.FAILED, f"cannot read {os.fsdecode(name)}: no such file"))

    def files_in(self, real_folder: str) -> set[str]:
        """The names of the files that were given singly and lie in that folder."""
        query = "SELECT name FROM files WHERE real = ?"
        return {os.fsdecode(n) for (n,) in self._table.execute(query, [os.fsencode(real_folder)])}

    def folders_around(self, real_folder: str) -> list[str]:
        """The given folders, with links resolved, that are or hold that folder."""
        return [folder for folder in self._real_folders if real_folder.startswith(folder)]


def count_images(folders: Iterable[str]) -> int:
    return sum(len(group.names) for path in folders for group in walk(path, lambda _: None))
