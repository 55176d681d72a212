"""`fastsal explain`."""

import sys
from pathlib import Path

import click

from fastsal.cli import options
from fastsal.cli.console import Command, say
from fastsal.errors import OptionError


@click.command("explain", cls=Command)
@click.argument("image")
@options.output_file
@options.method
@options.model
@options.overwrite
def command(image: str, output: Path, method: str, model: Path | None, overwrite: bool) -> None:
    """Draw each stage of a method, side by side.

    IMAGE is a file, or - for stdin.
    """
    from fastsal.api import detect
    from fastsal.batch.storage import is_same_file
    from fastsal.images import check_format, save
    from fastsal.sheets import stage_sheet

    check_format(output.suffix)
    if is_same_file(image, str(output)):
        raise OptionError(f"{output} is an input, and an input is never replaced")
    options.refuse_to_replace(output, overwrite)
    saliency = detect(sys.stdin.buffer if image == "-" else image, method=method, model=model)
    save(stage_sheet(saliency), output, overwrite=True)
    say(f"Wrote {output}")
