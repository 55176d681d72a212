"""The options and the course that all per-image commands share."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import closing
from io import BufferedIOBase
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastsal.cli import options
from fastsal.cli.console import say
from fastsal.errors import FastsalError, OptionError
from fastsal.methods import get_method

if TYPE_CHECKING:
    from fastsal.batch.products import Product
    from fastsal.batch.runs import Plan, Sources

Decorator = Callable[[Any], Any]


def _all_of(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


reading = _all_of(
    click.argument("paths", metavar="IN...", nargs=-1),
    click.option(
        "--files-from",
        type=click.File("rb"),
        metavar="LIST",
        help="Also read the files in LIST, one path a line; - is stdin.",
    ),
    options.method,
    options.model,
    options.jobs,
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
writing = _all_of(
    click.option(
        "-o",
        "--output",
        metavar="OUT",
        help="A folder. For one image, also a file name, or - for stdout.",
    ),
    click.option(
        "--format", metavar="EXT", help="Such as png, jpg or webp, where OUT does not say."
    ),
    click.option("--quality", type=click.IntRange(1, 100), metavar="N", help="Of a lossy format."),
    options.overwrite,
    click.option("--resume", is_flag=True, help="Finish an earlier run: skip what is up to date."),
    reading,
)
keep_metadata = click.option(
    "--keep-metadata", is_flag=True, help="Keep EXIF and XMP, including any GPS position."
)


def write_pictures(
    kind: Callable[..., Product],
    *,
    paths: tuple[str, ...],
    files_from: BufferedIOBase | None,
    output: str | None,
    format: str | None,
    overwrite: bool,
    resume: bool,
    method: str,
    model: Path | None,
    jobs: int | None,
    scheduler: str | None,
    fuse_with: str | None = None,
    **fields: Any,
) -> None:
    """Run a command that has the `writing` options. The other `fields` go to its product."""
    from fastsal.batch.runs import plan_pictures

    if not output and paths != ("-",):
        raise OptionError("say where the results go, with -o OUT")
    output = output or "-"
    if output == "-" and sys.stdout.isatty():
        raise OptionError("stdout is a terminal: redirect it, or name a file with -o")
    plan = plan_pictures(
        sources(paths, files_from),
        output,
        get_method(method, model=model),
        kind(format=format and "." + format.lower().removeprefix("."), **fields),
        mode="resume" if resume else "overwrite" if overwrite else "new",
        fuse_with=fuse_with,
    )
    carry_out(plan, jobs, scheduler)


def sources(paths: tuple[str, ...], files_from: BufferedIOBase | None) -> Sources:
    from fastsal.batch.inputs import read_list
    from fastsal.batch.runs import Sources

    if not (paths or files_from) or "" in paths:
        raise OptionError("name a file or a folder, - for stdin, or a list with --files-from")
    if "-" not in paths:
        return Sources(paths, read_list(files_from) if files_from else None)
    if len(paths) > 1 or files_from:
        raise OptionError("an image on stdin must be the only input")
    return Sources(paths, stdin=sys.stdin.buffer.read())


def carry_out(plan: Plan, jobs: int | None, scheduler: str | None) -> None:
    """Run a plan, close with a summary, and exit with 1 unless every image was done."""
    from fastsal.batch.runs import run
    from fastsal.cli.tally import Tally

    tally = Tally(plan.count)
    try:
        with closing(tally):
            run(plan, tally, jobs=jobs, scheduler=scheduler)
    except (FastsalError, KeyboardInterrupt):
        if plan.job.output:
            say(f"{tally.summary()}\nThe run stopped early: repeat it with --resume to finish it.")
        raise
    say(tally.summary())
    if not tally.is_success:
        sys.exit(1)
