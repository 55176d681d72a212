"""What a comparison with a target is given, and what it gives back."""

import statistics
import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from skimage.segmentation import slic

from bench import inputs
from fastsal.datasets import find_pairs
from fastsal.images import load
from fastsal.stages.resizing import resize


@dataclass(frozen=True)
class Row:
    """One line of the table. `met` is None for a figure that has no target."""

    name: str
    measured: str
    target: str = ""
    met: bool | None = None
    detail: str = ""


def versus(name, ours, rival_name, theirs, *, target):
    """The row for a target of `target` times a rival's speed. Times are in seconds."""
    detail = f"{ours * 1e3:.2f} ms; {rival_name} {theirs * 1e3:.2f} ms"
    return Row(name, f"{theirs / ours:.1f}×", f"{target:g}×", theirs / ours >= target, detail)


def bounded(name, value, *, at_least=-np.inf, at_most=np.inf, detail=""):
    """The row for a figure with one limit."""
    target = f"≤ {at_most:g}" if at_most < np.inf else f"≥ {at_least:g}"
    return Row(name, f"{value:.4g}", target, bool(at_least <= value <= at_most), detail)


@dataclass
class Trial:
    """The photos of one run, and the yardstick Y timed on them."""

    count: int = 20
    passes: int = 3

    @cached_property
    def pairs(self):
        """`count` evenly spaced pairs of ECSSD, or none without `FASTSAL_DATA`."""
        folder = inputs.data_set("ecssd")
        pairs = find_pairs(folder) if folder else []
        return pairs[:: max(len(pairs) // self.count, 1)][: self.count]

    @cached_property
    def photos(self):
        """RGB arrays of about 400×300."""
        return [load(pair.image).rgb() for pair in self.pairs] or inputs.bundled_photos()

    @cached_property
    def full_photos(self):
        """The same at exactly 400×300, the size at which parts are measured."""
        return [resize(rgb, inputs.SIZE) for rgb in self.photos]

    @cached_property
    def yardstick(self):
        """Y, in seconds."""
        return self.time(lambda rgb: slic(rgb, n_segments=250, compactness=20), self.photos)

    def time(self, function, items):
        """The median seconds of `function(item)`, after one call to compile and load."""
        function(items[0])
        seconds = []
        for item in list(items) * self.passes:
            start = time.perf_counter()
            function(item)
            seconds.append(time.perf_counter() - start)
        return statistics.median(seconds)

    def within(self, name, seconds, *, divisor):
        """The row for a target of Y / `divisor`."""
        ratio = self.yardstick / seconds
        detail = f"{seconds * 1e3:.2f} ms; Y {self.yardstick * 1e3:.1f} ms"
        return Row(name, f"Y/{ratio:.1f}", f"Y/{divisor:g}", ratio >= divisor, detail)
