"""What each command makes of a result. Its fields are the options that a resumed run must share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray
from PIL import Image

from fastsal import cropping
from fastsal.arrays import Size
from fastsal.errors import check_range
from fastsal.geometry import Box
from fastsal.images import OUTPUT_SUFFIXES, encode, to_uint8
from fastsal.result import Saliency

Picture = Image.Image | NDArray[Any]


@dataclass(frozen=True, kw_only=True)
class Product:
    """One or more pictures of each image."""

    COMMAND: ClassVar[str]

    format: str | None = None
    """The extension of the results, such as `.jpg`."""
    quality: int | None = None
    keep_metadata: bool = False

    def pictures(self, saliency: Saliency) -> Iterator[Picture]:
        raise NotImplementedError

    def labels(self) -> list[str]:
        """What each picture adds to its file's name."""
        return [""]

    def extension(self, source_extension: str) -> str:
        return self.format or ".png"

    def files(self, saliency: Saliency, extensions: Sequence[str]) -> Iterator[bytes]:
        metadata = saliency.photo.metadata() if self.keep_metadata else None
        for picture, extension in zip(self.pictures(saliency), extensions, strict=True):
            yield encode(picture, extension, quality=self.quality, metadata=metadata)

    def options(self) -> dict[str, str]:
        """The command, and each option that was given."""
        given = {name: value for name, value in vars(self).items() if value not in (None, ())}
        return {"command": self.COMMAND} | {name: str(value) for name, value in given.items()}


@dataclass(frozen=True, kw_only=True)
class Map(Product):
    COMMAND = "detect"

    def pictures(self, saliency: Saliency) -> Iterator[Picture]:
        yield to_uint8(saliency.map)


@dataclass(frozen=True, kw_only=True)
class Mask(Product):
    COMMAND = "mask"

    threshold: float | None = None

    def __post_init__(self) -> None:
        check_range("threshold", self.threshold or 0, 0, 1)

    def pictures(self, saliency: Saliency) -> Iterator[Picture]:
        yield saliency.mask(threshold=self.threshold)


@dataclass(frozen=True, kw_only=True)
class Cutout(Product):
    COMMAND = "cutout"

    background: tuple[int, int, int] | None = None

    def pictures(self, saliency: Saliency) -> Iterator[Picture]:
        yield saliency.cutout(background=self.background, keep_profile=True)


@dataclass(frozen=True, kw_only=True)
class Overlay(Product):
    COMMAND = "overlay"

    def pictures(self, saliency: Saliency) -> Iterator[Picture]:
        yield saliency.overlay()


@dataclass(frozen=True, kw_only=True)
class Crops(Product):
    """A crop for each size, for each aspect, and around the subject, from one detection."""

    COMMAND = "crop"

    sizes: tuple[Size, ...] = ()
    aspects: tuple[tuple[float, float], ...] = ()
    subject: bool = False
    margin: float | None = None
    keep: tuple[Box, ...] = ()

    def __post_init__(self) -> None:
        for size in self.sizes:
            cropping.as_size(size)
        for aspect in self.aspects:
            cropping.as_aspect(aspect)
        cropping.check_margin(self.margin or 0)

    def pictures(self, saliency: Saliency) -> Iterator[Picture]:
        framing: dict[str, Any] = {"margin": self.margin, "keep": self.keep}
        for size in self.sizes:
            yield saliency.thumbnail(size, **framing, keep_profile=True)
        for aspect in [*self.aspects, *[None] * self.subject]:
            yield saliency.crop(saliency.crop_box(aspect, **framing), keep_profile=True)

    def labels(self) -> list[str]:
        labels = [f"-{width}x{height}" for width, height in self.sizes]
        labels += [f"-{width:.15g}by{height:.15g}" for width, height in self.aspects]
        labels += ["-subject"] * self.subject
        return labels if len(labels) > 1 else [""]

    def extension(self, source_extension: str) -> str:
        own = source_extension if source_extension.lower() in OUTPUT_SUFFIXES else ".png"
        return self.format or own
