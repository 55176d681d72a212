"""Benchmarks: `asv run` tracks the modules of `suite`, and `python -m bench.ratios` the targets."""
