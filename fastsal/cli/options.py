"""Options that several commands share."""

from pathlib import Path

import click

from fastsal.methods import DEFAULT_METHOD, METHODS

METHOD_NAME = click.Choice(list(METHODS))
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

method = click.option(
    "-m",
    "--method",
    type=METHOD_NAME,
    default=DEFAULT_METHOD,
    show_default=True,
    metavar="NAME",
    help=f"How to find the subject: {', '.join(METHODS)}.",
)
model = click.option(
    "--model", type=EXISTING_FILE, help="Your own references or weights for the method."
)
jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="Images to work on at once.  [default: one for each usable core]",
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace files that exist.")
output_file = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write.",
)


def refuse_to_replace(output: Path, overwrite: bool) -> None:
    """Stop, before any work is done, if `output` exists and `--overwrite` was not given."""
    if output.exists() and not overwrite:
        raise click.ClickException(f"{output} exists; add --overwrite to replace it")
