"""The command line: options, progress and exit codes, and no logic.

A command imports NumPy and Numba only inside its function, so that `--help` stays quick.
"""

import atexit
import gc
import os
from importlib import import_module

import click

from fastsal import __version__

COMMANDS = {
    "demo": "demo.command",
    "detect": "pictures.detect",
    "mask": "pictures.mask",
    "cutout": "pictures.cutout",
    "overlay": "pictures.overlay",
    "crop": "crop.command",
    "locate": "locate.command",
    "explain": "explain.command",
    "eval": "eval.command",
    "references": "references.command",
    "train": "train.command",
    "warmup": "warmup.command",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(".")
        return getattr(import_module(f"{__name__}.{module}"), name)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="fastsal")
def main() -> None:
    """Find the subject of a photo in milliseconds on one CPU core."""
    # Threads work across images; BLAS's own would only compete with them.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    atexit.register(gc.freeze)  # collecting Numba's objects at exit takes a sixth of a short run
