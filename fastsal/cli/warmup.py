"""`fastsal warmup`."""

import click

from fastsal.cli.console import Command, say


@click.command("warmup", cls=Command)
def command() -> None:
    """Compile all kernels now, as in a container build.

    For an image that will run on other CPUs, set NUMBA_CPU_NAME, such as x86-64-v3, and an empty
    NUMBA_CPU_FEATURES, both here and at run time.
    """
    from fastsal.warmup import warm_up

    folders = warm_up(lambda part: say(f"  {part}"))
    say(f"Ready. The compiled code is in {' and '.join(map(str, folders))}")
