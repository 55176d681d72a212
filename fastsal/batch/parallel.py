"""A lazy, ordered map over any `concurrent.futures.Executor`, in bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing, nullcontext
from typing import TypeVar

from fastsal.batch.machine import usable_cores
from fastsal.errors import check_range

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 100_000
_FEW = 8
_PATIENCE_SECONDS = 0.05


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    ahead: int = 4,
) -> Generator[Result, None, None]:
    """Like `map`, but on `jobs` threads, or on an `executor` that has `jobs` workers.

    At most `ahead` items a worker are in flight, so `items` may be endless. An exception is raised
    in its item's turn. Closing the iterator cancels the tasks that have not begun.
    """
    workers = usable_cores() if jobs is None else jobs
    check_range("jobs", workers, 1, MAX_JOBS, whole=True)
    if executor is None and workers == 1:
        return (function(item) for item in items)

    def results() -> Generator[Result, None, None]:
        with (
            nullcontext(executor) if executor else ThreadPoolExecutor(workers, "fastsal") as pool,
            closing(submit_ahead(function, items, pool, ahead * workers)) as submitted,
        ):
            yield from (future.result() for _, future in submitted)

    return results()


def submit_ahead(
    function: Callable[[Item], Result], items: Iterable[Item], executor: Executor, limit: int
) -> Generator[tuple[Item, Future[Result]], None, None]:
    """Each item with its future, in order, while up to `limit` of them are in flight."""
    pending: deque[tuple[Item, Future[Result]]] = deque()

    def finish() -> Iterable[tuple[Item, Future[Result]]]:
        while pending:
            yield pending.popleft()

    try:
        for item in items:
            pending.append((item, executor.submit(function, item)))
            if len(pending) >= limit > _FEW:
                # Each waking of this thread takes the GIL from a worker, so collect many at once.
                wait([pending[limit // 2][1]], _PATIENCE_SECONDS)
            # Hand over what is ready before waiting on a slow source, such as a camera.
            while pending and (len(pending) >= limit or pending[0][1].done()):
                yield pending.popleft()
        yield from finish()
    except Exception:  # the source failed: what it gave until then is not lost
        yield from finish()
        raise
    finally:
        for _, future in pending:
            future.cancel()
