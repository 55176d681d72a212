"""How a trainer reports its progress."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, task: str, done: int, total: int, note: str = "") -> None:
        """`done` of the `total` steps of `task` are finished. `note` may give a score."""


def silent(task: str, done: int, total: int, note: str = "") -> None:
    """Report nothing."""
