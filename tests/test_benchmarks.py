"""asv imports every module of the suite, so one broken import stops it all."""

import pkgutil
from importlib import import_module

import bench
from bench.targets.methods import DIVISORS
from fastsal.methods import METHODS


def test_every_benchmark_module_imports():
    names = [module.name for module in pkgutil.walk_packages(bench.__path__, "bench.")]
    assert "bench.targets.crops" in [import_module(name).__name__ for name in names]


def test_every_method_has_a_speed_target():
    assert DIVISORS.keys() == METHODS.keys()
