"""Find the subject of a photo in milliseconds on one CPU core."""

from importlib import import_module
from typing import TYPE_CHECKING

from fastsal.errors import (
    DatasetError,
    FastsalError,
    ImageError,
    ModelError,
    OptionError,
    OutputError,
)

if TYPE_CHECKING:
    from fastsal.api import detect, fuse, refine
    from fastsal.batch import detect_many
    from fastsal.evaluation import Scores, evaluate
    from fastsal.geometry import Box
    from fastsal.primitives import dense_flow, min_cut, slic, surroundedness
    from fastsal.result import Saliency
    from fastsal.training import build_references, train

__version__ = "0.1.0.dev0"

__all__ = [
    "Box",
    "DatasetError",
    "FastsalError",
    "ImageError",
    "ModelError",
    "OptionError",
    "OutputError",
    "Saliency",
    "Scores",
    "build_references",
    "dense_flow",
    "detect",
    "detect_many",
    "evaluate",
    "fuse",
    "min_cut",
    "refine",
    "slic",
    "surroundedness",
    "train",
]

# Imported on first use, so that `import fastsal` and `--help` do not pay for Numba.
_HOMES = {
    "api": ("detect", "fuse", "refine"),
    "batch": ("detect_many",),
    "evaluation": ("Scores", "evaluate"),
    "geometry": ("Box",),
    "primitives": ("dense_flow", "min_cut", "slic", "surroundedness"),
    "result": ("Saliency",),
    "training": ("build_references", "train"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"fastsal.{module}"), name)
    raise AttributeError(f"module 'fastsal' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
