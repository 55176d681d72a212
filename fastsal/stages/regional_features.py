"""DRFI's description of regions at several levels: contrast, backgroundness and properties.

Pixels are read once, for the finest regions. Each level averages those means.
Any change to the features needs a new `Forest.VERSION`, and a new forest.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from fastsal.arrays import F32, I32, U8, Bool, Size
from fastsal.kernels.distances import distances
from fastsal.kernels.geodesic import shortest_paths
from fastsal.kernels.histograms import sparse_product
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.appearance import SLICES, Appearance
from fastsal.stages.ranking import affinities
from fastsal.stages.regions import Regions
from fastsal.stages.resizing import fit
from fastsal.stages.segments import coarser_levels, frame_share, graph_segments

LEVELS = (128, 80, 48, 28, 16, 8)
"""The most regions at each level, which also bounds the time that any image takes."""
FEATURES = 126
ADDED_FEATURES = np.r_[24:48, 92:FEATURES]
"""Those that DRFI lacks: relative contrasts, distributions and border links."""

_PIXELS = 24_000
_SCALE, _MIN_AREA = 20, 24
_FRAME = 0.04
_MAIN_CHANNELS = [0, 1, 2, 3, 8, 13]
"""L, a, b, saturation and both Laplacians."""
_TINY = np.float32(1e-6)
_PLACES = (np.arange(SLICES, dtype=np.float32) + 0.5) / SLICES - 0.5


def working_size(size: Size) -> Size:
    return fit(size, _PIXELS)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The regions of all levels, numbered from the finest level on."""

    pieces: Regions
    """The segmentation that all levels are merged from."""
    holders: I32
    """(levels, pieces): the region that holds each piece."""
    features: F32
    """(regions, FEATURES)."""

    @classmethod
    def of(cls, rgb: U8) -> Self:
        """Describe an image of `working_size`."""
        lab = rgb_to_lab(rgb)
        pieces = graph_segments(lab, _SCALE, _MIN_AREA)
        base = _Level(
            Appearance.of(rgb, lab, pieces),
            pieces.area / np.float32(pieces.labels.size),
            frame_share(pieces, _FRAME),
            pieces.adjacency,
        )
        levels = coarser_levels(pieces, LEVELS)
        features = [_describe(base.merged(groups), rgb.shape[1] / len(rgb)) for groups in levels]
        firsts = np.cumsum([0, *map(len, features[:-1])], dtype=np.int32)
        return cls(pieces, levels + firsts[:, None], np.concatenate(features))

    def totals(self, values: F32) -> F32:
        """The sum over each region of a value for each piece."""
        return np.bincount(self.holders.ravel(), np.tile(values, len(LEVELS))).astype(np.float32)


class _Level(NamedTuple):
    looks: Appearance
    area: F32
    """Each region's share of the image."""
    frame: F32
    """Each region's share of the strip along the border."""
    adjacent: Bool

    def merged(self, groups: I32) -> "_Level":
        area, frame = (np.bincount(groups, v).astype(np.float32) for v in (self.area, self.frame))
        shares = np.zeros((len(area), len(groups)), np.float32)
        shares[groups, np.arange(len(groups))] = self.area / area[groups]
        adjacent = np.zeros((len(area), len(area)), bool)
        first, second = np.divmod(np.flatnonzero(self.adjacent), len(groups))
        adjacent[groups[first], groups[second]] = True
        np.fill_diagonal(adjacent, False)
        return _Level(self.looks.merged(shares), area, frame, adjacent)


class _Differences(NamedTuple):
    """(n, n) distances between regions. Roots make that of histograms Hellinger's."""

    light: F32
    a: F32
    b: F32
    lab: F32
    texture: F32
    colours: F32
    hues: F32
    patterns: F32

    @classmethod
    def between(cls, looks: Appearance) -> Self:
        lab, texture = looks.channels[:, :3], looks.channels[:, 4:]
        roots = map(np.sqrt, (texture, looks.colours, looks.hues, looks.patterns))
        columns = (np.ascontiguousarray(part.T) for part in (*lab.T[..., None], lab, *roots))
        return cls._make(distances(part, part) for part in columns)


def _describe(level: _Level, aspect: float) -> F32:
    looks = level.looks
    layout = np.stack([looks.columns, looks.rows], axis=1)
    centre = np.einsum("ras,s->ra", layout, _PLACES)
    remoteness = np.einsum("ras,s->ra", layout, _PLACES**2)
    differences = _Differences.between(looks)
    return np.column_stack(
        [
            *_contrasts(level, differences, centre),
            *_properties(level, layout, centre, remoteness, aspect),
            *_distributions(level, differences, centre, remoteness),
            *_border_links(level, differences),
        ]
    ).astype(np.float32)


def _contrasts(level: _Level, differences: _Differences, centre: F32) -> list[F32]:
    """Each difference, averaged over near regions, over neighbours and over the border strip."""
    near = affinities(centre, 5, squared=True) * level.area
    neighbours = level.adjacent * np.sqrt(level.area)
    weights = np.stack([near, neighbours, np.broadcast_to(level.frame, near.shape)])
    weights /= weights.sum(axis=2, keepdims=True) + _TINY
    contrast = np.hstack([np.einsum("ij,wij->iw", each, weights) for each in differences])
    typical = np.einsum("r,rf", level.area, contrast)
    return [contrast, contrast / (typical + _TINY)]


def _properties(
    level: _Level, layout: F32, centre: F32, remoteness: F32, aspect: float
) -> list[F32]:
    """Place, extent, shape, colour and texture. A region's mirror image has the same place."""
    looks, area = level.looks, level.area
    spread = np.sqrt(np.maximum(remoteness - centre**2, 0))
    before = layout.cumsum(axis=2)
    columns = [area, abs(centre[:, 0]), centre[:, 1], remoteness, remoteness.sum(axis=1)]
    for tail in (1e-5, 0.1):  # the gaps from the region, and from its bulk, to the image's sides
        left, top = (before < tail).sum(axis=2).T
        right, bottom = (before > 1 - tail).sum(axis=2).T - 1
        columns += [np.minimum(left, right), top, bottom]
    return [
        *columns,
        spread,
        aspect * spread[:, 0] / (spread[:, 1] + 0.01),
        area / (spread.prod(axis=1) + 1e-4),
        np.einsum("ij,j", level.adjacent, area),
        np.full_like(area, aspect),
        looks.channels,
        (looks.channels - np.einsum("r,rc", area, looks.channels))[:, _MAIN_CHANNELS],
        np.sqrt(np.maximum(looks.squares - looks.channels**2, 0))[:, _MAIN_CHANNELS],
    ]


def _distributions(
    level: _Level, differences: _Differences, centre: F32, remoteness: F32
) -> list[F32]:
    """How much of the image looks like the region, and where that lies."""
    area = level.area
    moments = np.vstack([area, level.frame, area * centre.T, area * remoteness.T]).copy()
    columns = []
    for unlike in (
        differences.lab / 6,
        differences.lab / 15,
        differences.lab / 10 + differences.texture,
        differences.colours**2 * 4,
    ):
        sums = sparse_product(moments, np.exp(-np.minimum(unlike, 30))).T
        means = sums / sums[:, :1]
        far, spread = means[:, 4:], means[:, 4:] - means[:, 2:4] ** 2
        columns += [sums[:, 0], means[:, 1], far, far.sum(axis=1), spread]
    return columns


def _border_links(level: _Level, differences: _Differences) -> list[F32]:
    """Contact with the border: the region's own, and that of all that it reaches by small steps."""
    paths = shortest_paths(np.maximum(differences.lab - 3, 0), level.adjacent)
    beside = np.einsum("ij,j", level.adjacent, level.frame)
    columns = [level.frame, np.divide(level.frame, np.sqrt(level.area)), beside]
    for reach in (8, 20):
        linked = np.exp(-np.minimum((paths / reach) ** 2, 30))
        size = np.einsum("ij,j", linked, level.area)
        columns.append(np.einsum("ij,j", linked, level.frame) / np.sqrt(size))
    return [*columns, paths[:, level.frame > 0].min(axis=1)]
