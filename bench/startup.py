"""asv: whole processes, from launch to exit."""

import os
import subprocess
import sys
import tempfile

from PIL import Image

from bench import inputs

CASES = ("help", "one photo", "first run")


class Shell:
    """A folder with a photo, in which to run the commands of `CASES`."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        Image.fromarray(inputs.photo()).save(f"{self.folder.name}/photo.jpg")

    def run(self, case):
        photo, output = (f"{self.folder.name}/{name}" for name in ("photo.jpg", "map.png"))
        arguments = ["--help"] if case == "help" else ["detect", photo, "-o", output, "--overwrite"]
        environment = dict(os.environ)
        if case == "first run":
            environment["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=self.folder.name)
        command = [sys.executable, "-m", "fastsal", *arguments]
        subprocess.run(command, env=environment, check=True, capture_output=True)


class Command:
    params = CASES
    param_names = ("case",)
    timeout = 300
    number, repeat, rounds, warmup_time = 1, 3, 1, 0

    def setup(self, case):
        self.shell = Shell()
        self.shell.run("one photo")

    def time_run(self, case):
        self.shell.run(case)


def timeraw_import():
    return "import fastsal"
