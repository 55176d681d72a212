"""A lazy, ordered map over any `concurrent.futures.Executor`, in bounded memory."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from fastsal.errors import check_range

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 100_000
TASKS_PER_JOB = 4
"""Tasks in flight for each worker: enough that one slow image does not idle the others."""


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """Like `map`, but on `jobs` threads, or on an `executor` that has `jobs` workers.

    It reads at most `TASKS_PER_JOB * jobs` items ahead, so `items` may be endless. An exception
    is raised in its item's turn. Closing the iterator cancels the tasks that have not begun.
    """
    jobs = usable_cores() if jobs is None else jobs
    check_range("jobs", jobs, 1, MAX_JOBS, whole=True)
    if executor is not None:
        return _map_ahead(function, items, executor, TASKS_PER_JOB * jobs)
    if jobs == 1:
        return (function(item) for item in items)
    return _map_on_threads(function, items, jobs)


def _map_on_threads(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    with ThreadPoolExecutor(jobs, thread_name_prefix="fastsal") as threads:
        yield from _map_ahead(function, items, threads, TASKS_PER_JOB * jobs)


def _map_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], executor: Executor, limit: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            # Hand over what is ready before waiting on a slow source, such as a camera.
            while pending and (len(pending) >= limit or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def usable_cores() -> int:
    """The cores that this process may run on, or fewer under a container's CPU quota."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    quotas = _cpu_quotas(Path("/proc/self/cgroup"), Path("/sys/fs/cgroup"))
    return min([len(os.sched_getaffinity(0)), *quotas])


def _cpu_quotas(membership: Path, root: Path) -> Iterator[int]:
    """The quota, in whole cores, of each control group that holds this process."""
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
            group = Path(name.lstrip("/"))
            for folder in (root / controllers / level for level in (group, *group.parents)):
                with suppress(OSError, ValueError):  # no such level, or a quota of "max"
                    text = " ".join((folder / file).read_text() for file in files)
                    quota, period = map(int, text.split())
                    if quota > 0:
                        yield math.ceil(quota / period)
