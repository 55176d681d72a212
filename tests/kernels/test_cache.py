import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fastsal

PROBE = """
import numpy as np
from fastsal.kernels.lab import rgb_to_lab
light = rgb_to_lab(np.full((1, 1, 3), 255, np.uint8))[0, 0, 0]
print(round(light), "compiled" if rgb_to_lab.stats.cache_misses else "cached")
"""


@pytest.fixture
def install(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "data")
    return shutil.copytree(Path(fastsal.__file__).parent, tmp_path / "fastsal", ignore=ignored)


def probe(install, home):
    env = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    command = [sys.executable, "-c", PROBE]
    return subprocess.check_output(command, cwd=install.parent, env=env, text=True).strip()


def test_an_edit_to_a_callee_in_another_file_is_noticed(install, tmp_path):
    assert probe(install, tmp_path) == "100 compiled"
    assert probe(install, tmp_path) == "100 cached"
    callee = install / "kernels" / "vectormath.py"
    source = callee.read_text(encoding="utf-8")
    callee.write_text(source.replace("return x * inverse", "return 2 * x * inverse"), "utf-8")
    assert probe(install, tmp_path) == "216 compiled"


def test_kernels_run_where_nothing_can_be_written(install, tmp_path):
    blocked = install / "kernels" / "__pycache__"
    blocked.write_text("A file in a folder's place stops even root from writing.")
    assert probe(install, home=blocked) == "100 compiled"
    assert probe(install, home=tmp_path / "home") == "100 compiled"
    assert probe(install, home=tmp_path / "home") == "100 cached"
