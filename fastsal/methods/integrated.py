"""Two-stage ranking integrated with another method: the ranking paper's OursR and OursD."""

from dataclasses import dataclass, field, replace

from fastsal.arrays import F32, U8, Size
from fastsal.errors import OptionError, check_range
from fastsal.files import StrPath
from fastsal.methods import Method
from fastsal.methods.drfi import Drfi
from fastsal.methods.rank import Rank
from fastsal.methods.rc import RegionContrast
from fastsal.stages.estimate import Estimate
from fastsal.stages.finishing import follow_edges
from fastsal.stages.forest import Forest
from fastsal.stages.fusion import Fusion, fuse
from fastsal.stages.resizing import resize


@dataclass(frozen=True, kw_only=True)
class Integrated:
    """Bayesian integration of `rank` with any method.

    Parameters
    ----------
    partner, rank : method objects
    fusion : Fusion
        Its `weight` is the share of `rank`.
    radius : int
        Of the guided filter, in working pixels. 0 turns it off.
    """

    partner: Method
    rank: Rank = field(default_factory=Rank)
    fusion: Fusion = field(default_factory=Fusion)
    radius: int = 2

    def __post_init__(self) -> None:
        check_range("radius", self.radius, 0, 64, whole=True)
        for name, kind in (("partner", Method), ("rank", Rank), ("fusion", Fusion)):
            if not isinstance(part := getattr(self, name), kind) or isinstance(part, type):
                raise OptionError(f"{name} must be a {kind.__name__} object, not {part!r}")

    def working_size(self, size: Size) -> Size:
        sizes = self.partner.working_size(size), self.rank.working_size(size)
        return max(sizes, key=lambda each: each[0] * each[1])

    def __call__(self, rgb: U8) -> Estimate:
        rgb = resize(rgb, self.working_size((rgb.shape[1], rgb.shape[0])))
        fused = fuse(rgb, self.rank(rgb).map, self.partner(rgb).map, self.fusion)

        def stages() -> dict[str, F32 | U8]:
            names = "rank", "partner", "rank as prior", "partner as prior"
            return dict(zip(names, fused.stages().values(), strict=True))

        return follow_edges(rgb, fused.map, stages, self.radius)


@dataclass(frozen=True, kw_only=True)
class RankRc(Integrated):
    """OursR: `rank` with region contrast."""

    partner: Method = field(default_factory=RegionContrast)


@dataclass(frozen=True, kw_only=True)
class RankDrfi(Integrated):
    """OursD: `rank` with DRFI, which is the better of the two and weighs more.

    `model` replaces the partner's forest.
    """

    partner: Drfi = field(default_factory=Drfi)
    fusion: Fusion = field(default_factory=lambda: Fusion(weight=0.2))
    model: Forest | StrPath | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.model is not None:
            object.__setattr__(self, "model", Forest.resolve(self.model))
            object.__setattr__(self, "partner", replace(self.partner, model=self.model))
