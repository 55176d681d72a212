"""The command line, from launch to exit."""

import timeit

from bench.startup import Shell
from bench.trial import bounded


def startup_rows(trial):
    shell = Shell()
    for case, limit in (("help", 0.15), ("one photo", 1)):
        yield bounded(f"{case}, seconds", round(trial.time(shell.run, [case]), 3), at_most=limit)


def first_run_rows(trial):
    shell = Shell()
    seconds = timeit.timeit(lambda: shell.run("first run"), number=1)
    yield bounded("first run, seconds", round(seconds, 1), at_most=15)


COMPARISONS = {"startup": startup_rows, "first_run": first_run_rows}
