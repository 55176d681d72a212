"""Each method from an RGB array to its full-size map, on photos and on hard images."""

from functools import partial

import fastsal
from bench import inputs
from bench.trial import bounded
from fastsal.methods import METHODS

DIVISORS = {
    "regionnet": 22,
    "transfer": 3,
    "rank": 40,
    "rc": 10,
    "drfi": 3,
    "rank+rc": 7,
    "rank+drfi": 2.5,
}


def method_rows(method, trial):
    def run(rgb):
        return fastsal.detect(rgb, method=method).map

    yield trial.within(method, trial.time(run, trial.photos), divisor=DIVISORS[method])
    hard = {kind: trial.time(run, [inputs.hard_image(kind)]) for kind in inputs.HARD_IMAGES}
    worst = max(hard, key=hard.get)
    slowdown = hard[worst] / trial.time(run, trial.full_photos)
    yield bounded("  slowest hard image / median", round(slowdown, 2), at_most=5, detail=worst)


COMPARISONS = {method: partial(method_rows, method) for method in METHODS}
