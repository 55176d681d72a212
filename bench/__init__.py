"""Benchmarks. `asv run` tracks time and memory; `python -m bench.ratios` checks the targets.

asv imports every module here, so rivals are imported by the functions that run them.
"""
