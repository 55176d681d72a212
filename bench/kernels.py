"""asv: time and memory of each kernel, and of the public building blocks.

No list of kernels is kept. Every method and job runs once on a photo while their calls are
recorded, and each kernel then replays the call that had the most data.
"""

import importlib
import pickle
import pkgutil
import sys
import tracemalloc
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest.mock import patch

import fastsal
import fastsal.kernels
from bench import inputs
from fastsal.methods import METHODS


def all_kernels():
    """The public `@kernel` functions, by `module.name`."""
    found = {}
    for _, name, _ in pkgutil.iter_modules(fastsal.kernels.__path__):
        module = importlib.import_module(f"fastsal.kernels.{name}")
        for attribute, value in vars(module).items():
            is_kernel = getattr(value, "targetoptions", {}).get("nogil")
            if is_kernel and value.__module__ == module.__name__ and attribute[0] != "_":
                found[f"{name}.{attribute}"] = value
    return found


KERNELS = all_kernels()
PRIMITIVES = {
    "slic": lambda rgb: partial(fastsal.slic, rgb),
    "surroundedness": lambda rgb: partial(fastsal.surroundedness, inputs.lab_image(rgb)),
    "dense_flow": lambda rgb: partial(fastsal.dense_flow, *inputs.flow_problem(rgb)[:2]),
    "min_cut ×1": lambda rgb: partial(fastsal.min_cut, *inputs.cut_problem(rgb, 1)),
    "min_cut ×5": lambda rgb: partial(fastsal.min_cut, *inputs.cut_problem(rgb, 5)),
    "min_cut ×50": lambda rgb: partial(fastsal.min_cut, *inputs.cut_problem(rgb, 50)),
}


def run_everything():
    rgb = inputs.photo()
    for method in METHODS:
        saliency = fastsal.detect(rgb, method=method)
        fastsal.evaluate([saliency.map], [saliency.mask()])
        saliency.thumbnail((100, 100))
    for prepare in PRIMITIVES.values():
        prepare(rgb)()


def record_largest_calls():
    """Each kernel's pickled arguments, as they were before the call."""
    calls = {}

    def record(name, *args):
        calls[name] = max(calls.get(name, b""), pickle.dumps(args), key=len)
        return KERNELS[name](*args)

    run_everything()  # compiles, while kernels can still see the kernels that they call
    names = {id(kernel): name for name, kernel in KERNELS.items()}
    with ExitStack() as stack:
        for module in [m for name, m in sys.modules.items() if name.startswith("fastsal.")]:
            for attribute, value in list(vars(module).items()):
                if id(value) in names:
                    stack.enter_context(
                        patch.object(module, attribute, partial(record, names[id(value)]))
                    )
        run_everything()
    return calls


def peak_bytes(function):
    """The most that NumPy and Numba hold at once during a call, beyond what they held before."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


class Kernel:
    params = tuple(KERNELS)
    param_names = ("kernel",)
    timeout = 600
    # Kernels may overwrite their arguments, so each timing is one call after a new `setup`.
    number, repeat, warmup_time = 1, 20, 0

    def setup_cache(self):
        for name, arguments in record_largest_calls().items():
            Path(f"{name}.call").write_bytes(arguments)

    def setup(self, name):
        recording = Path(f"{name}.call")
        if not recording.exists():
            raise NotImplementedError("only other kernels, or training, call it")
        KERNELS[name](*pickle.loads(recording.read_bytes()))
        self.call = partial(KERNELS[name], *pickle.loads(recording.read_bytes()))

    def time_call(self, name):
        self.call()

    def track_peak_memory(self, name):
        return peak_bytes(self.call)

    track_peak_memory.unit = "bytes"


class Primitive:
    params = tuple(PRIMITIVES)
    param_names = ("primitive",)
    timeout = 300

    def setup(self, name):
        self.call = PRIMITIVES[name](inputs.photo())
        self.call()

    def time_call(self, name):
        self.call()

    def track_peak_memory(self, name):
        return peak_bytes(self.call)

    track_peak_memory.unit = "bytes"
