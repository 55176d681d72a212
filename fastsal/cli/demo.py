"""`fastsal demo`."""

from pathlib import Path

import click

from fastsal.cli import options
from fastsal.cli.console import Command, say


@click.command("demo", cls=Command)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default="fastsal-demo.png",
    show_default=True,
    help="The picture to write.",
)
@options.method
@options.overwrite
def command(output: Path, method: str, overwrite: bool) -> None:
    """Draw what fastsal makes of a bundled photo."""
    from fastsal.api import detect
    from fastsal.files import write_atomically
    from fastsal.images import check_format, encode
    from fastsal.sheets import DEMO_CREDIT, DEMO_PHOTO, demo_sheet

    check_format(output.suffix)
    picture = encode(
        demo_sheet(detect(DEMO_PHOTO, method=method), credit=DEMO_CREDIT), output.suffix
    )
    if not (output.exists() and output.read_bytes() == picture):  # running it twice is no error
        options.refuse_to_replace(output, overwrite)
        write_atomically(output, picture)
    say(f"Wrote {output}. Now try a photo of your own: fastsal cutout photo.jpg -o cutout.png")
