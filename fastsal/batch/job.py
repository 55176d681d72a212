"""The work on one image. Threads and Dask workers run this same function."""

import errno
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fastsal.api import fuse
from fastsal.batch import storage
from fastsal.batch.machine import usable_memory
from fastsal.batch.products import Product
from fastsal.batch.tasks import STREAM, Outcome, Status, Task
from fastsal.errors import FastsalError
from fastsal.images import Photo, load, read_map
from fastsal.methods import Method
from fastsal.result import Saliency

BYTES_PER_PIXEL = 24
"""The peak of a cut-out, the costliest result. Fusion needs up to twice that."""

_NO_IMAGE = ("it is not an image", "it is empty")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Budget:
    """Lets threads in, in turn, while their costs fit. One that never fits goes in alone."""

    def __init__(self, total: int) -> None:
        self._total = self._free = total
        self._turn = threading.Lock()
        self._freed = threading.Condition()

    @contextmanager
    def spend(self, cost: int) -> Iterator[None]:
        cost = min(cost, self._total)
        with self._turn, self._freed:
            self._freed.wait_for(lambda: self._free >= cost)
            self._free -= cost
        try:
            yield
        finally:
            with self._freed:
                self._free += cost
                self._freed.notify()


_memory = Budget(usable_memory() // 2)


@dataclass(frozen=True)
class Job:
    """Writes a product of each image or, without one, gives its coordinates as a line of JSON.

    It writes without asking what exists, so that Dask may run a task twice.
    """

    method: Method
    product: Product | None = None
    output: str | None = None
    """The folder of the results, if they go into one."""

    def __call__(self, task: Task) -> Outcome:
        try:
            photo = load(_contents(task.source), name=task.name)
            with _memory.spend(photo.pixel_count * BYTES_PER_PIXEL * (2 if task.other_map else 1)):
                return Outcome(Status.DONE, stdout=self._run(task, photo))
        except Exception as error:  # whatever one image does, the others finish
            if getattr(error.__cause__, "errno", None) in _NO_ROOM:
                raise  # every later image would fail too
            if task.guessed and any(cause in str(error) for cause in _NO_IMAGE):
                return Outcome(Status.IGNORED)
            cause = str(error) if isinstance(error, FastsalError) else repr(error)
            return Outcome(Status.FAILED, cause if task.name in cause else f"{task.name}: {cause}")

    def _run(self, task: Task, photo: Photo) -> bytes:
        saliency = Saliency(photo, self.method)
        if task.other_map:
            other = read_map(_contents(task.other_map), name=task.other_map)
            saliency = fuse(photo, saliency, other)
        if self.product is None:
            return json.dumps({"path": task.name, **saliency.locate()}).encode() + b"\n"
        extensions = [storage.split_extension(target)[1] for target in task.targets]
        for target, data in zip(
            task.targets, self.product.files(saliency, extensions), strict=True
        ):
            if target.startswith(STREAM):
                return data
            storage.write(target, data)
        return b""


def _contents(source: str | bytes) -> str | bytes:
    """What the loader takes: it opens paths itself, to refuse a huge file by its header."""
    return storage.read(source) if isinstance(source, str) and storage.is_url(source) else source
