"""What every command shows: messages, progress, and errors as exit codes."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import click

from fastsal.errors import FastsalError, OptionError

Item = TypeVar("Item")

INTERRUPTED = 130  # as shells report Ctrl-C


class Command(click.Command):
    """A command that says when it waits for the compiler, and ends errors without a traceback.

    `OptionError` is wrong usage and exits with 2. Any other `FastsalError` exits with 1.
    """

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _announce_compilation():
                return super().invoke(ctx)
        except OptionError as error:
            raise click.UsageError(str(error), ctx) from error
        except FastsalError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(INTERRUPTED)


def say(message: str) -> None:
    """Print a line on stderr, above the progress bar if there is one."""
    if sys.stderr.isatty():
        from tqdm import tqdm

        tqdm.write(message, file=sys.stderr)
    else:
        click.echo(message, err=True)


def progress(
    items: Iterable[Item], total: int | None = None, label: str | None = None
) -> Iterator[Item]:
    """Yield `items`, with a bar of rate and time left if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from tqdm import tqdm

    yield from tqdm(items, label, total, leave=False, unit=" images", dynamic_ncols=True)


def _announce_compilation() -> AbstractContextManager[object]:
    from numba.core import event

    unsaid = threading.Semaphore()

    class Announcer(event.Listener):
        def on_start(self, _: object) -> None:
            if unsaid.acquire(blocking=False):
                say("Compiling for this CPU. This happens once: later runs start at once.")

        def on_end(self, _: object) -> None:
            pass

    return event.install_listener("numba:compile", Announcer())
