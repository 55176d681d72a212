"""Two-stage manifold ranking (Qi et al. 2015). Equation numbers are the paper's."""

from dataclasses import dataclass

import cv2
import numpy as np

from fastsal.arrays import F32, U8, Bool, Size
from fastsal.errors import OptionError, check_range
from fastsal.kernels.lab import rgb_to_lab
from fastsal.stages.estimate import Estimate
from fastsal.stages.finishing import follow_edges, is_flat, mosaic
from fastsal.stages.ranking import Ranker, affinities, local_graph
from fastsal.stages.regions import Regions, superpixels
from fastsal.stages.resizing import fit, resize
from fastsal.stages.scaling import stretch

FEATURE_SCALES = np.array([0.7, 0.7, 0.01, 0.01, 0.01, 0.5, 0.5], np.float32)
"""For x, y, L, a, b, c and ε of Eq. 4. All but Lab lie in [0, 1] before."""
CENTRE_SPREAD = 0.2
"""σ₁² of Eq. 5."""
LEAST_AFFINITY = 1e-5
"""An outlier's entry on A's diagonal would otherwise swamp the rest of its row in float32."""

_CANNY_THRESHOLDS = (100, 200)


@dataclass(frozen=True, kw_only=True)
class Rank:
    """Rank superpixels by their relevance to the border, and then to what is least like it.

    Parameters
    ----------
    pixels, n_segments : int
        The working size, and about how many superpixels it is cut into.
    full_graph : bool
        Join all regions. If False, join only near ones and the border (Fig. 6).
    rich_features : bool
        Use all seven features of Eq. 4. If False, use colour alone (Fig. 6).
    sigma, alpha : float
        σ of Eq. 6, and 1 / (1 + μ) of Eq. 3.
    self_vote : float
        The share of A's diagonal that is kept; the paper keeps all. A little lets a region that
        is like no other, such as a small subject, keep its own label.
    unit_rows : bool
        Scale A's rows to sum to 1, which the paper does not.
    soft_query : bool
        Run the second stage. If False, the result is the first stage's.
    query_power, power : float
        Powers of the foreground query and of the result, which darken them. The paper has 1.
    radius : int
        Of the guided filter, in working pixels. 0 turns it off, as in the paper.
    """

    pixels: int = 16_000
    n_segments: int = 200
    full_graph: bool = True
    rich_features: bool = True
    sigma: float = 0.1
    alpha: float = 0.85
    self_vote: float = 0.02
    unit_rows: bool = True
    soft_query: bool = True
    query_power: float = 4
    power: float = 2
    radius: int = 3

    def __post_init__(self) -> None:
        check_range("pixels", self.pixels, 256, 4_000_000, whole=True)
        check_range("n_segments", self.n_segments, 9, 4000, whole=True)
        check_range("sigma", self.sigma, 0.001, 10)
        check_range("alpha", self.alpha, 0.01, 0.999)
        check_range("self_vote", self.self_vote, 0, 1)
        check_range("query_power", self.query_power, 0.1, 20)
        check_range("power", self.power, 0.1, 20)
        check_range("radius", self.radius, 0, 64, whole=True)
        for name in ("full_graph", "rich_features", "unit_rows", "soft_query"):
            if getattr(self, name) not in (True, False):
                raise OptionError(f"{name} must be True or False, not {getattr(self, name)!r}")

    def working_size(self, size: Size) -> Size:
        return fit(size, self.pixels)

    def __call__(self, rgb: U8) -> Estimate:
        rgb = resize(rgb, self.working_size((rgb.shape[1], rgb.shape[0])))
        regions = superpixels(rgb_to_lab(rgb), self.n_segments)
        features = self.describe(rgb, regions)
        border = np.logical_or.reduce(regions.border)
        first, second = self.rank(self.connect(features, regions), border)
        if is_flat(regions):  # Position alone would draw a blob.
            first = second = np.zeros_like(first)
        saliency = (second if self.soft_query else first) ** float(self.power)

        def stages() -> dict[str, F32 | U8]:
            return {
                "superpixels": mosaic(rgb, regions),
                "edge density": regions.paint(stretch(features[:, -1])),
                "background query": regions.paint(border.astype(np.float32)),
                "stage 1": regions.paint(first),
                "stage 2": regions.paint(second),
            }

        return follow_edges(rgb, regions.paint(saliency), stages, self.radius)

    def describe(self, rgb: U8, regions: Regions) -> F32:
        """Eq. 4-5: (regions, 7), scaled."""
        centre_prior = np.exp(-((regions.centre - 0.5) ** 2).sum(axis=1) / CENTRE_SPREAD)
        edges = cv2.Canny(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), *_CANNY_THRESHOLDS)
        edge_density = regions.mean(np.asarray(edges, np.float32)[None]) / 255
        features = np.column_stack([regions.centre, regions.colour, centre_prior, edge_density])
        return features * FEATURE_SCALES

    def connect(self, features: F32, regions: Regions) -> F32:
        """Eq. 6: the affinity matrix W."""
        used = features if self.rich_features else features[:, 2:5]
        weights = affinities(used, 1 / (2 * self.sigma**2), squared=True)
        np.maximum(weights, LEAST_AFFINITY, out=weights)
        np.fill_diagonal(weights, 0)
        return weights if self.full_graph else weights * local_graph(regions)

    def rank(self, weights: F32, border: Bool) -> tuple[F32, F32]:
        """Eq. 7 and Eq. 8: each region's saliency after the first stage and after the second."""
        ranker = Ranker(weights, self.alpha)
        dropped = ranker.diagonal * np.float32(1 - self.self_vote)

        def apply(query: F32 | Bool) -> F32:
            return ranker.solve(query) - dropped * query

        ones = np.ones(len(weights), np.float32)
        row_sums = apply(ones) if self.unit_rows and len(weights) > 1 else ones
        first = stretch(-apply(border) / row_sums)
        return first, stretch(apply(first ** np.float32(self.query_power)) / row_sums)
