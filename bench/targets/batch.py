"""`fastsal detect` on folders, as real processes. Linux only, with two free cores.

    python -m bench.ratios batch batch_memory

Rates are those of the command's own summary, which leaves out the start of Python.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench.cluster import local_cluster
from bench.trial import Row, bounded
from fastsal.images import encode
from fastsal.stages.resizing import resize

FILES_PER_PHOTO = 100
SMALL_SIZE = (64, 48)

# A child's ru_maxrss starts from its parent's, so the command reports its own peak.
_COMMAND = """
import atexit, pathlib, fastsal.cli
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
fastsal.cli.main()
"""


class Run(NamedTuple):
    rate: float
    megabytes: float


def fill(folder, jpegs, count):
    """One flat folder, the worst case for memory, of links to a few files."""
    folder.mkdir()
    for index in range(count):
        path = folder / f"{index:07}.jpg"
        if index < len(jpegs):
            path.write_bytes(jpegs[index])
        else:
            path.hardlink_to(folder / f"{index % len(jpegs):07}.jpg")
    return folder


def detect(folder, *options, cores=2):
    output = folder.with_name("maps")
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    done = subprocess.run(
        [sys.executable, "-c", _COMMAND, "detect", folder, "-o", output, *options],
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        capture_output=True,
        text=True,
        check=True,
    )
    shutil.rmtree(output)
    rate = re.search(r"([\d,.]+) a second", done.stderr)[1].replace(",", "")
    return Run(float(rate), int(re.search(r"VmHWM:\s*(\d+)", done.stdout)[1]) * 1024 / 1e6)


def rate_rows(trial):
    jpegs = [pair.image.read_bytes() for pair in trial.pairs]
    jpegs = jpegs or [encode(rgb, ".jpg") for rgb in trial.photos]
    count = FILES_PER_PHOTO * trial.count
    with tempfile.TemporaryDirectory() as scratch:
        few = fill(Path(scratch, "few"), jpegs, 20)
        many = fill(Path(scratch, "many"), jpegs, count)
        detect(few)
        rates = [[detect(many, cores=n).rate for n in (1, 2)] for _ in range(trial.passes)]
        one, two = map(statistics.median, zip(*rates, strict=True))
        yield Row("JPEG to PNG, one core", f"{one:.0f}/s", detail=f"{count} files")
        yield trial.within("JPEG to PNG, two cores", 1 / two, divisor=22)
        yield bounded(
            "two cores over one", round(two / one, 2), at_least=1.8, detail=f"{two:.0f}/s"
        )

        with local_cluster() as cluster:
            on_dask = "--scheduler", cluster.scheduler_address
            detect(few, *on_dask)
            dask = statistics.median(detect(many, *on_dask).rate for _ in range(trial.passes))
        overhead = f"{(2 / dask - 1 / one) * 1e3:+.2f} ms of a core an image, against one core"
        yield Row("Dask, two workers on two cores", f"{dask:.0f}/s", detail=overhead)


def memory_rows(trial):
    jpegs = [encode(resize(rgb, SMALL_SIZE), ".jpg") for rgb in trial.photos]
    with tempfile.TemporaryDirectory() as scratch:
        _, few, many = (detect(fill(Path(scratch, str(n)), jpegs, n)) for n in (20, 10**4, 10**5))
    growth = round(many.megabytes - few.megabytes, 1)
    peaks = f"{few.megabytes:.0f} MB, then {many.megabytes:.0f} MB"
    yield bounded("10,000 to 100,000 files, MB more", growth, at_most=50, detail=peaks)
    rates = f"{few.rate:.0f}/s, then {many.rate:.0f}/s"
    yield Row("10,000 to 100,000 files, rate", f"{many.rate / few.rate:.2f}×", "1×", detail=rates)


COMPARISONS = {"batch": rate_rows, "batch_memory": memory_rows}
