"""Print each speed target beside the figure measured now, on one thread.

    python -m bench.ratios [NAME ...]

Y is the time of scikit-image's SLIC on the same photos. Those are ECSSD's if FASTSAL_DATA is set,
else scikit-image's. The exit code is 1 if a target is missed or its rival is not installed.
"""

import argparse
import importlib
import os
import pkgutil
import sys

from bench import targets

ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
LINE = "{:<36} {:>10} {:>10}  {:<7} {}"


def comparisons():
    found = {}
    for module in pkgutil.iter_modules(targets.__path__, f"{targets.__name__}."):
        found |= importlib.import_module(module.name).COMPARISONS
    return found


def main():
    # The libraries read these when they are first imported.
    os.environ.update(dict.fromkeys(ONE_THREAD, "1"))
    from bench.trial import Row, Trial

    known = comparisons()
    parser = argparse.ArgumentParser(
        "python -m bench.ratios", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {' '.join(known)}")
    parser.add_argument("--photos", type=int, default=Trial.count, help="how many of ECSSD")
    parser.add_argument("--passes", type=int, default=Trial.passes, help="timings of each photo")
    args = parser.parse_args()
    if unknown := set(args.names) - set(known):
        parser.error(f"no comparison named {', '.join(unknown)}; there are {', '.join(known)}")
    if min(args.photos, args.passes) < 1:
        parser.error("--photos and --passes must be at least 1")

    trial = Trial(args.photos, args.passes)
    print(f"{len(trial.photos)} photos from {'ECSSD' if trial.pairs else 'scikit-image'}")
    print(LINE.format("", "measured", "target", "", "").rstrip())
    missed = False
    for name in args.names or known:
        try:
            rows = list(known[name](trial))
        except ModuleNotFoundError as error:
            rows = [Row(name, "not run", met=False, detail=f"{error}: see docs/benchmarks.md")]
        for row in rows:
            verdict = "" if row.met is None else "met" if row.met else "MISSED"
            line = LINE.format(row.name, row.measured, row.target, verdict, row.detail)
            print(line.rstrip(), flush=True)
            missed |= verdict == "MISSED"
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
