"""DRFI's random forest, and its file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fastsal.arrays import F32, I32, U8
from fastsal.kernels.forest import predict
from fastsal.models import StoredModel
from fastsal.stages.regional_features import FEATURES

LEAF = 255


@dataclass(frozen=True, eq=False, repr=False)
class Forest(StoredModel):
    """Regression trees from a region's features to the share of it that is salient.

    Each tree's nodes stand in breadth-first order, so the children of its split number k are its
    nodes 2k + 1 and 2k + 2, and the file holds no links that could be wrong.
    """

    KIND = "drfi"

    sizes: I32
    """The number of nodes in each tree."""
    feature: U8
    """For each node, the feature that it splits on, or `LEAF`."""
    number: F32
    """For each node, the highest value that goes to its first child, or its prediction."""

    def __post_init__(self) -> None:
        for name, dtype in (("sizes", np.int32), ("feature", np.uint8), ("number", np.float32)):
            array = getattr(self, name)
            is_right = isinstance(array, np.ndarray) and array.dtype == dtype and array.ndim == 1
            self.require(is_right, f"its {name} is not a list of {dtype.__name__}")
            # A copy that nothing can change once it has been checked.
            object.__setattr__(self, name, np.frombuffer(array.tobytes(), dtype))
        sizes, nodes = self.sizes, len(self.feature)
        self.require(len(sizes) and sizes.min() > 0, "it has no trees, or an empty one")
        self.require(sizes.sum() == nodes == len(self.number), "its arrays differ in length")

        splits = self.feature != LEAF
        self.require(((self.feature < FEATURES) == splits).all(), "it splits on unknown features")
        self.require(np.isfinite(self.number).all(), "it holds numbers that are not finite")
        in_range = (self.number >= 0) & (self.number <= 1)
        self.require((in_range | splits).all(), "it predicts values outside 0 to 1")
        is_whole = (2 * np.add.reduceat(splits, self._roots, dtype=int) + 1 == sizes).all()
        descends = ((self._child > np.arange(nodes, dtype=np.int32)) == splits).all()
        self.require(is_whole and descends, "its nodes do not form trees")

    def __reduce__(self) -> tuple[type, tuple[I32, U8, F32]]:
        return type(self), (self.sizes, self.feature, self.number)

    def predict(self, features: F32) -> F32:
        """The trees' mean prediction for each row of (n, FEATURES) values."""
        self.require(features.shape[1:] == (FEATURES,), f"a forest reads {FEATURES} features")
        samples = np.ascontiguousarray(features, np.float32)
        return predict(samples, self._roots, self.feature, self.number, self._child)

    @cached_property
    def _roots(self) -> I32:
        return self.sizes.cumsum(dtype=np.int32) - self.sizes

    @cached_property
    def _child(self) -> I32:
        """Each split's first child, and 0 for a leaf."""
        splits = self.feature != LEAF
        # Before it stand two children for each earlier split, and the roots so far.
        roots_so_far = np.arange(1, len(self.sizes) + 1, dtype=np.int32).repeat(self.sizes)
        return (2 * (splits.cumsum(dtype=np.int32) - 1) + roots_so_far) * splits
