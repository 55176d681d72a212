"""The comparisons of `python -m bench.ratios`.

Each module has a dict `COMPARISONS`, from a name to a function that takes a `bench.trial.Trial`
and yields `Row`s.
"""
