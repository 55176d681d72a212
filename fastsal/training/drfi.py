"""Fitting DRFI's forest with scikit-learn."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from sklearn.ensemble import RandomForestRegressor

from fastsal.arrays import F32, U8
from fastsal.batch.parallel import ordered_map, usable_cores
from fastsal.datasets import Pair
from fastsal.errors import DatasetError, check_range
from fastsal.stages.forest import LEAF, Forest
from fastsal.stages.regional_features import Hierarchy, working_size
from fastsal.stages.resizing import resize
from fastsal.training.examples import read_pair
from fastsal.training.progress import Progress, silent

MAX_LEAVES = 5000
"""For each tree, which then takes about 45 kB on disk."""
MAX_SAMPLES = 600_000
"""Regions from all photos together: 300 MB."""
_SAMPLES_PER_PHOTO = 100


def train_drfi(
    pairs: Sequence[Pair],
    *,
    seed: int = 0,
    validation: Sequence[Pair] = (),
    progress: Progress = silent,
    trees: int = 60,
) -> Forest:
    """Fit a forest. It has no stopping point to choose, so `validation` plays no part."""
    check_range("trees", trees, 1, 2000, whole=True)
    return fit_forest(*sample_regions(pairs, seed, progress), trees, seed, progress)


def sample_regions(pairs: Sequence[Pair], seed: int, progress: Progress) -> tuple[F32, F32]:
    """The features of regions from all photos, and the share of each region that is salient."""
    count = min(max(MAX_SAMPLES // len(pairs), 1), _SAMPLES_PER_PHOTO)
    samples = []
    for sample in ordered_map(lambda i: _sample(pairs[i], count, (seed, i)), range(len(pairs))):
        samples.append(sample)
        progress("describing regions", len(samples), len(pairs))
    features, targets = map(np.concatenate, zip(*samples, strict=True))
    if np.ptp(targets) == 0:
        raise DatasetError("nothing to learn: the masks are all empty, or all full")
    return features, targets


def fit_forest(features: F32, targets: F32, trees: int, seed: int, progress: Progress) -> Forest:
    """Grow the trees a few at a time, on all usable cores."""
    jobs = usable_cores()
    regressor = RandomForestRegressor(
        max_features=0.12,
        min_samples_leaf=5,
        max_leaf_nodes=MAX_LEAVES,
        max_samples=max(len(targets) // 2, 1),
        random_state=seed,
        n_jobs=jobs,
        warm_start=True,
    )
    for grown in range(0, trees, jobs):
        progress("growing trees", grown, trees)
        regressor.set_params(n_estimators=min(grown + jobs, trees)).fit(features, targets)
    progress("growing trees", trees, trees)
    return export_forest(regressor)


def _sample(pair: Pair, count: int, seed: tuple[int, int]) -> tuple[F32, F32]:
    """Some of one photo's regions, large ones more often."""
    photo, mask = read_pair(pair)
    size = working_size(photo.size)
    hierarchy = Hierarchy.of(resize(photo.rgb(size), size))
    pieces = hierarchy.pieces
    cover = cv2.resize(mask.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    area = hierarchy.totals(pieces.area)
    salient = (
        hierarchy.totals(pieces.mean(np.asarray(cover, np.float32)[None])[:, 0] * pieces.area)
        / area
    )
    odds = np.sqrt(area, dtype=float)
    rng = np.random.default_rng(seed)
    chosen = rng.choice(len(area), min(count, len(area)), replace=False, p=odds / odds.sum())
    return hierarchy.features[chosen], salient[chosen].clip(0, 1)


def export_forest(regressor: RandomForestRegressor) -> Forest:
    """The same trees, as plain arrays."""
    features, numbers = zip(*(_export(each.tree_) for each in regressor.estimators_), strict=True)
    sizes = np.array([len(feature) for feature in features], np.int32)
    return Forest(sizes, np.concatenate(features), np.concatenate(numbers))


def _export(tree: Any) -> tuple[U8, F32]:
    children = np.column_stack([tree.children_left, tree.children_right])
    is_leaf = children[:, 0] < 0
    depths = [np.array([0])]
    while len(depths[-1]):
        depths.append(children[depths[-1][~is_leaf[depths[-1]]]].ravel())
    order = np.concatenate(depths)
    # Rounded down, a threshold parts float32 features exactly as it did in float64.
    threshold = tree.threshold.astype(np.float32)
    threshold = np.where(threshold > tree.threshold, np.nextafter(threshold, -np.inf), threshold)
    feature = np.where(is_leaf, LEAF, tree.feature).astype(np.uint8)
    number = np.where(is_leaf, tree.value[:, 0, 0].clip(0, 1), threshold).astype(np.float32)
    return feature[order], number[order]
