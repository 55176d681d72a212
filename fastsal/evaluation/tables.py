"""A comparison as text: a table for the terminal, Markdown, CSV and JSON."""

import csv
import dataclasses
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from fastsal.evaluation.comparison import Comparison, Entry


class Column(NamedTuple):
    """A score that tables show."""

    heading: str
    score: str
    meaning: str


COLUMNS = (
    Column("MAE", "mae", "mean absolute error; lower is better"),
    Column("max-F", "max_f", "best F of the mean precision and the mean recall"),
    Column("max-mean-F", "max_mean_f", "best of the images' mean F, as in pysodmetrics"),
    Column("mean-F", "mean_f", "F averaged over the images and 256 thresholds"),
    Column("adp-F", "adaptive_f", "F at twice each map's mean"),
    Column("wF", "weighted_f", "weighted F"),
    Column("wF.3", "weighted_f_03", "weighted F with β² = 0.3"),
    Column("S", "s_measure", "structure measure"),
    Column("mean-E", "mean_e", "enhanced alignment averaged over 256 thresholds"),
    Column("AUC", "auc", "area under the ROC curve"),
)


def cells(comparison: Comparison) -> list[list[str]]:
    """The headings, then a row for each entry."""
    rows = [["method", "ms", *(column.heading for column in COLUMNS)]]
    for entry in comparison.entries:
        time = "-" if entry.milliseconds is None else f"{entry.milliseconds:.1f}"
        scores = (f"{getattr(entry.scores, column.score):.3f}" for column in COLUMNS)
        rows.append([entry.label, time, *scores])
    return rows


def notes(comparison: Comparison) -> list[str]:
    """What was scored and how, in sentences to print under the table."""
    scores, scoring = comparison.entries[0].scores, comparison.scoring
    lines = [
        f"Images scored: {scores.count}. Empty masks: {scores.empty_masks}. "
        f"Full masks: {scores.full_masks}. Unpaired or unreadable: {len(comparison.left_out)}.",
        f"Maps are {'' if scoring.normalize else 'not '}stretched. "
        f"Beta squared is {scoring.beta2:g} in F and {scoring.weighted_beta2:g} in wF.",
        "max-F: best F of the mean precision and recall. max-mean-F: best of the images' mean F.",
    ]
    resized = [f"{entry.resized} of {entry.label}" for entry in comparison.entries if entry.resized]
    return [*lines, f"Maps resized to their masks: {', '.join(resized)}."] if resized else lines


def as_table(comparison: Comparison) -> str:
    rows = ("  ".join(row) for row in _aligned(cells(comparison)))
    return "\n".join([*rows, "", *notes(comparison), ""])


def as_markdown(comparison: Comparison) -> str:
    rows = [[_markdown_text(label), *rest] for label, *rest in cells(comparison)]
    return "\n".join([markdown_table(rows), "", *map(_markdown_text, notes(comparison)), ""])


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its headings, and whose first column names its rows."""
    headings, *body = _aligned(rows)
    rule = ["-" * len(headings[0]), *("-" * max(len(cell) - 1, 1) + ":" for cell in headings[1:])]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *body))


def as_csv(comparison: Comparison, *, per_image: bool = False) -> str:
    """A row for each entry, or with `per_image`, for each entry and image."""
    rows = [
        {"method": entry.label, **row}
        for entry in comparison.entries
        for row in (
            _image_rows(comparison, entry)
            if per_image
            else [{**_summary(entry), "left_out": len(comparison.left_out)}]
        )
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows({key: _spreadsheet_text(cell) for key, cell in row.items()} for row in rows)
    return text.getvalue()


def as_json(comparison: Comparison, *, per_image: bool = False) -> str:
    """The options, the files left out, and each entry's scores and curves."""
    methods = []
    for entry in comparison.entries:
        curves = {name: curve.tolist() for name, curve in entry.scores.curves._asdict().items()}
        images = {"per_image": list(_image_rows(comparison, entry))} if per_image else {}
        methods.append({"method": entry.label, **_summary(entry), "curves": curves, **images})
    options = dataclasses.asdict(comparison.scoring)
    return json.dumps({**options, "left_out": comparison.left_out, "methods": methods}) + "\n"


def as_bytes(text: str) -> bytes:
    """UTF-8, even of a file name that is not valid Unicode."""
    return text.encode(errors="backslashreplace")


def _summary(entry: Entry) -> dict[str, Any]:
    return {"milliseconds": entry.milliseconds, **entry.scores.to_dict(), "resized": entry.resized}


def _image_rows(comparison: Comparison, entry: Entry) -> Iterator[dict[str, Any]]:
    for index, name in enumerate(comparison.names):
        scores = {score: float(values[index]) for score, values in entry.scores.per_image.items()}
        # With its extension, a spreadsheet does not take 0001 for the number 1.
        yield {"image": name + comparison.dataset.masks[name].suffix, **scores}


def _aligned(rows: Sequence[Sequence[str]]) -> Iterable[list[str]]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ([label.ljust(first), *map(str.rjust, rest, widths)] for label, *rest in rows)


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.splitlines()))


def _spreadsheet_text(cell: object) -> object:
    """An apostrophe keeps a spreadsheet from running a name as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
