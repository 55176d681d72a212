"""A job on Dask distributed, in chunks of tasks. Scheduling and retries are Dask's."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor
from copy import copy
from itertools import count, islice
from pathlib import Path
from typing import Any

from fastsal.batch.job import Job
from fastsal.batch.parallel import submit_ahead
from fastsal.batch.process import dedicate_process
from fastsal.batch.record import RECORD_NAME
from fastsal.batch.storage import is_url
from fastsal.batch.tasks import Outcome, Report, Status, Task
from fastsal.errors import FastsalError, OptionError, OutputError

try:
    from distributed import Client, KilledWorker
except ImportError as error:
    raise OptionError("--scheduler needs Dask: pip install 'fastsal[dask]'") from error

CHUNK_SIZE = 64
MIN_CHUNKS_IN_FLIGHT = 256
"""Enough to feed workers that join after the run began."""


class Chunk:
    """Tasks, in a wrapper that Dask does not search for futures."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = tasks


def run_on_cluster(
    job: Job, tasks: Iterable[Task], address: str, *, jobs: int | None, report: Report
) -> Generator[Outcome, None, None]:
    """The outcome of each task, in order. `jobs` is the size that the cluster may grow to."""
    try:
        with Client(address, set_as_default=False) as client:
            if not client.nthreads():
                report(Outcome(Status.NOTE, "Waiting for a worker."))
                client.wait_for_workers(1)
            threads = jobs or sum(client.nthreads().values()) or 1
            # As a task's result, the job and its model travel once a worker and outlive any worker.
            shared_job = client.submit(copy, job, pure=False)
            chunks = _chunks(iter(tasks), threads)
            limit = max(4 * threads, MIN_CHUNKS_IN_FLIGHT)
            yield from _outcomes(shared_job, chunks, client.get_executor(pure=False), limit)
    except FastsalError:
        raise
    except Exception as error:  # from the network, Dask, or a worker that lacks fastsal
        raise FastsalError(f"the cluster at {address} failed: {error!r}") from error


def _chunks(tasks: Iterator[Task], threads: int) -> Iterator[list[Task]]:
    """Small at first, so that a short run of large photos also reaches every worker."""
    for index in count():
        if not (chunk := list(islice(tasks, min(1 + index // threads, CHUNK_SIZE)))):
            return
        yield chunk


def _outcomes(
    job: Any, chunks: Iterable[list[Task]], executor: Executor, limit: int
) -> Iterator[Outcome]:
    work = ((job, Chunk(tasks)) for tasks in chunks)
    for (_, chunk), future in submit_ahead(run_chunk, work, executor, limit):
        try:
            yield from future.result()
        except KilledWorker:  # Dask gave up on the chunk: find the image that is to blame
            if limit > 1:
                yield from _outcomes(job, ([task] for task in chunk.tasks), executor, limit=1)
            else:
                yield Outcome(Status.FAILED, f"{chunk.tasks[0].name}: workers died on it")


def run_chunk(work: tuple[Job, Chunk]) -> list[Outcome]:
    job, chunk = work
    if job.output and not is_url(job.output) and not Path(job.output, RECORD_NAME).exists():
        raise OutputError(f"a worker cannot see {job.output}: use a shared folder or a URL")
    dedicate_process()
    return [job(task) for task in chunk.tasks]
