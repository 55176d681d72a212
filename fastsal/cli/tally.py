"""Showing a run over many images: each failure, a progress bar, and the closing summary."""

import threading
import time
from collections import Counter
from collections.abc import Callable

from fastsal.batch.tasks import Outcome, Status
from fastsal.cli.console import emit, new_bar, say

MAX_EXISTING_NAMED = 10


class Tally:
    """Call it with each outcome. `count` gives the number of images, and may be slow."""

    def __init__(self, count: Callable[[], int | None]) -> None:
        self._counts: Counter[Status] = Counter()
        self._began = time.perf_counter()
        self._bar = new_bar()
        if self._bar is not None:
            threading.Thread(target=self._find_total, args=[count], daemon=True).start()

    def __call__(self, outcome: Outcome) -> None:
        status = outcome.status
        if outcome.stdout:
            emit(outcome.stdout)
        self._counts[status] += 1
        is_repetitive = status is Status.EXISTS and self._counts[status] > MAX_EXISTING_NAMED
        if outcome.message and not is_repetitive:
            say(_printable(outcome.message))
        if self._bar is not None and status not in (Status.IGNORED, Status.NOTE):
            self._bar.update()

    @property
    def is_success(self) -> bool:
        return not (self._counts[Status.FAILED] or self._counts[Status.EXISTS])

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def summary(self) -> str:
        seconds, done = time.perf_counter() - self._began, self._counts[Status.DONE]
        text = f"{done:,} {'image' if done == 1 else 'images'} done in {seconds:,.1f} s"
        if done > 1:
            text += f" ({done / seconds:,.1f} a second)"
        for status in (Status.UP_TO_DATE, Status.EXISTS, Status.FAILED, Status.IGNORED):
            if self._counts[status]:
                text += f", {self._counts[status]:,} {status.value}"
        if self._counts[Status.EXISTS]:
            text += ".\nAdd --overwrite to replace files, or --resume to finish an earlier run"
        return text + "."

    def _find_total(self, count: Callable[[], int | None]) -> None:
        self._bar.total = count()


def _printable(message: str) -> str:
    """A file's name may hold line breaks and terminal escapes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
