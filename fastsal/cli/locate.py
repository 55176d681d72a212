"""`fastsal locate`."""

from io import BufferedIOBase
from pathlib import Path

import click

from fastsal.cli.console import Command
from fastsal.cli.per_image import carry_out, reading, sources
from fastsal.methods import get_method


@click.command("locate", cls=Command)
@reading
def command(
    paths: tuple[str, ...],
    files_from: BufferedIOBase | None,
    method: str,
    model: Path | None,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Print the focus, box and objects as a line of JSON an image.

    IN is a file, a folder, a URL, or - for one image on stdin. Coordinates are in the pixels of
    the upright image.
    """
    from fastsal.batch.runs import plan_locations

    plan = plan_locations(sources(paths, files_from), get_method(method, model=model))
    carry_out(plan, jobs, scheduler)
