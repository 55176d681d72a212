"""Finding the photos, masks and saved maps of a data set, and reading its masks.

Files pair by name: their path below their folder, without the extension. Masks and maps may add a
suffix that they share, as in `0001_RC.png`.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastsal.arrays import Bool
from fastsal.errors import DatasetError, OptionError
from fastsal.files import StrPath
from fastsal.images import INPUT_SUFFIXES, Source, read_levels
from fastsal.images.samples import full_scale

Files = dict[str, Path]
"""Files by the name that pairs them."""

# By the last word of a folder's name, as in DUTS-TE-Image and ground_truth_mask.
_FOLDER_NAMES = {
    "images": re.compile(r"(.*[-_ ])?(image|img|photo)s?", re.IGNORECASE),
    "masks": re.compile(r"(.*[-_ ])?(mask|gt|ground[-_ ]?truth)s?", re.IGNORECASE),
}
_SUFFIX_START = re.compile(r"[-_. ](?!.*/)")
_JPEG = {".jpg", ".jpeg"}


class Pair(NamedTuple):
    """A photo and its true mask."""

    name: str
    image: Path
    mask: Path


class Dataset(NamedTuple):
    """The photos and the masks that were found. A name may be in only one of the two."""

    photos: Files
    masks: Files


def find_pairs(
    dataset: StrPath | None = None, *, images: StrPath | None = None, masks: StrPath | None = None
) -> list[Pair]:
    """The photos of a data set with their masks, by name. A warning names each unpaired file."""
    photos, truths = find_dataset(dataset, images=images, masks=masks)
    unpaired = lacking(photos, truths, "mask") + lacking(truths, photos, "photo")
    pairs = [Pair(name, photos[name], truths[name]) for name in sorted(photos) if name in truths]
    if not pairs:
        raise DatasetError(f"no photo and mask share a name: {unpaired[0]}")
    if unpaired:
        warnings.warn("\n  ".join(["unpaired files are left out:", *unpaired]), stacklevel=2)
    return pairs


def find_dataset(
    dataset: StrPath | None = None, *, images: StrPath | None = None, masks: StrPath | None = None
) -> Dataset:
    """Find the masks of a data set, and its photos if it has any.

    `dataset` holds a folder of photos and a folder of masks, or JPEGs beside their masks.
    `images` and `masks` name either folder outright.
    """
    if dataset is not None:
        images = images or _subfolder(Path(dataset), "images")
        masks = masks or _subfolder(Path(dataset), "masks")
        if masks is None:
            images = masks = images or dataset
    if masks is None:
        raise OptionError("give the folder of a data set, or of its masks")
    mask_files = _list_images(Path(masks))
    photos = {}
    if images is not None:
        photo_files = _list_images(Path(images))
        if Path(images).samefile(masks):
            photo_files, mask_files = _split_mixed(mask_files)
            images = masks
        else:
            photo_files = _outside(photo_files, Path(images), Path(masks))
            mask_files = _outside(mask_files, Path(masks), Path(images))
        photos = _by_name((_name(path, Path(images)), path) for path in photo_files)
    if not mask_files:
        raise DatasetError(
            f"found no masks in {masks}: a data set has the folders images and masks, "
            "or a .png beside each .jpg"
        )
    sets, others = _group_by_suffix(mask_files, Path(masks), photos)
    if len(sets) > 1 and "" not in sets:
        raise DatasetError(f"which files in {masks} are the masks: {' or '.join(sorted(sets))}?")
    paired = sets[min(sets)].items() if sets else ()
    return Dataset(photos, _by_name([*paired, *((_name(p, Path(masks)), p) for p in others)]))


def find_maps(folder: StrPath, dataset: Dataset) -> tuple[dict[str, Files], list[Path]]:
    """The sets of maps in a folder by their suffix, often just "", and the files in no set."""
    folder = Path(folder)
    files = _list_images(folder)
    # Maps may lie among the data set's own files. With nothing else there, masks serve as maps.
    own = {_place(path) for path in (*dataset.photos.values(), *dataset.masks.values())}
    files = [path for path in files if _place(path) not in own] or files
    sets, others = _group_by_suffix(files, folder, dataset.masks)
    if not sets:
        found = f"{files[0].name} matches no mask's name" if files else "it holds no images"
        raise DatasetError(f"found no maps in {folder}: {found}")
    return sets, others


def lacking(files: Files, partners: Collection[str], kind: str) -> list[str]:
    """A line for each of `files` whose name is not among `partners`."""
    return [f"{path} has no {kind}" for name, path in files.items() if name not in partners]


def read_mask(source: Source, *, name: str | None = None) -> Bool:
    """Read a true mask from a file or an array.

    In a mask of two values the higher is foreground. In any other, foreground is above 128 of 255.
    """
    grey = np.ascontiguousarray(read_levels(source, name=name))
    low, high = grey.min(), grey.max()
    above_low = grey > low
    if low != high and np.count_nonzero(above_low) == np.count_nonzero(grey == high):
        return above_low
    if low == 1 == high:  # a full 0/1 mask
        return np.ones(grey.shape, bool)
    return grey > grey.dtype.type(full_scale(grey) * 128 / 255)


def _subfolder(root: Path, kind: str) -> Path | None:
    _check_folder(root)
    if (root / kind).is_dir():
        return root / kind
    found = [p for p in root.iterdir() if _FOLDER_NAMES[kind].fullmatch(p.name) and p.is_dir()]
    if len(found) > 1:
        raise DatasetError(
            f"which folder holds the {kind}: {' or '.join(map(str, sorted(found)))}?"
        )
    return found[0] if found else None


def _check_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise DatasetError(f"{folder} is not a folder")


def _list_images(folder: Path) -> list[Path]:
    _check_folder(folder)
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in INPUT_SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def _outside(files: list[Path], folder: Path, other: Path) -> list[Path]:
    """The files of `folder`, without those of `other` if that lies within it."""
    if not other.resolve().is_relative_to(folder.resolve()):
        return files
    inner = folder / other.resolve().relative_to(folder.resolve())
    return [path for path in files if not path.is_relative_to(inner)]


def _split_mixed(files: list[Path]) -> tuple[list[Path], list[Path]]:
    """The JPEGs and the other images, of the folders that hold both."""
    jpegs = [path for path in files if path.suffix.lower() in _JPEG]
    others = [path for path in files if path.suffix.lower() not in _JPEG]
    mixed = {path.parent for path in jpegs} & {path.parent for path in others}
    return [p for p in jpegs if p.parent in mixed], [p for p in others if p.parent in mixed]


def _place(path: Path) -> Path:
    """One spelling for a file. Two links to the same content, as data stores make, stay two."""
    return path.parent.resolve() / path.name


def _name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).with_suffix("").as_posix()


def _by_name(named: Iterable[tuple[str, Path]]) -> Files:
    files: Files = {}
    for name, path in named:
        if files.setdefault(name, path) != path:
            raise DatasetError(f"{files[name]} and {path} have the same name: keep one of them")
    return files


def _group_by_suffix(
    files: list[Path], folder: Path, names: Collection[str]
) -> tuple[dict[str, Files], list[Path]]:
    """Group files by what they add to one of `names`, and list those that are in no group."""
    groups = defaultdict(list)
    for path in files:
        full = _name(path, folder)
        ends = [len(full), *reversed([found.start() for found in _SUFFIX_START.finditer(full)])]
        end = next((end for end in ends if full[:end] in names), None)
        if end is not None:
            groups[full[end:]].append((full[:end], path))
    # A rare suffix marks a stray, such as "0001 copy", and not a set of maps.
    largest = max(map(len, groups.values()), default=0)
    sets = {suffix: _by_name(group) for suffix, group in groups.items() if 2 * len(group) > largest}
    used = {path for group in sets.values() for path in group.values()}
    return sets, [path for path in files if path not in used]
