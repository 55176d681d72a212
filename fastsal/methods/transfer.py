"""Saliency transfer (Li et al.). Section and equation numbers are the paper's."""

from dataclasses import dataclass, replace
from typing import cast

import cv2
import numpy as np

from fastsal.arrays import F32, U8, Size
from fastsal.errors import OptionError, check_range
from fastsal.files import StrPath
from fastsal.kernels.flow import Energy
from fastsal.stages import refinement
from fastsal.stages.correspondence import find_flow, warp
from fastsal.stages.estimate import Estimate
from fastsal.stages.finishing import is_flat
from fastsal.stages.objectness import PROPOSALS, objectness
from fastsal.stages.pictures import flow_colours, principal_colours
from fastsal.stages.references import References, describe, gsf_descriptor, to_grid
from fastsal.stages.refinement import Refinement
from fastsal.stages.resizing import resize
from fastsal.stages.scaling import stretch

_SWEEPS = 2
_TUNED = Refinement(smoothness=2, mask_smoothness=3, island_share=0.2, filter_radius=1)


@dataclass(frozen=True, kw_only=True)
class Transfer:
    """Warp the masks of similar examples onto a photo, then fit the result to its colours.

    Parameters
    ----------
    model : References, path or None
        The reference set. None is the shipped one.
    neighbours : int
        How many of the nearest references are warped and averaged. The paper has 1.
    surroundedness_share : float
        The weight of the five surroundedness layers in Eq. 5's data term. The paper has 0.5.
    max_shift : int
        The longest flow along either axis, in the references' cells. 0 leaves masks in place.
    mismatch_limit, shift_cost, smoothness, jump_limit : float
        t, α, λ and d of Eq. 5, for layers in [0, 1] and shifts in cells.
    proposals : int
        How many of the 64 object proposals are averaged. 0 skips the objectness step.
    optimisation : Refinement
        The parameters of Eq. 6-7 and of the finishing steps.
    """

    model: References | StrPath | None = None
    neighbours: int = 4
    surroundedness_share: float = 0.65
    max_shift: int = 7
    mismatch_limit: float = 4.0
    shift_cost: float = 0.005
    smoothness: float = 0.03
    jump_limit: float = 1.2
    proposals: int = 48
    optimisation: Refinement = _TUNED

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", References.resolve(self.model))
        check_range("neighbours", self.neighbours, 1, 1000, whole=True)
        check_range("surroundedness_share", self.surroundedness_share, 0, 1)
        check_range("max_shift", self.max_shift, 0, 160, whole=True)
        for name in Energy._fields:
            check_range(name, getattr(self, name), 0, 1000)
        check_range("proposals", self.proposals, 0, PROPOSALS, whole=True)
        if not isinstance(self.optimisation, Refinement):
            raise OptionError(f"optimisation must be a Refinement, not {self.optimisation!r}")

    def working_size(self, size: Size) -> Size:
        return refinement.working_size(size)

    def __call__(self, rgb: U8) -> Estimate:
        references = cast(References, self.model)
        rgb = resize(rgb, self.working_size((rgb.shape[1], rgb.shape[0])))

        # §2.2-2.3: the SF image, and the examples nearest to it.
        layers, regions = describe(rgb)
        features = to_grid(layers, references.grid)
        examples = references.nearest(gsf_descriptor(features), self.neighbours)

        # §2.4: annotation transfer, then objectness.
        flows = [self.match(features, example.features) for example in examples]
        votes = [
            example.weight * warp(example.mask, flow)
            for example, flow in zip(examples, flows, strict=True)
        ]
        mask = stretch(np.asarray(cv2.resize(np.sum(votes, axis=0), regions.labels.shape[::-1])))
        if is_flat(regions):  # The examples alone would draw a blob.
            mask = np.zeros_like(mask)
        initial = mask
        if self.proposals:
            rough = stretch(regions.mean(mask[None])[:, 0])
            initial = regions.paint(objectness(regions, rough, self.proposals))

        # §2.5: coarse-to-fine optimisation.
        estimate = refinement.refine(rgb, initial, mask, options=self.optimisation)

        def stages() -> dict[str, F32 | U8]:
            return {
                "SF image": principal_colours(layers.transpose(1, 2, 0)),
                "example SF image": principal_colours(examples[0].features),
                "example mask": examples[0].mask,
                "flow": flow_colours(flows[0]),
                "transferred mask": mask,
                "initial map": initial,
                **estimate.stages(),
            }

        return replace(estimate, stages=stages)

    def match(self, features: F32, example: F32) -> F32:
        """Eq. 5: the flow from one (height, width, 10) SF image to another."""
        if not self.max_shift:
            return np.zeros((*features.shape[:2], 2), np.float32)
        share = self.surroundedness_share
        weights = np.repeat(np.array([2 * share, 2 - 2 * share], np.float32), 5)
        energy = Energy(*(float(getattr(self, name)) for name in Energy._fields))
        return find_flow(
            features * weights, example * weights, int(self.max_shift), energy, _SWEEPS
        )
