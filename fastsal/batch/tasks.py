"""What travels to a worker for one image, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from fastsal.batch.storage import is_same_file

STREAM = "-"
"""Stands for stdin as an input, and for stdout as an output."""


@dataclass(frozen=True, slots=True)
class Task:
    name: str
    """The image as the user would call it."""
    source: str | bytes
    """Its absolute path, its URL or its contents."""
    targets: tuple[str, ...] = ()
    """The absolute paths or URLs to write. Stdout is `STREAM` with an extension, as in `-.png`."""
    other_map: str | None = None
    """The user's own map of it, to fuse with."""
    guessed: bool = False
    """It was found in a folder and has no extension, so it may be no image at all."""

    def replaces_its_input(self) -> bool:
        inputs = [path for path in (self.source, self.other_map) if isinstance(path, str)]
        return any(is_same_file(path, target) for path in inputs for target in self.targets)


class Status(Enum):
    DONE = "done"
    UP_TO_DATE = "already done"
    IGNORED = "ignored (no known image format)"
    EXISTS = "not replaced"
    FAILED = "failed"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Outcome:
    status: Status
    message: str = ""
    """For stderr: names the file and the cause."""
    stdout: bytes = b""


Report = Callable[[Outcome], None]
