"""`fastsal train`: a model of your own for `regionnet` or `drfi`."""

import sys
from pathlib import Path
from typing import Any

import click

from fastsal.cli import options
from fastsal.cli.console import Command, say
from fastsal.methods import DEFAULT_METHOD


@click.command("train", cls=Command)
@click.argument("dataset", type=options.EXISTING_FOLDER, required=False)
@options.output_file
@click.option(
    "-m", "--method", default=DEFAULT_METHOD, show_default=True, help="regionnet or drfi."
)
@click.option("--images", type=options.EXISTING_FOLDER, help="The folder of photos.")
@click.option("--masks", type=options.EXISTING_FOLDER, help="The folder of true masks.")
@click.option(
    "--validation",
    type=options.EXISTING_FOLDER,
    help="A data set to score the model on.  [default: hold out 1 pair in 20]",
)
@click.option("--seed", default=0, show_default=True, help="Of the random choices.")
@click.option("--epochs", type=int, metavar="N", help="For regionnet: passes over the data set.")
@click.option("--trees", type=int, metavar="N", help="For drfi: trees in the forest.")
@options.overwrite
def command(dataset: Path | None, output: Path, overwrite: bool, **choices: Any) -> None:
    """Train a method on your own photos and masks.

    DATASET holds the folders images and masks, or a .png mask beside each .jpg. Use the result
    with: --method METHOD --model FILE
    """
    options.refuse_to_replace(output, overwrite)
    from fastsal.files import write_atomically
    from fastsal.training import train

    # Find out now, and not after the training, that the folder cannot be written to.
    probe = output.with_name(f".{output.name}.probe")
    write_atomically(probe, b"")
    probe.unlink()

    given = {name: value for name, value in choices.items() if value is not None}
    train(dataset, progress=_Bars(), **given).save(output)
    say(f"Wrote {output}")


class _Bars:
    """A bar for each task on a terminal. Notes are printed as lines, also to a log."""

    def __init__(self) -> None:
        self._task = ""
        self._bar: Any = None

    def __call__(self, task: str, done: int, total: int, note: str = "") -> None:
        from tqdm import tqdm

        if task != self._task:
            if self._bar is not None:
                self._bar.close()
            self._task = task
            self._bar = tqdm(desc=task, total=total, leave=False, disable=not sys.stderr.isatty())
        self._bar.update(done - self._bar.n)
        if done == total:
            self._bar.close()
        if note:
            say(note)
