"""From what the user named to finished work."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from fastsal.batch import storage
from fastsal.batch.inputs import Inputs, count_images, walk
from fastsal.batch.job import Job
from fastsal.batch.mirror import Mirror, Mode
from fastsal.batch.naming import UserMaps
from fastsal.batch.parallel import ordered_map
from fastsal.batch.products import Product
from fastsal.batch.record import seen_from
from fastsal.batch.storage import split_extension
from fastsal.batch.tasks import STREAM, Outcome, Report, Task
from fastsal.errors import OptionError, OutputError
from fastsal.images import OUTPUT_SUFFIXES, check_format
from fastsal.methods import Method


@dataclass(frozen=True)
class Sources:
    """What a command was asked to read."""

    paths: Sequence[str]
    """Files, folders and URLs, or `STREAM` alone."""
    listed: Iterable[list[str]] | None = None
    """More files, from a list that may arrive in batches."""
    stdin: bytes = b""


@dataclass(frozen=True)
class Plan:
    job: Job
    batches: Callable[[Report], Iterable[Iterable[Task]]]
    """Yields what is to be done, and reports the inputs that need or allow no work.

    Threads finish a batch before asking for the next, which its sender may hold back until then.
    """
    count: Callable[[], int | None]
    """How many inputs there are. It may take as long as a walk of their folders."""


def run(plan: Plan, report: Report, *, jobs: int | None, scheduler: str | None = None) -> None:
    """Do the work on threads, or on the cluster of `scheduler`, and report every input."""
    batches = plan.batches(report)
    if scheduler:
        from fastsal.batch.cluster import run_on_cluster

        outcomes = run_on_cluster(
            plan.job, chain.from_iterable(batches), scheduler, jobs=jobs, report=report
        )
    else:
        outcomes = _run_on_threads(plan.job, batches, jobs)
    with closing(outcomes):
        for outcome in outcomes:
            report(outcome)


def _run_on_threads(
    job: Job, batches: Iterable[Iterable[Task]], jobs: int | None
) -> Generator[Outcome, None, None]:
    for tasks in batches:
        yield from ordered_map(job, tasks, jobs=jobs, ahead=32)  # a waiting task is only a path


def plan_locations(sources: Sources, method: Method) -> Plan:
    """A line of JSON for each image, in the order given. A list is read as it arrives."""
    folders = dict.fromkeys(filter(_is_folder, sources.paths))
    files = sum(path not in folders for path in sources.paths)

    def named(report: Report) -> Iterator[Task]:
        for path in sources.paths:
            if path not in folders:
                yield Task(path, sources.stdin if path == STREAM else storage.absolute(path))
                continue
            for group in walk(storage.as_folder(path), report):
                whole = storage.as_folder(storage.absolute(group.folder.path))
                for name in group.names:
                    yield Task(group.folder.path + name, whole + name, guessed="." not in name)

    def batches(report: Report) -> Iterator[Iterable[Task]]:
        yield named(report)
        for paths in sources.listed or ():
            yield (Task(path, storage.absolute(path)) for path in paths)

    def count() -> int | None:
        return None if sources.listed else files + count_images(map(storage.as_folder, folders))

    return Plan(Job(method), batches, count)


def plan_pictures(
    sources: Sources,
    output: str,
    method: Method,
    product: Product,
    *,
    mode: Mode = "new",
    fuse_with: str | None = None,
) -> Plan:
    """Pictures of each image: in the file `output`, on stdout, or mirrored in that folder."""
    check_format(product.extension(""), quality=product.quality)
    job = Job(method, product)
    folders = dict.fromkeys(filter(_is_folder, sources.paths))
    is_one_image = len(sources.paths) == 1 and not folders and sources.listed is None
    extension = "" if _is_folder(output) else split_extension(output)[1]
    if fuse_with and _is_folder(fuse_with):
        fuse_with = storage.as_folder(storage.absolute(fuse_with))
    elif fuse_with and is_one_image:
        fuse_with = storage.absolute(fuse_with)
    elif fuse_with:
        raise OptionError(f"for many images --fuse-with needs a folder, and {fuse_with} is none")
    if is_one_image and (extension or output == STREAM):
        task = _single_task(sources, output, product, mode, fuse_with)
        return Plan(job, lambda _: [[task]], lambda: 1)
    if output == STREAM or extension.lower() in OUTPUT_SUFFIXES:
        raise OptionError(f"{output} can take one image; for more, OUT must be a folder")
    if STREAM in sources.paths:
        raise OptionError("an image on stdin has no name: OUT must be a file name, or -")
    output = storage.as_folder(storage.absolute(output))
    options = {**product.options(), "method": repr(method)}
    if fuse_with:
        options["fuse_with"] = seen_from(output, fuse_with)
    files = (path for path in sources.paths if path not in folders)
    inputs = Inputs(folders, chain(files, chain.from_iterable(sources.listed or ())))
    if not inputs.root:  # nothing that was named exists, so make no folder
        return Plan(job, partial(_report_missing, inputs), lambda: inputs.file_count)
    mirror = Mirror(inputs, output, product, options=options, mode=mode, maps=fuse_with)
    job = replace(job, output=output)
    return Plan(
        job,
        lambda report: [mirror.tasks(report)],
        lambda: inputs.file_count + count_images(inputs.folders),
    )


def _report_missing(inputs: Inputs, report: Report) -> list[list[Task]]:
    inputs.report_missing(report)
    return []


def _single_task(
    sources: Sources, output: str, product: Product, mode: Mode, fuse_with: str | None
) -> Task:
    (path,) = sources.paths
    if mode == "resume":
        raise OptionError("--resume needs an output folder, which can record the run's options")
    targets = _single_targets(path, output, product)
    other = fuse_with and UserMaps(fuse_with, []).find(storage.absolute(path))
    if path == STREAM:
        task = Task("stdin", sources.stdin, targets, other)
    else:
        task = Task(path, storage.absolute(path), targets, other)
    if task.replaces_its_input():
        raise OptionError(f"{output} is an input, and an input is never replaced")
    for target in targets:
        if output != STREAM and mode == "new" and storage.modified(target) is not None:
            raise OutputError(
                f"{target} exists. Add --overwrite to replace it"
                " (--resume finishes a run into a folder)."
            )
    return task


def _single_targets(path: str, output: str, product: Product) -> tuple[str, ...]:
    if output == STREAM:
        if len(product.labels()) > 1:
            raise OptionError("stdout can take one crop; for more, OUT must be a file or a folder")
        return (STREAM + product.extension(split_extension(path)[1]),)
    stem, extension = split_extension(storage.absolute(output))
    check_format(extension)
    if product.format not in (None, extension.lower()):
        raise OptionError(f"--format asks for {product.format}, but OUT ends in {extension}")
    return tuple(stem + label + extension for label in product.labels())


def _is_folder(path: str) -> bool:
    return path != STREAM and storage.is_folder(path)
