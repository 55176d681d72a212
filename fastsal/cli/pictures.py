"""`detect`, `mask`, `cutout` and `overlay`: one picture of each image, at its size."""

from typing import Any

import click

from fastsal.cli.console import Command
from fastsal.cli.per_image import keep_metadata, write_pictures, writing


@click.command(cls=Command)
@click.option(
    "--fuse-with",
    metavar="PATH",
    help="Integrate your own map, or a folder of maps named like the images.",
)
@writing
def detect(**given: Any) -> None:
    """Write 8-bit saliency maps.

    IN is a file, a folder, a URL, or - for one image on stdin.
    """
    from fastsal.batch.products import Map

    write_pictures(Map, **given)


@click.command(cls=Command)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    metavar="0-1",
    help="Where to cut the map.  [default: half of its peak]",
)
@writing
def mask(**given: Any) -> None:
    """Write masks: the subject in white, the rest in black.

    IN is a file, a folder, a URL, or - for one image on stdin.
    """
    from fastsal.batch.products import Mask

    write_pictures(Mask, **given)


@click.command(cls=Command)
@click.option(
    "--background", metavar="COLOUR", help="Such as white or '#ffeecc'.  [default: transparent]"
)
@keep_metadata
@writing
def cutout(background: str | None, **given: Any) -> None:
    """Write the subject without its background.

    IN is a file, a folder, a URL, or - for one image on stdin.
    """
    from fastsal.batch.products import Cutout
    from fastsal.images import parse_colour

    colour = None if background is None else parse_colour(background)
    write_pictures(Cutout, background=colour, **given)


@click.command(cls=Command)
@writing
def overlay(**given: Any) -> None:
    """Write each photo with its subject marked, to check by eye.

    IN is a file, a folder, a URL, or - for one image on stdin.
    """
    from fastsal.batch.products import Overlay

    write_pictures(Overlay, **given)
