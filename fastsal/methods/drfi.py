"""Discriminative regional feature integration (Jiang et al. 2013)."""

from dataclasses import dataclass

import numpy as np

from fastsal.arrays import F32, U8, Size
from fastsal.errors import check_range
from fastsal.files import StrPath
from fastsal.stages import regional_features
from fastsal.stages.estimate import Estimate
from fastsal.stages.finishing import follow_edges, is_flat, mosaic
from fastsal.stages.forest import Forest
from fastsal.stages.regional_features import LEVELS, Hierarchy
from fastsal.stages.resizing import resize
from fastsal.stages.scaling import stretch


@dataclass(frozen=True, kw_only=True)
class Drfi:
    """A random forest scores the regions of several segmentations, and the scores are blended.

    Parameters
    ----------
    model : Forest or path, optional
        What `fastsal.train` made. By default, the shipped forest.
    levels : int
        How many of the six segmentations to blend, from the finest.
    sharpness : float
        The power to which the blend's odds are raised. 1 leaves it linear.
    radius : int
        Of the guided filter, in working pixels. 0 turns it off.
    """

    model: Forest | StrPath | None = None
    levels: int = len(LEVELS)
    sharpness: float = 1.5
    radius: int = 5

    def __post_init__(self) -> None:
        check_range("levels", self.levels, 1, len(LEVELS), whole=True)
        check_range("sharpness", self.sharpness, 0.1, 10)
        check_range("radius", self.radius, 0, 64, whole=True)
        object.__setattr__(self, "model", Forest.resolve(self.model))

    def working_size(self, size: Size) -> Size:
        return regional_features.working_size(size)

    def __call__(self, rgb: U8) -> Estimate:
        rgb = resize(rgb, self.working_size((rgb.shape[1], rgb.shape[0])))
        hierarchy = Hierarchy.of(rgb)
        pieces = hierarchy.pieces
        scores = Forest.resolve(self.model).predict(hierarchy.features)[hierarchy.holders]
        if is_flat(pieces):
            scores = np.zeros_like(scores)
        blend = stretch(scores[: self.levels].mean(axis=0))
        salient, other = (share ** np.float32(self.sharpness) for share in (blend, 1 - blend))

        def stages() -> dict[str, F32 | U8]:
            levels = {f"level {i + 1}": pieces.paint(scores[i]) for i in range(self.levels)}
            return {"segments": mosaic(rgb, pieces), **levels, "blend": pieces.paint(blend)}

        return follow_edges(rgb, pieces.paint(salient / (salient + other)), stages, self.radius)
