"""Running again into a folder loses nothing, and never passes old results off as new."""

import errno
import io
import os
import shutil
import time
from pathlib import Path

import pytest

from fastsal.batch import storage


@pytest.fixture(autouse=True)
def photos(make):
    make("in/a.jpg", "in/b.jpg", "in/x/c.jpg")
    age("in", 100)


def age(folder, seconds):
    for path in Path(folder).rglob("*"):
        os.utime(path, (time.time() - seconds,) * 2)


def stop_at(monkeypatch, name, error):
    """Make the next write of that file fail."""
    write = storage.write_atomically

    def fail_once(path, data):
        if path.endswith(name):
            monkeypatch.setattr(storage, "write_atomically", write)
            raise error
        write(path, data)

    monkeypatch.setattr(storage, "write_atomically", fail_once)


@pytest.mark.parametrize("line", ["detect in -o out", "detect in/a.jpg -o out/a.png"])
def test_an_existing_file_needs_overwrite(cli, line):
    Path("out").mkdir()
    Path("out/a.png").write_text("mine")
    message = cli(line, code=1).stderr
    assert all(word in message for word in ("a.png exists", "--overwrite", "--resume"))
    assert Path("out/a.png").read_text() == "mine"
    cli(f"{line} --overwrite")
    assert Path("out/a.png").read_bytes().startswith(b"\x89PNG")


def test_resume_does_not_replace_a_strangers_file(cli):
    Path("out").mkdir()
    Path("out/a.png").write_text("mine")
    age("out", 1000)
    for _ in range(2):
        assert "did not make it" in cli("detect in -o out --resume", code=1).stderr
    assert Path("out/a.png").read_text() == "mine"


def test_resume_does_what_is_missing_empty_or_stale(cli, make, contents):
    make("in/d.jpg")
    age("in", 100)
    cli("detect in -o out")
    age("out", 50)
    untouched = Path("out/d.png").stat().st_mtime_ns
    Path("out/a.png").unlink()
    Path("out/b.png").write_bytes(b"")
    make("in/x/c.jpg", size=(50, 50))
    assert "1 already done" in cli("detect in -o out --resume").stderr
    cli("detect in -o fresh")
    assert contents("out", hidden=True) == contents("fresh", hidden=True)
    assert Path("out/d.png").stat().st_mtime_ns == untouched


def test_a_newer_map_to_fuse_with_is_done_again(cli):
    cli("detect in -o maps")
    age("maps", 100)
    cli("detect in -o out --fuse-with maps")
    age("out", 50)
    Path("maps/b.png").touch()
    assert "2 already done" in cli("detect in -o out --fuse-with maps --resume").stderr


def test_resume_completes_a_set_of_crops(cli, contents):
    line = "crop in -o out --size 9x9 --size 20x9"
    cli(line)
    whole = contents("out")
    Path("out/a-9x9.jpg").unlink()
    assert "1 image done" in cli(f"{line} --resume").stderr
    assert contents("out") == whole


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ("mask in -m rc", "method was Rank("),
        ("mask in --threshold 0", "threshold was None, and is now 0.0"),
        ("detect in", "command was mask"),
        ("mask twin", "input was ../in"),
    ],
)
def test_other_options_are_refused(cli, contents, other, named):
    shutil.copytree("in", "twin")
    cli("mask in -o out")
    Path("out/a.png").unlink()
    before = contents("out", hidden=True)
    assert named in cli(f"{other} -o out --resume", code=2).stderr
    assert named in cli(f"{other} -o out", code=1).stderr
    assert contents("out", hidden=True) == before


def test_a_run_resumes_on_a_part_of_its_input_and_after_a_move(cli, contents):
    cli("detect in -o out")
    whole = contents("out")
    Path("out/x/c.png").unlink()
    Path("moved").mkdir()
    for folder in ("in", "out"):
        Path(folder).rename(f"moved/{folder}")
    cli("detect moved/in/x/c.jpg -o moved/out --resume")
    assert contents("moved/out") == whole


def test_an_interrupted_overwrite_leaves_no_old_result_behind(cli, contents, monkeypatch):
    cli("detect in -o out")
    age("out", 50)
    stop_at(monkeypatch, "b.png", KeyboardInterrupt())
    assert "--resume" in cli("mask in -o out --overwrite -j 1", code=130).stderr
    assert "1 already done" in cli("mask in -o out --overwrite --resume").stderr
    cli("mask in -o fresh")
    assert contents("out") == contents("fresh")


def test_a_full_disk_stops_the_run_and_leaves_no_part_of_a_file(cli, contents, monkeypatch):
    class FullDisk(io.FileIO):
        def write(self, data):
            if Path("out/a.png").exists():
                super().write(data[:100])
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return super().write(data)

    with monkeypatch.context() as patch:
        patch.setattr("fastsal.files.open", FullDisk, raising=False)
        message = cli("detect in -o out -j 1", code=1).stderr
    assert message.count("No space left") == 1
    assert "--resume" in message
    assert list(contents("out", hidden=True)) == [".fastsal.json", "a.png"]
    assert "2 images done" in cli("detect in -o out --resume").stderr


def test_resume_sweeps_up_what_a_killed_write_left(cli, contents, monkeypatch):
    cli("detect in -o out")
    whole = contents("out", hidden=True)
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", lambda *_: None)
        storage.write("out/x/d.png", b"half")
    assert len(contents("out", hidden=True)) == len(whole) + 1
    cli("detect in -o out --resume")
    assert contents("out", hidden=True) == whole
