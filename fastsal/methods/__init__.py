"""The table of methods. A new method is one file and one row."""

from __future__ import annotations

import dataclasses
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from fastsal.errors import OptionError

if TYPE_CHECKING:
    from fastsal.arrays import U8, Size
    from fastsal.files import StrPath
    from fastsal.models import StoredModel
    from fastsal.stages.estimate import Estimate

METHODS = {
    "regionnet": "regionnet.RegionNet",
    "transfer": "transfer.Transfer",
    "rank": "rank.Rank",
    "rc": "rc.RegionContrast",
    "drfi": "drfi.Drfi",
    "rank+rc": "integrated.RankRc",
    "rank+drfi": "integrated.RankDrfi",
}
DEFAULT_METHOD = "regionnet"


@runtime_checkable
class Method(Protocol):
    """A frozen dataclass of parameters. One that reads a stored model has a `model` field."""

    def working_size(self, size: Size) -> Size:
        """The finest size at which it reads an image of `size`: no more need be decoded."""

    def __call__(self, rgb: U8) -> Estimate:
        """Estimate saliency from a writable, C-contiguous (height, width, 3) array of any size."""


def get_method(method: str | Method, *, model: StrPath | StoredModel | None = None) -> Method:
    """The method of that name, or the given one, with `model` in place of the shipped model."""
    found: Any = method
    if isinstance(method, str) and method in METHODS:
        module, name = METHODS[method].split(".")
        found = getattr(import_module(f"{__name__}.{module}"), name)()
    elif isinstance(method, type) or not isinstance(method, Method):
        raise OptionError(
            f"method must be one of {', '.join(METHODS)}, or a method object, not {method!r}"
        )
    if model is None:
        return found
    if not hasattr(found, "model"):
        raise OptionError(f"method {method!r} takes no model")
    return dataclasses.replace(found, model=model)
