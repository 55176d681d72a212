"""`fastsal references`: a reference set for the method `transfer`."""

from pathlib import Path
from typing import Any

import click

from fastsal.cli import options
from fastsal.cli.console import Command, progress, say


@click.command("references", cls=Command)
@click.argument("dataset", type=options.EXISTING_FOLDER, required=False)
@options.output_file
@click.option("--images", type=options.EXISTING_FOLDER, help="The folder of photos.")
@click.option("--masks", type=options.EXISTING_FOLDER, help="The folder of true masks.")
@click.option(
    "--selection",
    type=click.Choice(["means", "paper"]),
    default="means",
    show_default=True,
    help="means: the mean of each k-means cluster. paper: affinity propagation over 1,000 photos, "
    "keeping each centre and one random member.",
)
@click.option("--count", default=14, show_default=True, help="The most references to keep.")
@click.option("--grid-width", default=40, show_default=True, help="Cells across each reference.")
@click.option("--seed", default=0, show_default=True, help="Of the random choices.")
@options.jobs
@options.overwrite
def command(dataset: Path | None, output: Path, overwrite: bool, **choices: Any) -> None:
    """Build references for the method transfer from photos and masks.

    DATASET holds the folders images and masks, or a .png mask beside each .jpg. Use the result
    with: --method transfer --model FILE
    """
    options.refuse_to_replace(output, overwrite)
    from fastsal.training.references import build_references

    references = build_references(dataset, progress=progress, **choices)
    references.save(output)
    say(f"Wrote {len(references)} references, made of {references.members.sum()} photos: {output}")
