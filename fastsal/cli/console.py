"""What every command shows: messages, progress, and errors as exit codes."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from operator import length_hint
from typing import Any, TypeVar

import click

from fastsal.errors import FastsalError, OptionError, OutputError

Item = TypeVar("Item")

# As shells report these signals.
INTERRUPTED = 130
PIPE_CLOSED = 141


class Command(click.Command):
    """A command that says when it waits for the compiler, and ends errors without a traceback.

    `OptionError` is wrong usage and exits with 2. Any other `FastsalError` exits with 1.
    """

    def invoke(self, ctx: click.Context) -> Any:
        try:
            from fastsal.batch.process import dedicate_process

            dedicate_process()
            with _announce_compilation():
                return super().invoke(ctx)
        except OptionError as error:
            raise click.UsageError(str(error), ctx) from error
        except FastsalError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            say("Interrupted.")
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(PIPE_CLOSED)


def say(message: str) -> None:
    """Print a line on stderr, above the progress bar if there is one."""
    with _above_the_bar(sys.stderr):
        click.echo(message, err=True)


def emit(data: bytes) -> None:
    """Write a result to stdout at once."""
    try:
        with _above_the_bar(sys.stdout):
            click.echo(data, nl=False)
    except OSError as error:
        # Python flushes once more as it exits, and would report this failure again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise OutputError(f"cannot write to stdout: {error.strerror}") from error


def new_bar(total: int | None = None, label: str | None = None) -> Any:
    """A tqdm bar of rate and time left if stderr is a terminal, and otherwise None."""
    if not sys.stderr.isatty():
        return None
    from tqdm import tqdm

    return tqdm(desc=label, total=total, leave=False, unit=" images", dynamic_ncols=True)


def progress(
    items: Iterable[Item], total: int | None = None, label: str | None = None
) -> Iterator[Item]:
    """Yield `items`, with a bar on a terminal."""
    bar = new_bar(total or length_hint(items) or None, label)
    if bar is None:
        yield from items
        return
    with bar:
        for item in items:
            yield item
            bar.update()


def _above_the_bar(stream: Any) -> AbstractContextManager[object]:
    if not stream.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode(stream)


def _announce_compilation() -> AbstractContextManager[object]:
    from numba.core import event

    unsaid = threading.Semaphore()

    class Announcer(event.Listener):
        def on_start(self, _: object) -> None:
            if unsaid.acquire(blocking=False):
                say("Compiling for this CPU. The code is kept, so later runs will not wait.")

        def on_end(self, _: object) -> None:
            pass

    return event.install_listener("numba:compile", Announcer())
