"""Rectangles of pixels."""

import math
import operator
from dataclasses import dataclass
from typing import Self

from fastsal.errors import OptionError


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle of whole pixels, with the origin at the upright image's top left.

    It is not a tuple, because libraries disagree on what four numbers mean: pass `ltrb` to Pillow,
    `xywh` to OpenCV, and index arrays with `slices`.

    Examples
    --------
    >>> Box(10, 20, 300, 200).ltrb
    (10, 20, 310, 220)
    """

    x: int
    y: int
    width: int
    height: int

    def __post_init__(self) -> None:
        try:
            for name in ("x", "y", "width", "height"):  # NumPy's integers would not go into JSON
                object.__setattr__(self, name, operator.index(getattr(self, name)))
        except TypeError:
            raise OptionError(f"{self} needs whole numbers; Box.from_ltrb rounds") from None
        if self.width < 1 or self.height < 1:
            raise OptionError(f"{self} needs a width and a height of at least 1")

    @classmethod
    def from_ltrb(cls, left: float, top: float, right: float, bottom: float) -> Self:
        """The smallest box that covers these edges, which may be fractional."""
        if not all(map(math.isfinite, (left, top, right, bottom))):
            raise OptionError(f"a box needs finite edges, not {(left, top, right, bottom)}")
        x, y = math.floor(left), math.floor(top)
        return cls(x, y, math.ceil(right) - x, math.ceil(bottom) - y)

    @classmethod
    def around(cls, *boxes: "Box") -> Self:
        """The smallest box that holds all of these."""
        lefts, tops, rights, bottoms = zip(*(box.ltrb for box in boxes), strict=True)
        return cls.from_ltrb(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def right(self) -> int:
        """The first column past the box."""
        return self.x + self.width

    @property
    def bottom(self) -> int:
        """The first row past the box."""
        return self.y + self.height

    @property
    def xywh(self) -> tuple[int, int, int, int]:
        """(x, y, width, height), as OpenCV and COCO have it."""
        return self.x, self.y, self.width, self.height

    @property
    def ltrb(self) -> tuple[int, int, int, int]:
        """(left, top, right, bottom), as `PIL.Image.crop` takes it."""
        return self.x, self.y, self.right, self.bottom

    @property
    def slices(self) -> tuple[slice, slice]:
        """(rows, columns): `array[box.slices]` is the part of the array inside the box."""
        rows = slice(max(self.y, 0), max(self.bottom, 0))
        return rows, slice(max(self.x, 0), max(self.right, 0))

    def contains(self, other: "Box") -> bool:
        """Whether all of `other` lies inside this box."""
        return self.intersection(other) == other

    def intersection(self, other: "Box") -> "Box | None":
        """The pixels in both boxes, or None if there are none."""
        left, top = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, right - left, bottom - top) if left < right and top < bottom else None
