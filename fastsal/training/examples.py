"""Reading a photo and its mask to learn from."""

from fastsal.arrays import Bool
from fastsal.datasets import Pair, read_mask
from fastsal.errors import DatasetError
from fastsal.images import Photo, load


def read_pair(pair: Pair) -> tuple[Photo, Bool]:
    """The photo and its mask, which may have another size but not another shape."""
    photo, mask = load(pair.image), read_mask(pair.mask)
    (width, height), (rows, columns) = photo.size, mask.shape
    if not 0.9 < (width * rows) / (height * columns) < 1.1:
        raise DatasetError(
            f"{pair.mask} is {columns}×{rows}, not the shape of its photo, {width}×{height}"
        )
    return photo, mask
