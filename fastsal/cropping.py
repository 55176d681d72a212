"""Where to cut. Sizes and boxes are in the image's pixels; a map may have any size."""

import math
from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np

from fastsal.arrays import F32, F64, Size
from fastsal.errors import OptionError, check_range
from fastsal.geometry import Box
from fastsal.images import MAX_PIXELS

DEFAULT_MARGIN = 0.03

HAZE = 0.2
"""Saliency below this share of the peak is background, however much of it there is."""
TIE = 0.01
"""Crops that keep within this share of the subject of each other are equally good."""
TOP_LOSS = 0.04
"""The share that a crop may give up to reach the top of a subject that is too tall for it."""
HEAD_LOSS = 0.07
"""The same for a subject as slender as a standing figure, whose head is narrow but matters most."""
SLENDER = 4
"""Such a subject is over this many times as tall as its mean width."""
HEADROOM = 0.05
"""The space wanted above such a subject, as a share of the crop's height."""

_STEPS = 1024


def largest_crop(saliency: F32 | None, size: Size, aspect: float, keep: Box | None) -> Box:
    """The largest box of that shape, placed on the subject and over `keep`. No map: centred."""
    width, height = _largest_size(size, aspect)
    if keep and (keep.width > width or keep.height > height):
        raise OptionError(
            f"the boxes to keep span {keep.width}×{keep.height},"
            f" but the largest crop of that shape is {width}×{height}"
        )
    is_vertical = height < size[1]
    length, window = (size[1], height) if is_vertical else (size[0], width)
    first, last = 0, length - window
    if keep:
        start, end = (keep.y, keep.bottom) if is_vertical else (keep.x, keep.right)
        first, last = max(first, end - window), min(last, start)
    if saliency is None or first == last:
        offset = min(max((length - window) // 2, first), last)
    else:
        offset = _best_offset(saliency, size, is_vertical, window, (first, last))
    return Box(0, offset, width, height) if is_vertical else Box(offset, 0, width, height)


def _largest_size(size: Size, aspect: float) -> Size:
    width, height = size
    if width > height * aspect:
        return max(round(height * aspect), 1), height
    return width, max(round(width / aspect), 1)


def _best_offset(
    saliency: F32, size: Size, is_vertical: bool, window: int, allowed: tuple[int, int]
) -> int:
    """Slide a window along one axis, over the running sum of the saliency."""
    peak = float(saliency.max())
    weights = cv2.threshold(saliency, HAZE * peak, 0, cv2.THRESH_TOZERO)[1]
    profile, length = weights.sum(axis=int(is_vertical)), size[is_vertical]
    edges = np.arange(len(profile) + 1) * (length / len(profile))
    before = np.zeros(len(edges))
    np.cumsum(profile, out=before[1:])
    before /= before[-1]

    # Windows may overhang here, so that the middle of a tie centres a subject near the edge too.
    first, last = allowed
    step = (length + window) // _STEPS + 1
    outside = (first + window) // step + 1
    offsets = np.arange(first - outside * step, length + step, step)
    kept = np.interp(offsets + window, edges, before) - np.interp(offsets, edges, before)
    best = outside + int(kept[outside : outside + (last - first) // step + 1].argmax())

    low, high = _near_best(kept, best, TIE)
    offset = (offsets[low] + offsets[high]) / 2
    if is_vertical and kept[best] < 1 - TIE:
        top, bottom = np.interp((TIE / 2, 1 - TIE / 2), before, edges)
        widths = profile * (size[0] / (peak * weights.shape[1]))
        is_slender = bottom - top > math.sqrt(SLENDER * float(widths.mean()) * length)
        highest = offsets[_near_best(kept, best, HEAD_LOSS if is_slender else TOP_LOSS)[0]]
        if _is_portrait(widths, edges[1:] - top, window):
            offset = min(offset, top - HEADROOM * window)
        elif highest <= top:  # going part of the way would only cut through the head
            offset = min(offset, max(highest, top - HEADROOM * window))
    return min(max(round(offset), first), last)


def _is_portrait(widths: F32, depths: F64, window: int) -> bool:
    """Whether a subject of these widths, at these depths below its top, is a head and a body.

    The head is round and fits the window, above a neck. The body is wider, and leaves the image.
    """
    head, body = np.maximum.accumulate(widths), np.maximum.accumulate(widths[::-1])[::-1]
    is_head = (0.8 * head < depths) & (depths < 2 * head) & (abs(depths / window - 0.6) < 0.4)
    is_neck = (0.3 * head < widths) & (widths < 0.8 * head)
    return bool((is_head & is_neck & (body > 1.6 * head) & (widths[-1] > head)).any())


def _near_best(kept: F64, best: int, loss: float) -> tuple[int, int]:
    """The first and last of the windows around `best` that give up no more than `loss`."""
    worse = np.flatnonzero(kept < kept[best] - loss)
    index = int(np.searchsorted(worse, best))
    if not 0 < index < len(worse):  # it keeps next to nothing anyway
        return best, best
    return int(worse[index - 1]) + 1, int(worse[index]) - 1


def with_margin(box: Box, margin: float, size: Size) -> Box:
    """`box` grown on each side by `margin` times its longer side, as far as the image goes."""
    pad = round(margin * max(box.width, box.height))
    right, bottom = min(box.right + pad, size[0]), min(box.bottom + pad, size[1])
    return Box.from_ltrb(max(box.x - pad, 0), max(box.y - pad, 0), right, bottom)


def grow_to_aspect(box: Box, aspect: float, size: Size) -> Box | None:
    """The smallest box of that shape around `box`, or None if the image is too small for one."""
    if box.width > box.height * aspect:
        width, height = box.width, round(box.width / aspect)
    else:
        width, height = round(box.height * aspect), box.height
    if width > size[0] or height > size[1]:
        return None
    x = min(max(box.x - (width - box.width) // 2, 0), size[0] - width)
    y = min(max(box.y - (height - box.height) // 2, 0), size[1] - height)
    return Box(x, y, width, height)


def check_margin(margin: float) -> None:
    check_range("margin, a fraction such as 0.03 for 3%,", margin, 0, 2)


def as_aspect(aspect: Any) -> float:
    """Width over height, from that number or from the pair."""
    if isinstance(aspect, tuple | list) and len(aspect) == 2:
        for side in aspect:
            check_range("each side of aspect", side, 1e-9, math.inf)
        aspect = aspect[0] / aspect[1]
    check_range("aspect, as width / height,", aspect, 1 / MAX_PIXELS, MAX_PIXELS)
    return float(aspect)


def as_size(size: Any) -> Size:
    try:
        width, height = size
    except (TypeError, ValueError):
        raise OptionError(f"size must be (width, height), not {size!r}") from None
    for side in (width, height):
        check_range("each side of size", side, 1, MAX_PIXELS, whole=True)
    if int(width) * int(height) > MAX_PIXELS:
        raise OptionError(f"size {width}×{height} is over {MAX_PIXELS // 10**6} megapixels")
    return int(width), int(height)


def span_to_keep(keep: Box | Iterable[Box], size: Size) -> Box | None:
    """The box around all of `keep`, within the image: detectors' boxes often overhang its edge."""
    image, visible = Box(0, 0, *size), []
    for box in keep if isinstance(keep, Iterable) else [keep]:
        if not isinstance(box, Box):
            raise OptionError(f"keep takes Box(x, y, width, height) objects, not {box!r}")
        part = image.intersection(box)
        if part is None:
            raise OptionError(f"{box} lies outside the {size[0]}×{size[1]} image")
        visible.append(part)
    return Box.around(*visible) if visible else None
