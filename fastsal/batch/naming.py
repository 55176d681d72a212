"""Which output, and which of the user's own maps, belongs to an image."""

from collections import Counter, defaultdict
from collections.abc import Collection

from fastsal.batch import storage
from fastsal.batch.inputs import may_be_image
from fastsal.batch.storage import split_extension
from fastsal.errors import ImageError


class Namer:
    """Gives each image of a folder a base name that no other has, even where case is ignored.

    That is its stem, unless another image has that stem, or has it as its whole name.
    """

    def __init__(self, names: Collection[str]) -> None:
        stems = Counter(split_extension(name)[0].casefold() for name in names)
        stems.update(name.casefold() for name in names if "." in name and name.casefold() in stems)
        self._shared = {stem for stem, count in stems.items() if count > 1}

    def base(self, name: str) -> str:
        stem = split_extension(name)[0]
        return name if stem.casefold() in self._shared else stem


class UserMaps:
    """The user's own maps of some images that share a folder.

    `path` is the one map itself, or a folder where that of `a.jpg` is `a.jpg.png` or else `a.png`,
    in any format.
    """

    def __init__(self, path: str, images: Collection[str]) -> None:
        self._folder, self._only = storage.split(path)
        self._maps = storage.open_folder(self._folder)
        self._namer = Namer(images)
        self._by_stem = defaultdict(list)
        for name in () if self._only else filter(may_be_image, self._maps.listing.files):
            self._by_stem[split_extension(name)[0]].append(name)

    def find(self, image: str) -> str:
        if self._only:
            return self._folder + self._only
        name = storage.split(image)[1]
        base = self._namer.base(name)
        names = self._by_stem.get(name) or self._by_stem.get(base, [])
        paths = (self._folder + name for name in names)
        found = [path for path in paths if not storage.is_same_file(path, image)]
        if not found:
            raise ImageError(f"{image} has no map {self._folder}{base}.* to fuse with")
        if len(found) > 1:
            raise ImageError(f"which is the map of {image}: {' or '.join(found)}?")
        return found[0]

    def modified(self, path: str) -> float | None:
        return self._maps.modified(storage.split(path)[1])
