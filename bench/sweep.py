"""Time every method and command at every size, on a photo and on hard images.

    python -m bench.sweep [methods] [jobs] [commands]

A cell is the median over the images, and in brackets the slowest over that median. The exit code
is 1 if a method takes over five times its median.
"""

import statistics
import subprocess
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import cv2

import fastsal
from bench import inputs
from bench.methods import full_map
from fastsal.evaluation.tables import markdown_table
from fastsal.images import save
from fastsal.methods import METHODS

WORST_SLOWDOWN = 5
JOBS = {
    "map": lambda s: s.map,
    "mask()": lambda s: s.mask(),
    "cutout()": lambda s: s.cutout(),
    "overlay()": lambda s: s.overlay(),
    "thumbnail((256, 256))": lambda s: s.thumbnail((256, 256)),
    "locate()": lambda s: s.locate(),
}
COMMANDS = [
    "detect -o out.png",
    "mask -o out.png",
    "cutout -o out.png",
    "overlay -o out.jpg",
    "crop --size 256x256 -o out.jpg",
    "locate",
    "explain -o out.png",
]


def best_time(function):
    """Quick calls are repeated, which also leaves out the loading of kernels."""
    first = timeit.timeit(function, number=1)
    return min([first, *timeit.repeat(function, number=1, repeat=3 if first < 0.4 else 0)])


def method_seconds(method, rgb, path):
    return best_time(lambda: full_map(rgb, method))


def job_seconds(job, rgb, path):
    return best_time(lambda: JOBS[job](fastsal.detect(path)))


def command_seconds(line, rgb, path):
    command = [sys.executable, "-m", "fastsal", *line.split(), path]

    def run():
        for old in path.parent.glob("out.*"):
            old.unlink()
        subprocess.run(command, cwd=path.parent, check=True, capture_output=True)

    return best_time(run)


TABLES = {
    "methods": {name: partial(method_seconds, name) for name in METHODS},
    "jobs": {name: partial(job_seconds, name) for name in JOBS},
    "commands": {line.partition(" -")[0]: partial(command_seconds, line) for line in COMMANDS},
}


def measure(tables, size, folder):
    """{(table, row): {image: seconds}}. Arrays go to the methods, and JPEGs to the others."""
    seconds = {(table, row): {} for table in tables for row in TABLES[table]}
    for kind in ("photo", *inputs.HARD_IMAGES):
        rgb = inputs.photo(size) if kind == "photo" else inputs.hard_image(kind, size)
        path = Path(folder, "in.jpg")
        save(rgb, path, overwrite=True)
        for table, row in seconds:
            seconds[table, row][kind] = TABLES[table][row](rgb, path)
    return seconds


def slowdown(times):
    return max(times.values()) / statistics.median(times.values())


def cell(times):
    milliseconds = 1e3 * statistics.median(times.values())
    return f"{milliseconds:.{int(milliseconds < 10)}f} ({slowdown(times):.1f}×)"


def main(tables):
    cv2.setNumThreads(1)
    for method in METHODS:
        fastsal.detect(inputs.photo(), method=method).locate()
    with tempfile.TemporaryDirectory() as folder:
        columns = {name: measure(tables, size, folder) for name, size in inputs.SIZES.items()}
    missed = False
    for table in tables:
        names = TABLES[table]
        cells = {(row, size): columns[size][table, row] for row in names for size in columns}
        rows = [[f"`{row}`", *(cell(cells[row, size]) for size in columns)] for row in names]
        print(markdown_table([["ms", *columns], *rows]))
        (row, size), times = max(cells.items(), key=lambda item: slowdown(item[1]))
        print(f"The worst case is {row} on {max(times, key=times.get)} at {size}.\n")
        missed |= table == "methods" and slowdown(times) > WORST_SLOWDOWN
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(TABLES)))
