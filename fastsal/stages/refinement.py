"""Coarse-to-fine saliency optimisation: section 2.5 of the transfer paper."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import cv2
import numpy as np

from fastsal.arrays import F32, U8, Bool, Size
from fastsal.errors import OptionError, check_range
from fastsal.kernels.contrast import contrast_weights
from fastsal.kernels.gmm import first_mixture_share, fit_mixture, split_samples
from fastsal.kernels.lab import rgb_to_lab
from fastsal.kernels.levelsets import Terms
from fastsal.kernels.runs import run_starts
from fastsal.stages.cuts import best_levels, best_mask
from fastsal.stages.estimate import Estimate
from fastsal.stages.resizing import resize
from fastsal.stages.upsampling import apply_colour_model, fit_colour_model
from fastsal.stages.windows import window_around

_SAMPLES = 1024
"""The most colours that a mixture is fitted to."""


@dataclass(frozen=True, kw_only=True)
class Refinement:
    """The parameters of the optimisation."""

    cells: tuple[int, ...] = (10, 5, 2, 1)
    """The side of each layer's cells in pixels, in the order of solving."""
    initial_weight: float = 0.3
    """μ of Eq. 6."""
    colour_weight: float = 0.5
    """φ of Eq. 6."""
    smoothness: float = 1.0
    """A factor on the weights w in Eq. 6. The paper has none."""
    mask_smoothness: float = 1.0
    """The same in Eq. 7."""
    sigma: float = 10.0
    """σ of the weights w, in CIELab units."""
    levels: int = 4
    """How many values S may take. Each doubling costs one more cut a layer."""
    components: int = 5
    """Gaussians in each colour model."""
    min_variance: float = 4.0
    """Added to each Gaussian's variances."""
    em_rounds: int = 2
    """Rounds of expectation-maximisation for each colour model."""
    band: int | None = 1
    """Layers of 2 px or finer move an edge by this many coarser cells at most. None: no limit."""
    island_share: float = 0.1
    """Separate areas smaller than this share of the largest are removed."""
    filter_radius: int = 2
    """The guided filter's radius, as `fit_colour_model` counts it."""
    filter_eps: float = 1e-3
    """The guided filter's ε, for colours in [0, 1]."""

    def __post_init__(self) -> None:
        if not isinstance(self.cells, tuple) or not self.cells:
            raise OptionError(f"cells must be a tuple such as (10, 5, 2, 1), not {self.cells!r}")
        for cell in self.cells:
            check_range("each of cells", cell, 1, 100, whole=True)
        for name in ("initial_weight", "colour_weight", "smoothness", "mask_smoothness"):
            check_range(name, getattr(self, name), 0, 1000)
        check_range("sigma", self.sigma, 0.01, 1e6)
        check_range("levels", self.levels, 2, 256, whole=True)
        check_range("components", self.components, 1, 64, whole=True)
        check_range("min_variance", self.min_variance, 0.01, 1e6)
        check_range("em_rounds", self.em_rounds, 0, 1000, whole=True)
        if self.band is not None:
            check_range("band", self.band, 1, 100, whole=True)
        check_range("island_share", self.island_share, 0, 1)
        check_range("filter_radius", self.filter_radius, 1, 100, whole=True)
        check_range("filter_eps", self.filter_eps, 1e-6, 1000)


class Layer(NamedTuple):
    """The outcome at one cell size."""

    cell: int
    levels: U8
    mask: Bool | F32


def working_size(size: Size) -> Size:
    """400×300 or 300×400, which cells of 10, 5 and 2 pixels divide."""
    return (400, 300) if size[0] >= size[1] else (300, 400)


def refine(
    rgb: U8, initial: F32, mask: Bool | F32, *, options: Refinement = Refinement()
) -> Estimate:
    """Optimise a rough map, with first colour models from `mask`. Both may have any size."""
    height, width = rgb.shape[:2]
    layers: list[Layer] = []
    for index, cell in enumerate(options.cells):
        size = max(width // cell, 1), max(height // cell, 1)
        lab = rgb_to_lab(resize(rgb, size))
        inside = _resample(mask, size) > 0.5
        floor, ceiling = _bounds(layers[-1].levels if layers and cell <= 2 else None, size, options)
        terms = Terms(
            initial=_resample(initial, size),
            initial_weight=float(options.initial_weight),
            foreground=foreground_probability(lab, inside, floor != ceiling, options),
            colour_weight=float(options.colour_weight),
            floor=floor,
            ceiling=ceiling,
            barrier=1.0 + options.initial_weight + options.colour_weight + 4 * options.smoothness,
            top=int(options.levels) - 1,
        )
        right, down = contrast_weights(lab, float(options.sigma))
        levels = best_levels(terms, right, down, options.smoothness)
        if index + 1 < len(options.cells):
            unary = 1 - levels * np.float32(2 / terms.top)
            updated = best_mask(unary, right, down, options.mask_smoothness)
            mask = updated if updated.any() else mask  # a subject smaller than these cells
        layers.append(Layer(cell, levels, mask))

    scale = np.float32(1 / (options.levels - 1))
    cleaned = _resample(remove_islands(levels, options.island_share) * scale, (width, height))
    model = _fit_near_subject(rgb, cleaned, options)
    saliency = apply_colour_model(rgb, model)

    def stages() -> dict[str, F32 | U8]:
        drawn: dict[str, F32 | U8] = {}
        for layer in layers:
            drawn[f"{layer.cell} px cells"] = layer.levels * scale
            if layer is not layers[-1]:
                drawn[f"{layer.cell} px mask"] = layer.mask.astype(np.float32)
        return drawn | {"without islands": cleaned}

    return Estimate(saliency, stages, model)


def foreground_probability(lab: F32, mask: Bool, wanted: Bool, options: Refinement) -> F32:
    """f of Eq. 6 where it is wanted, from mixtures of the colours inside and outside `mask`."""
    mixtures = []
    for side in (mask, ~mask):
        members = np.flatnonzero(side)
        if not members.size:
            return np.full(mask.shape, 0.5, np.float32)
        chosen = members[:: -(-members.size // _SAMPLES)]
        samples = lab.reshape(3, -1).take(chosen, axis=1)
        shares = split_samples(samples, options.components)
        mixtures.append(
            fit_mixture(samples, shares, float(options.min_variance), options.em_rounds)
        )
    return first_mixture_share(lab, np.concatenate(mixtures), wanted)


def remove_islands(levels: U8, share: float) -> U8:
    """`levels` without the separate areas that sum to less than `share` of the greatest."""
    count, labels = cv2.connectedComponents(levels)
    if count <= 2:
        return levels
    starts = run_starts(np.asarray(labels))
    areas = labels.take(starts[:-1])
    mass = np.bincount(areas, np.add.reduceat(levels.ravel(), starts[:-1], dtype=np.uint32))
    kept = (mass >= share * mass.max())[areas]
    return levels * kept.repeat(np.diff(starts)).reshape(levels.shape)


def _fit_near_subject(rgb: U8, saliency: F32, options: Refinement) -> F32:
    """The guided filter, which is zero from two radii beyond the map's support."""
    window = window_around(saliency > 0, 2 * options.filter_radius)
    model = np.zeros((4, *saliency.shape), np.float32)
    model[:, *window] = fit_colour_model(
        rgb[window].copy(), saliency[window], radius=options.filter_radius, eps=options.filter_eps
    )
    return model


def _bounds(coarser: U8 | None, size: Size, options: Refinement) -> tuple[U8, U8]:
    """The lowest and highest level that each cell may take: those found near it before."""
    if coarser is None or options.band is None or not coarser.any():
        return np.zeros(size[::-1], np.uint8), np.full(size[::-1], options.levels - 1, np.uint8)
    near = np.ones((2 * options.band + 1,) * 2, np.uint8)
    floor, ceiling = (
        cast(U8, cv2.resize(spread(coarser, near), size, interpolation=cv2.INTER_NEAREST_EXACT))
        for spread in (cv2.erode, cv2.dilate)
    )
    return floor, ceiling


def _resample(values: F32 | Bool, size: Size) -> F32:
    if values.shape[::-1] == size:
        return np.array(values, np.float32, order="C")
    shrinks = size[0] < values.shape[1] or size[1] < values.shape[0]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(np.asarray(values, np.float32), size, interpolation=method))
