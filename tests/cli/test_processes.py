"""Real processes: signals, pipes, terminals and start-up."""

import io
import json
import os
import re
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from PIL import Image

from fastsal.cli import COMMANDS

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


@pytest.mark.parametrize(("stop", "code"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_run_resumes_to_the_same_bytes(
    cli, spawn, make, contents, await_results, stop, code
):
    make(*(f"in/{n % 3}/{n}.jpg" for n in range(300)))
    cli("detect in -o whole -j 1")
    # A test run in the background inherits an ignored Ctrl-C.
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    process = spawn("detect in -o out -m rank -j 2", preexec_fn=heed)
    await_results(process, "out", 5)
    process.send_signal(getattr(signal, stop))
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == code
    assert contents("out").items() < contents("whole").items()
    cli("detect in -o out --resume -j 3")
    assert contents("out", hidden=True) == contents("whole", hidden=True)


def test_an_image_goes_through_real_pipes(spawn, make):
    make("a.jpg")
    process = spawn("crop - --size 30x20 --format webp -m rank")
    picture, messages = process.communicate(Path("a.jpg").read_bytes())
    assert Image.open(io.BytesIO(picture)).size == (30, 20)
    assert b"\r" not in messages
    assert messages.splitlines()[-1].startswith(b"1 image done")


@pytest.mark.parametrize("jobs", [1, 2])
def test_locate_answers_each_line_of_a_list_and_ends_quietly_under_head(spawn, make, jobs):
    make("a.jpg")
    process = spawn(f"locate --files-from - -m rank -j {jobs}", bufsize=0)
    process.stdin.write(b"a.jpg\n")
    assert json.loads(process.stdout.readline())["path"] == "a.jpg"
    process.stdout.close()
    process.stdin.write(b"a.jpg\n")
    assert process.wait() == 141
    assert all(line.startswith(b"Compiling") for line in process.stderr)


def test_a_terminal_gets_a_bar_with_rate_and_time_left(spawn, make):
    import termios

    make(*(f"in/{n}.jpg" for n in range(30)))
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    spawn("detect in -o out -m rank", stderr=terminal, env={"TQDM_MININTERVAL": "0"})
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as file, suppress(OSError):  # Linux ends it with EIO
        while more := file.read(4096):
            shown += more
    assert re.search(rb"/30 \[\d\d:\d\d<\d\d:\d\d, +[\d.]+ images/s", shown)
    assert b"30 images done" in shown


def test_help_imports_nothing_heavy(spawn):
    script = """
import sys
from fastsal.cli import COMMANDS, main
for words in [[], *([name] for name in COMMANDS)]:
    main([*words, "--help"], standalone_mode=False)
sys.exit(" ".join({"numpy", "numba", "cv2", "PIL"} & sys.modules.keys()) or 0)
"""
    shown, heavy = spawn("", python=["-c", script]).communicate()
    assert heavy == b""
    assert shown.count(b"Usage:") == len(COMMANDS) + 1


def test_a_first_run_says_once_why_it_waits(spawn, work):
    Path("twice.py").write_text(
        "from fastsal.kernels.jit import kernel\n@kernel\ndef twice(x): return 2 * x"
    )
    script = """
import click
from fastsal.cli.console import Command
def compile_something():
    from twice import twice
    twice(1), twice(1.0)
click.command(cls=Command)(compile_something)()
"""
    options = {"python": ["-c", script], "env": {"NUMBA_CACHE_DIR": str(work)}}
    first, second = (spawn("", **options).communicate()[1].splitlines() for _ in range(2))
    assert [line.split()[0] for line in first] == [b"Compiling"]
    assert second == []


def test_warmup_compiles_every_kernel_that_python_calls(spawn, make):
    make("a.jpg", size=(1500, 200))
    script = """
import importlib, pkgutil, sys
import numba, fastsal
from fastsal.cli import main
from fastsal.methods import METHODS
kernels = {}
for found in pkgutil.walk_packages(fastsal.__path__, "fastsal."):
    if "kernels" not in found.name:
        try:
            kernels |= vars(importlib.import_module(found.name))
        except (ImportError, fastsal.OptionError):  # it needs an extra
            pass
kernels = {k: v for k, v in kernels.items() if isinstance(v, numba.core.dispatcher.Dispatcher)}
main(["warmup"], standalone_mode=False)
warm = {name: len(kernel.signatures) for name, kernel in kernels.items()}
for method in METHODS:
    for line in ["cutout", "crop --size 9x9 --subject", "detect --fuse-with a.jpg"]:
        main(f"{line} a.jpg -o b.png --overwrite -m {method}".split(), standalone_mode=False)
print(len(warm), *(k for k, v in kernels.items() if not 0 < warm[k] == len(v.signatures)))
"""
    printed, messages = spawn("", python=["-c", script]).communicate()
    assert b"Ready" in messages
    count, *missed = printed.split()
    assert int(count) > 20
    assert missed == []
