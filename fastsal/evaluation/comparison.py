"""Scoring several methods and sets of saved maps on the same images."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import median
from typing import Any, NamedTuple

from fastsal.batch.parallel import ordered_map
from fastsal.datasets import Dataset, read_mask
from fastsal.errors import DatasetError, ImageError
from fastsal.evaluation.contenders import Contender, gather
from fastsal.evaluation.metrics import Curves, Row
from fastsal.evaluation.scores import Scores, Tally
from fastsal.evaluation.scoring import Scoring
from fastsal.files import StrPath
from fastsal.images import load
from fastsal.methods import Method


@dataclass(frozen=True)
class Entry:
    """How one contender did."""

    contender: Contender
    scores: Scores
    milliseconds: float | None
    """A method's median time from the decoded photo to the full-size map."""
    resized: int
    """How many maps had another size than their mask."""

    @property
    def label(self) -> str:
        return self.contender.label


@dataclass(frozen=True)
class Comparison:
    """Entries that were all scored on the same images."""

    dataset: Dataset
    scoring: Scoring
    names: list[str]
    """The images, in the order of each entry's `scores.per_image`."""
    entries: list[Entry]
    left_out: list[str]
    """A line for each file that is unpaired or unreadable."""


class _Result(NamedTuple):
    row: Row
    curves: Curves
    seconds: float | None
    resized: bool


class _Record:
    """One contender's results so far."""

    def __init__(self, contender: Contender, scoring: Scoring) -> None:
        self.contender = contender
        self.tally = Tally(scoring.beta2)
        self.seconds: list[float] = []
        self.resized = 0

    def add(self, result: _Result) -> None:
        self.tally.add(result.row, result.curves)
        self.resized += result.resized
        if result.seconds is not None:
            self.seconds.append(result.seconds)

    def entry(self) -> Entry:
        milliseconds = 1000 * median(self.seconds) if self.seconds else None
        return Entry(self.contender, self.tally.scores(), milliseconds, self.resized)


def compare(
    dataset: Dataset,
    scoring: Scoring,
    *,
    methods: Mapping[str, Method],
    maps: Sequence[StrPath] = (),
    jobs: int | None = None,
    progress: Callable[[Iterable[Any], int], Iterable[Any]] = lambda items, total: items,
) -> Comparison:
    """Score `methods`, given by label, and the folders of `maps`, on `jobs` threads.

    An image that one of them lacks or cannot read is left out for all, so the means compare.
    """
    contenders, left_out = gather(dataset, methods, maps)
    shared = sorted(set(dataset.masks).intersection(*(each.files for each in contenders)))
    score = partial(_score_image, dataset, contenders, scoring)
    if shared:
        score(shared[0])  # so that no time includes compiling or loading a model
    records = [_Record(contender, scoring) for contender in contenders]
    names = []
    for name, results in progress(ordered_map(score, shared, jobs=jobs), len(shared)):
        if isinstance(results, str):
            left_out.append(results)
            continue
        names.append(name)
        for record, result in zip(records, results, strict=True):
            record.add(result)
    if not names:
        raise DatasetError(f"no image could be scored: {left_out[-1]}")
    return Comparison(dataset, scoring, names, [record.entry() for record in records], left_out)


def _score_image(
    dataset: Dataset, contenders: list[Contender], scoring: Scoring, name: str
) -> tuple[str, list[_Result] | str]:
    """The name, with each contender's result or with the reason why there are none."""
    photo = cache(lambda: load(dataset.photos[name]))
    results = []
    try:
        mask = read_mask(dataset.masks[name])
        for contender in contenders:
            levels, seconds = contender.make_map(name, photo)
            resized = levels.shape != mask.shape
            results.append(_Result(*scoring.measure(levels, mask), seconds, resized))
    except ImageError as error:
        return name, str(error)
    return name, results
