import os
import subprocess
import sys
import time
from pathlib import Path

import cv2
import pytest
from click.testing import CliRunner
from PIL import Image

from fastsal.cli import main


@pytest.fixture
def work(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)  # commands lift it
    return tmp_path


@pytest.fixture
def cli(work):
    """Run a command line in this process, with the quickest method, and check its exit code."""

    def invoke(line, *more, code=0, input=None, method="rank"):
        name, *words = line.split()
        arguments = [name, *(["-m", method] if method else []), *words, *map(str, more)]
        result = CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)
        assert result.exit_code == code, result.stderr
        return result

    return invoke


@pytest.fixture
def spawn(work):
    """Start a command line as a real process, with pipes."""
    processes = []

    def start(line, *, python=("-m", "fastsal"), env=(), **options):
        process = subprocess.Popen(
            [sys.executable, *python, *line.split()],
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | options,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | dict(env),
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def make(work, scene):
    """Save a different small photo under each name."""

    def save(*names, size=(96, 72)):
        small = cv2.resize(scene[0], size, interpolation=cv2.INTER_AREA)
        for name in map(Path, names):
            save.count += 1
            small[0, :8] = [[255 * (save.count >> bit & 1)] for bit in range(8)]
            name.parent.mkdir(parents=True, exist_ok=True)
            known = Image.registered_extensions().get(name.suffix.lower(), "JPEG")
            Image.fromarray(small[:: (-1) ** save.count]).save(name, known)

    save.count = 0
    return save


@pytest.fixture
def contents():
    """The bytes of each file below a folder, by name. Hidden ones are left out unless asked for."""

    def read(folder, *, hidden=False):
        paths = sorted(Path(folder).rglob("*" if hidden else "[!.]*"))
        return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths if p.is_file()}

    return read


@pytest.fixture
def await_results():
    """Return once a running command has written that many maps."""

    def wait(process, folder, count):
        while len(list(Path(folder).rglob("*.png"))) < count:
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.002)

    return wait
