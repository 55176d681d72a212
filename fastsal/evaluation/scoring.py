"""`evaluate`: from maps and masks in any form to their scores."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import cv2
import numpy as np

from fastsal.arrays import F64, Bool
from fastsal.datasets import read_mask
from fastsal.errors import DatasetError, OptionError, check_range
from fastsal.evaluation.metrics import Curves, Row, measure
from fastsal.evaluation.scores import Scores, Tally
from fastsal.images import Source, read_levels
from fastsal.images.samples import Samples, full_scale

MAX_BETA2 = 100


@dataclass(frozen=True)
class Scoring:
    """The options of `evaluate`."""

    normalize: bool = True
    beta2: float = 0.3
    weighted_beta2: float = 1.0

    def __post_init__(self) -> None:
        check_range("beta2", self.beta2, 0, MAX_BETA2)
        check_range("weighted_beta2", self.weighted_beta2, 0, MAX_BETA2)

    def values(self, levels: Samples, shape: tuple[int, ...]) -> F64:
        """A map as it is scored: at its mask's shape, in [0, 1], and stretched if that is asked."""
        if levels.shape != shape:
            if levels.dtype.kind == "f":  # in integers, flat stays flat and white stays white
                levels = np.rint(levels * 65535).astype(np.uint16)
            levels = cv2.resize(levels, shape[::-1], interpolation=cv2.INTER_LINEAR)
        white = full_scale(levels)
        if levels.dtype.kind == "f":  # this rounds a float that was an 8-bit level back to it
            levels, white = levels * np.float32(255), 255
        # In this order and in float64, values fall on the thresholds as in published evaluations.
        values = np.divide(levels, white, dtype=np.float64, order="C")
        low, high = float(levels.min()) / white, float(levels.max()) / white
        if self.normalize and low < high and (low, high) != (0, 1):
            values -= low
            values /= high - low
        return values

    def measure(self, levels: Samples, mask: Bool) -> tuple[Row, Curves]:
        return measure(self.values(levels, mask.shape), mask, self.beta2, self.weighted_beta2)


def evaluate(
    maps: Iterable[Source],
    masks: Iterable[Source],
    *,
    normalize: bool = True,
    beta2: float = 0.3,
    weighted_beta2: float = 1.0,
) -> Scores:
    """Score saliency maps against true masks.

    Parameters
    ----------
    maps : iterable of paths, arrays or PIL images
        8-bit, 16-bit, or float in [0, 1]. A map of another size is resized to its mask.
    masks : iterable of paths, arrays or PIL images
        One for each map, in the same order. In a mask of two values the higher is foreground; in
        any other, foreground is above 128 of 255. Both iterables are read one item at a time.
    normalize : bool
        Stretch each map to the full range first, as published figures do.
    beta2, weighted_beta2 : float
        β² of the F-measure and of the weighted F-measure. Below 1, precision outweighs recall.

    Returns
    -------
    Scores

    Raises
    ------
    DatasetError
        If there are no maps, or not as many as masks.
    ImageError
        If a map or a mask cannot be read.

    Examples
    --------
    >>> mask = np.arange(100).reshape(10, 10) < 50
    >>> round(evaluate([mask * 0.8], [mask], normalize=False).mae, 3)
    0.1
    """
    for name, items in {"maps": maps, "masks": masks}.items():
        is_one_array = isinstance(items, np.ndarray) and items.ndim == 2
        if is_one_array or isinstance(items, str | bytes) or not isinstance(items, Iterable):
            raise OptionError(
                f"{name} must be a list or another iterable of images, such as [array] "
                "or sorted(folder.iterdir())"
            )
    scoring = Scoring(normalize, beta2, weighted_beta2)
    tally = Tally(beta2)
    end: Any = object()
    for count, (saliency, mask) in enumerate(zip_longest(maps, masks, fillvalue=end)):
        if saliency is end or mask is end:
            ended, other = ("maps", "masks") if saliency is end else ("masks", "maps")
            raise DatasetError(f"there are {count} {ended}, but more {other}")
        levels = read_levels(saliency, name=_name(saliency, f"maps[{count}]"))
        tally.add(*scoring.measure(levels, read_mask(mask, name=_name(mask, f"masks[{count}]"))))
    return tally.scores()


def _name(source: Source, position: str) -> str | None:
    """Errors call a file by its path, and anything else by its position."""
    return None if isinstance(source, str | os.PathLike) else position
