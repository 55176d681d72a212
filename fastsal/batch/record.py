"""The small file in which an output folder records how its results were made."""

import json
import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from fastsal.batch import storage

RECORD_NAME = ".fastsal.json"


@dataclass(frozen=True)
class Record:
    options: dict[str, str]
    """All that shapes the results: the command, its options, the method and its model."""
    input: str
    """The folder that this one mirrors, as `seen_from` spells it."""
    older_files: Literal["none", "keep", "replace"] = "none"
    """Whether the folder had files before this record, and what a resumed run does with them."""

    @classmethod
    def read(cls, folder: str) -> Self | None:
        """The record in `folder`, or None if it has none that can be understood."""
        if storage.modified(folder + RECORD_NAME) is None:
            return None
        try:
            return cls(**json.loads(storage.read(folder + RECORD_NAME)))
        except (TypeError, ValueError):
            return None

    def write(self, folder: str) -> None:
        storage.write(folder + RECORD_NAME, (json.dumps(asdict(self), indent=2) + "\n").encode())

    def differences(self, other: Self) -> list[str]:
        """Each option that `other` changes, in words."""
        old, new = ({**record.options, "input": record.input} for record in (self, other))
        names = ["command"] if old.get("command") != new.get("command") else old | new
        return [
            f"{name} was {old.get(name)}, and is now {new.get(name)}"
            for name in names
            if old.get(name) != new.get(name)
        ]

    @property
    def lies_inside_its_input(self) -> bool:
        return set(self.input.split("/")) == {".."}


def seen_from(output: str, path: str) -> str:
    """`path` for the record: relative, so that a project can move, and with no password in it."""
    output, path = (re.sub(r"^file://|(?<=://)[^/]*@", "", text) for text in (output, path))
    if output.split("/")[:3] != path.split("/")[:3] and storage.is_url(output + path):
        return path  # on another store
    if Path(output).drive != Path(path).drive:
        return path
    return Path(os.path.relpath(path, output)).as_posix()
