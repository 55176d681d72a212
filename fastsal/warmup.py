"""Compiling every kernel ahead of its first use, by running each job once."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from fastsal.api import detect, fuse, refine
from fastsal.errors import OutputError
from fastsal.evaluation import evaluate
from fastsal.images import load, to_uint8
from fastsal.kernels.cache import cache_folders
from fastsal.methods import METHODS
from fastsal.primitives import dense_flow, min_cut, slic, surroundedness
from fastsal.sheets import DEMO_PHOTO, demo_sheet, stage_sheet

# A small photo and a large one reach the working size by different code.
_SIZES = ((48, 32), (900, 600))


def warm_up(announce: Callable[[str], None]) -> list[Path]:
    """Compile all, `announce` each part as it begins, and return the folders that hold the code."""
    photos = [load(load(DEMO_PHOTO).render(size=size)) for size in _SIZES]
    for method in METHODS:
        announce(method)
        for photo in photos:
            result = detect(photo, method=method)
            stage_sheet(result)
            demo_sheet(result)

    announce("fusion, refinement and metrics")
    for photo in photos:
        fuse(photo, result, result).locate()
        refine(photo, result).locate()
    for saliency in (result.map, to_uint8(result.map)):
        evaluate([saliency], [result.mask()])

    announce("primitives")
    rgb = photos[0].rgb()
    plane = rgb[..., 0].astype(np.float32)
    slic(rgb)
    surroundedness(rgb)
    dense_flow(rgb, rgb)
    min_cut(plane - 128, plane[:, 1:], plane[1:])

    if folders := [folder for folder in cache_folders() if any(folder.glob("*.nbc"))]:
        return folders
    raise OutputError("no compiled code could be saved: set NUMBA_CACHE_DIR to a writable folder")
