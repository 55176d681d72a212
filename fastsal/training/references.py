"""Building a reference set for `transfer` from photos and their masks."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.random import Generator

from fastsal.arrays import F32, I64, U8, Size
from fastsal.batch.parallel import ordered_map
from fastsal.datasets import Pair, find_pairs
from fastsal.errors import DatasetError, OptionError, check_range
from fastsal.files import StrPath
from fastsal.images import to_uint8
from fastsal.stages.references import CUE_SIZE, References, describe, gsf_descriptor, to_grid
from fastsal.stages.refinement import working_size
from fastsal.training.clustering import exemplar_clusters, kmeans
from fastsal.training.examples import read_pair

PAPER_SAMPLE = 1000


def build_references(
    dataset: StrPath | None = None,
    *,
    images: StrPath | None = None,
    masks: StrPath | None = None,
    selection: Literal["means", "paper"] = "means",
    count: int = 14,
    grid_width: int = 40,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[Iterable[Any], int], Iterable[Any]] = lambda items, total: items,
) -> References:
    """Build a reference set for the method `transfer`.

    Parameters
    ----------
    dataset : path
        A folder that holds `images/` and `masks/`, or JPEGs beside their masks.
    images, masks : path, optional
        Either folder, where it lies elsewhere.
    selection : {"means", "paper"}
        "means" clusters all photos by k-means, and keeps each cluster's mean SF image and mask.
        "paper" clusters 1,000 random photos by affinity propagation, and keeps each cluster's
        centre and one random member.
    count : int
        The most references to keep.
    grid_width : int
        Cells across each reference, a multiple of 4 up to 160. Three quarters as many go down.
    seed : int
        The same photos and seed give the same references.
    jobs : int, optional
        Photos to read at once: by default one for each usable core.
    progress : callable, optional
        `progress(items, total)` yields the items, and may show how far they are.

    Returns
    -------
    References
        Pass it as `model` to `fastsal.detect`, or `save` it.

    Examples
    --------
    >>> references = build_references("dataset", count=8)  # doctest: +SKIP
    >>> references.save("mine.npz")  # doctest: +SKIP
    """
    if selection not in ("means", "paper"):
        raise OptionError(f"selection must be 'means' or 'paper', not {selection!r}")
    check_range("count", count, 1, 2000, whole=True)
    check_range("seed", seed, 0, 2**63 - 1, whole=True)
    check_range("grid_width", grid_width, 4, CUE_SIZE[0], whole=True)
    if grid_width % 4:
        raise OptionError(f"grid_width must be a multiple of 4, not {grid_width}")

    rng = np.random.default_rng(seed)
    pairs = find_pairs(dataset, images=images, masks=masks)
    if selection == "paper":
        pairs = [pairs[index] for index in rng.permutation(len(pairs))[:PAPER_SAMPLE]]
    study = partial(_study, grid=(grid_width, grid_width * 3 // 4))
    studied = progress(ordered_map(study, pairs, jobs=jobs), len(pairs))
    features, truths, descriptors = (np.array(part) for part in zip(*studied, strict=True))
    if not truths.any():
        raise DatasetError("all masks are empty, so there is nothing to transfer")

    choose = kmeans if selection == "means" else _centres_and_members
    groups = sorted(choose(descriptors, count, rng), key=len, reverse=True)

    def means(values: U8 | F32) -> U8:
        return np.array([values[group].mean(axis=0) for group in groups]).round().astype(np.uint8)

    members = np.array([len(group) for group in groups], np.int64)
    return References(means(features), means(truths), means(255 * descriptors), members)


def _study(pair: Pair, grid: Size) -> tuple[U8, U8, F32]:
    """The SF image, the mask and the GSF descriptor of one photo."""
    photo, truth = read_pair(pair)
    features = to_grid(describe(photo.rgb(working_size(photo.size)))[0], grid)
    mask = to_grid(truth[None].astype(np.float32), grid)[..., 0]
    return to_uint8(features.clip(0, 1)), to_uint8(mask.clip(0, 1)), gsf_descriptor(features)


def _centres_and_members(descriptors: F32, count: int, rng: Generator) -> list[I64]:
    """§2.3: each cluster's centre and one random other member, as groups of one."""
    clusters = exemplar_clusters(descriptors, (count + 1) // 2, rng)
    centres = [cluster[:1] for cluster in clusters]
    others = [rng.choice(cluster[1:], 1) for cluster in clusters if len(cluster) > 1]
    return (centres + others)[:count]
