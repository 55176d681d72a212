"""The two things that can be scored: a method, and a set of saved maps."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fastsal.api import detect
from fastsal.datasets import Dataset, Files, find_maps, lacking
from fastsal.errors import DatasetError
from fastsal.files import StrPath
from fastsal.images import Photo, read_levels, to_uint8
from fastsal.images.samples import Samples
from fastsal.methods import Method


@dataclass(frozen=True)
class Contender:
    """A source of one map for each name in `files`."""

    label: str
    files: Files
    """The saved maps, or with a `method`, the photos."""
    method: Method | None = None

    def make_map(self, name: str, photo: Callable[[], Photo]) -> tuple[Samples, float | None]:
        """The map as its file holds or would hold it, and the seconds that a method took."""
        if self.method is None:
            return read_levels(self.files[name]), None
        image = photo()
        for size in (None, self.method.working_size(image.size)):
            image.rgb(size)  # decoding is not the method's time
        start = time.perf_counter()
        saliency = detect(image, method=self.method).map
        seconds = time.perf_counter() - start
        return to_uint8(saliency), seconds


def gather(
    dataset: Dataset, methods: Mapping[str, Method], folders: Sequence[StrPath]
) -> tuple[list[Contender], list[str]]:
    """The methods and the sets of maps in `folders`, and a line for each unpaired file."""
    photos, masks = dataset
    unpaired = lacking(photos, masks, "mask")
    if methods and not photos:
        raise DatasetError("found masks, but no photos for a method to read: name their folder")

    needs = {"photo": photos} if methods else {}
    saved = {}
    for folder in dict.fromkeys(map(Path, folders)):
        sets, others = find_maps(folder, dataset)
        unpaired += [f"{path} has no mask" for path in others]
        for suffix, files in sorted(sets.items()):
            needs[f"map in {folder / f'*{suffix}' if suffix else folder}"] = files
            parts = folder.resolve().parts
            saved[(*parts, suffix.removeprefix("_")) if suffix and len(sets) > 1 else parts] = files
    for name, path in masks.items():
        if missing := [kind for kind, files in needs.items() if name not in files]:
            unpaired.append(f"{path} has no {' and no '.join(missing)}")

    rivals = [*saved, *((label,) for label in methods)]
    contenders = [Contender(label, photos, method) for label, method in methods.items()]
    contenders += [Contender(_shortest_label(path, rivals), files) for path, files in saved.items()]
    return contenders, unpaired


def _shortest_label(path: tuple[str, ...], rivals: list[tuple[str, ...]]) -> str:
    """As few of a path's last parts as tell it from the others among `rivals`."""
    length = 1
    while any(rival != path and rival[-length:] == path[-length:] for rival in rivals):
        length += 1
    return "/".join(path[-length:])
