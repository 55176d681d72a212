"""Print where the time of regionnet and of transfer goes, as Markdown tables.

python -m bench.stages
"""

import pkgutil
import statistics
import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import cv2

from bench.methods import full_map
from bench.trial import Trial
from fastsal.evaluation.tables import markdown_table

# Each stage's functions, under the names by which the method reaches them.
STAGES = {
    "regionnet": {
        "shrinking": ["methods.regionnet.resize", "stages.network_inputs.resize"],
        "SLIC": ["stages.network_inputs.slic_clusters"],
        "surroundedness": ["stages.network_inputs.surroundedness_cues"],
        "Lab and region features": ["methods.regionnet.network_inputs"],
        "network": ["stages.network.Network.predict"],
        "fitting the guided filter": ["methods.regionnet.fit_colour_model"],
        "full-size map": ["result.enlarge"],
    },
    "transfer": {
        "SF image": ["methods.transfer.describe"],
        "retrieval": ["methods.transfer.gsf_descriptor", "stages.references.References.nearest"],
        "dense flow": ["methods.transfer.Transfer.match"],
        "objectness": ["methods.transfer.objectness"],
        "colour mixtures": ["stages.refinement.foreground_probability"],
        "graph cuts": ["stages.refinement.best_levels", "stages.refinement.best_mask"],
        "guided filter": [
            "stages.refinement.fit_colour_model",
            "stages.refinement.apply_colour_model",
            "result.enlarge",
        ],
        "the layers' Lab, weights and bounds": ["stages.refinement.refine"],
    },
}
REST = "the rest"


class Stopwatch:
    """Charges each moment to the innermost stage that is running."""

    def __init__(self):
        self.seconds, self.running = Counter(), [None]

    def timed(self, stage, function):
        def run(*args, **options):
            self.running.append(stage)
            start = time.perf_counter()
            result = function(*args, **options)
            elapsed = time.perf_counter() - start
            self.seconds[self.running.pop()] += elapsed
            self.seconds[self.running[-1]] -= elapsed
            return result

        return run


def profile(method, photos):
    """The median seconds of each stage."""
    watch, runs = Stopwatch(), []
    with ExitStack() as stack:
        for stage, names in STAGES[method].items():
            for name in (f"fastsal.{name}" for name in names):
                stack.enter_context(patch(name, watch.timed(stage, pkgutil.resolve_name(name))))
        for rgb in photos:
            watch.seconds = Counter()
            watch.timed(REST, full_map)(rgb, method)
            runs.append(watch.seconds)
    return {s: statistics.median(run[s] for run in runs) for s in (*STAGES[method], REST)}


def main():
    cv2.setNumThreads(1)
    trial = Trial()
    for method in STAGES:
        seconds = profile(method, 10 * trial.photos)
        total = sum(seconds.values())
        seconds["all"] = total
        rows = [[name, f"{1e3 * s:.2f}", f"{s / total:.0%}"] for name, s in seconds.items()]
        print(markdown_table([[f"`{method}`", "ms", "share"], *rows]), end="\n\n")
    print(f"Y is {1e3 * trial.yardstick:.0f} ms")


if __name__ == "__main__":
    main()
