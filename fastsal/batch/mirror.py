"""An output folder that mirrors the inputs: what is left to do in it, without losing a file."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatch
from typing import Literal

from fastsal.batch import storage
from fastsal.batch.inputs import Group, Inputs, may_be_image
from fastsal.batch.naming import Namer, UserMaps
from fastsal.batch.products import Product
from fastsal.batch.record import RECORD_NAME, Record, seen_from
from fastsal.batch.storage import Folder, split_extension
from fastsal.batch.tasks import Outcome, Report, Status, Task
from fastsal.errors import FastsalError, OptionError, OutputError
from fastsal.files import PARTIAL_NAME

Mode = Literal["new", "resume", "overwrite"]

_UP_TO_DATE = Outcome(Status.UP_TO_DATE)


class Mirror:
    """Turns inputs into tasks. It alone decides what may be written; workers just write.

    Parameters
    ----------
    output, maps : str
        Absolute folders: of the results, and of the maps to fuse with, if any.
    options : dict
        All that shapes the results, for the record.
    """

    def __init__(
        self,
        inputs: Inputs,
        output: str,
        product: Product,
        *,
        options: dict[str, str],
        mode: Mode,
        maps: str | None = None,
    ) -> None:
        self._inputs, self._output, self._product = inputs, output, product
        self._mode, self._maps = mode, maps
        self._labels = product.labels()
        self._real_output = storage.real_folder(output)
        if self._real_output in inputs.folders_around(self._real_output):
            raise OptionError(f"{output} is an input folder: give the results one of their own")
        found = Record.read(output)
        self._root = self._choose_root(found)
        self._record = Record(options, seen_from(output, self._root))
        self._began, self._recorded_at = time.time(), 0.0
        self._settle_record(found)

    def tasks(self, report: Report) -> Iterator[Task]:
        """What is left to do. Every other input is reported."""
        for group in self._inputs.groups(report):
            if self._is_read_back(group.folder.path):
                report(Outcome(Status.NOTE, f"{group.folder.path} is output, and is not read"))
                continue
            try:
                plans = self._plan(group)
            except FastsalError as error:
                plans = iter([Outcome(Status.FAILED, str(error))])
            for planned in plans:
                if isinstance(planned, Task):
                    yield planned
                else:
                    report(planned)

    def _choose_root(self, found: Record | None) -> str:
        """The folder to mirror. A run may be resumed on just a part of what it was given."""
        root = self._inputs.root
        while found and self._mode == "resume" and root:
            if seen_from(self._output, root) == found.input:
                return root
            root = storage.parent(root)
        return self._inputs.root

    def _settle_record(self, found: Record | None) -> None:
        changes = "; ".join(found.differences(self._record)) if found else ""
        if changes and self._mode == "resume":
            raise OptionError(
                f"cannot resume: {self._output} was made with other options ({changes})."
                " Repeat those, or start again with --overwrite."
            )
        if changes and self._mode == "new" and self._meets_a_file():
            raise OutputError(
                f"results exist in {self._output}, made with other options ({changes})."
                " Add --overwrite to replace them, or repeat those options with --resume."
            )
        overwrite = self._mode == "overwrite"
        if found and not (changes or overwrite):
            self._record = found
        else:
            if any(storage.open_folder(self._output).listing):
                self._record = replace(self._record, older_files="replace" if overwrite else "keep")
            self._record.write(self._output)
        self._recorded_at = storage.modified(self._output + RECORD_NAME) or 0

    def _meets_a_file(self) -> bool:
        return any(
            isinstance(planned, Outcome) and planned.status is Status.EXISTS
            for group in self._inputs.groups(lambda _: None)
            for planned in self._plan(group)
        )

    def _is_read_back(self, folder: str) -> bool:
        output = self._real_output
        holds_all_inputs = storage.real_folder(self._root).startswith(output)
        return storage.real_folder(folder).startswith(output) and not holds_all_inputs

    def _plan(self, group: Group) -> Iterator[Task | Outcome]:
        relative = group.folder.path.removeprefix(self._root)
        target = storage.open_folder(self._output + relative)
        real_target = storage.real_folder(target.path)
        if not all(map(self._real_output.startswith, self._inputs.folders_around(real_target))):
            raise OutputError(f"the results of {group.folder.path} would land among the inputs")
        inputs_there = self._inputs.files_in(real_target)
        maps = UserMaps(self._maps + relative, group.names) if self._maps else None
        namer = Namer(_neighbours(group, real_target))
        if self._mode == "resume":
            self._sweep(target)

        def plan_one(name: str) -> Task | Outcome:
            source, extension = group.folder.path + name, split_extension(name)[1]
            ending = self._product.extension(extension)
            outputs = [namer.base(name) + label + ending for label in self._labels]
            targets = tuple(target.path + output for output in outputs)
            other = maps.find(source) if maps else None
            task = Task(source, source, targets, other, guessed=group.walked and not extension)
            times = zip(targets, map(target.modified, outputs), strict=True)
            if not (written := {path: when for path, when in times if when is not None}):
                return task
            changed = group.folder.modified(name) or 0
            if maps and other:
                changed = max(changed, maps.modified(other) or 0)
            planned = self._meet_existing(task, written, changed)
            hits_an_input = planned is not _UP_TO_DATE and not inputs_there.isdisjoint(outputs)
            if hits_an_input or task.replaces_its_input():
                raise OutputError(f"the result of {source} would replace an input")
            return planned

        return (_or_failure(plan_one, name) for name in group.names)

    def _meet_existing(
        self, task: Task, written: dict[str, float], changed: float
    ) -> Task | Outcome:
        """Decide on a task from when its targets were `written` and its input `changed`."""
        if self._mode == "overwrite":
            return task
        oldest = min(written, key=written.__getitem__)
        is_ours = self._record.older_files == "none" or written[oldest] >= self._recorded_at
        if self._mode == "new":
            return Outcome(Status.EXISTS, f"{oldest} exists")
        if not is_ours and self._record.older_files == "keep":
            return Outcome(Status.EXISTS, f"{oldest} exists, and this run did not make it")
        is_done = is_ours and len(written) == len(task.targets) and written[oldest] >= changed
        return _UP_TO_DATE if is_done else task

    def _sweep(self, folder: Folder) -> None:
        """Remove what a killed run was writing."""
        for name in folder.listing.files:
            is_partial = name.startswith(".") and fnmatch(name, PARTIAL_NAME.format("*"))
            if is_partial and (folder.modified(name) or 0) < self._began:  # or another run's, live
                folder.remove(name)


def _or_failure(plan: Callable[[str], Task | Outcome], name: str) -> Task | Outcome:
    try:
        return plan(name)
    except FastsalError as error:
        return Outcome(Status.FAILED, str(error))


def _neighbours(group: Group, real_target: str) -> list[str] | set[str]:
    """The images whose results must not share a name, also if they are done in different runs."""
    if group.walked or storage.real_folder(group.folder.path) == real_target:
        return group.names  # beside their inputs, earlier results would count as images
    with suppress(FastsalError):  # a folder may be readable but not listable
        return {*group.names, *filter(may_be_image, group.folder.listing.files)}
    return group.names
