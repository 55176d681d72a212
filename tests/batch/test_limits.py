import os
import threading
import time

import pytest

from fastsal.batch import job, machine
from fastsal.batch.parallel import ordered_map
from fastsal.batch.tasks import Task
from fastsal.images import encode
from fastsal.methods import get_method

PERIOD = {"cpu,cpuacct/cpu.cfs_period_us": "100000\n"}


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Put the process in these control groups, on a machine of 16 cores."""

    def enter(membership, files):
        for name, text in {"cgroup": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "cgroup")
        monkeypatch.setattr(machine, "_GROUPS", tmp_path)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)

    return enter


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/", {"cpu.max": "max 100000\n"}, 16),
        ("0::/", {"cpu.max": "6400000 100000\n"}, 16),
        ("0::/pod/app", {"pod/cpu.max": "300000 100000", "pod/app/cpu.max": "max 100000"}, 3),
        ("2:cpu,cpuacct:/docker/1", {"cpu,cpuacct/cpu.cfs_quota_us": "50000\n", **PERIOD}, 1),
        ("2:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1\n", **PERIOD}, 16),
    ],
)
def test_usable_cores_heed_affinity_and_quotas(container, membership, files, cores):
    container(membership, files)
    assert machine.usable_cores() == cores


@pytest.mark.parametrize(
    ("membership", "file"), [("0::/", "memory.max"), ("4:memory:/", "memory/memory.limit_in_bytes")]
)
def test_usable_memory_heeds_a_limit(container, membership, file):
    container(membership, {file: "1000000\n"})
    assert machine.usable_memory() == 1_000_000


@pytest.mark.parametrize(("photos_that_fit", "at_once"), [(0.1, 1), (2.5, 2)])
def test_large_photos_wait_for_memory(scene, monkeypatch, photos_that_fit, at_once):
    cost = scene[1].size * job.BYTES_PER_PIXEL
    monkeypatch.setattr(job, "_memory", job.Budget(int(photos_that_fit * cost)))
    inside, crowds, together = set(), [], threading.Barrier(at_once, timeout=60)

    def run(_, task, photo):
        inside.add(task.name)
        together.wait()
        time.sleep(0.01)
        crowds.append(len(inside))
        inside.remove(task.name)

    monkeypatch.setattr(job.Job, "_run", run)
    tasks = [Task(str(n), encode(scene[0], ".bmp")) for n in range(6)]
    list(ordered_map(job.Job(get_method("rank")), tasks, jobs=6))
    assert len(crowds) == 6
    assert max(crowds) == at_once
