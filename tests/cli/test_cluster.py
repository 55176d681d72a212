"""The same job on a real cluster of two worker processes."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

distributed = pytest.importorskip("distributed")

from bench.cluster import local_cluster  # noqa: E402
from fastsal import OutputError  # noqa: E402
from fastsal.batch import cluster  # noqa: E402
from fastsal.batch.job import Job  # noqa: E402
from fastsal.batch.tasks import Outcome, Status, Task  # noqa: E402
from fastsal.methods import get_method  # noqa: E402


@pytest.fixture(scope="module")
def client():
    with local_cluster() as running, distributed.Client(running, set_as_default=False) as client:
        yield client


@pytest.fixture
def on_dask(client):
    return f"--scheduler {client.scheduler.address}"


def test_one_core_threads_and_dask_give_identical_files(cli, make, contents, work, on_dask):
    make(*(f"in/{n % 2}/{n}.jpg" for n in range(20)), "in/0/0.png")
    Path("in/bad.jpg").write_text("no image")
    lines = {"one": "-j 1", "threads": "-j 4", "dask": on_dask}
    for name, line in lines.items():
        assert "bad.jpg" in cli(f"cutout in -o {name} {line}", code=1, method=None).stderr
    cli(f"cutout file://{work}/in -o file://{work}/urls {on_dask}", code=1, method=None)
    results = [contents(name, hidden=True) for name in [*lines, "urls"]]
    assert len(results[0]) == 22
    assert all(result == results[0] for result in results)
    assert len({cli(f"locate in {line}", code=1).stdout for line in lines.values()}) == 1


def test_a_users_model_reaches_the_workers(cli, make, contents, on_dask):
    make("in/a.jpg")
    shipped = get_method("transfer").model
    replace(shipped, masks=255 - shipped.masks).save("own.npz")
    cli("detect in -o shipped", method="transfer")
    cli("detect in -o here --model own.npz", method="transfer")
    # The workers have another working folder, so the path alone would not do.
    cli(f"detect in -o there --model own.npz {on_dask}", method="transfer")
    assert contents("there") == contents("here") != contents("shipped")
    assert "method was" in cli("detect in -o there --resume", method="transfer", code=2).stderr


def test_a_worker_killed_mid_job_loses_nothing(
    cli, spawn, make, contents, await_results, client, on_dask
):
    make(*(f"in/{n}.jpg" for n in range(400)))
    cli("detect in -o whole")
    victim = min(client.run(os.getpid).values())
    process = spawn(f"detect in -o out -m rank {on_dask}")
    await_results(process, "out", 40)
    os.kill(victim, signal.SIGKILL)
    assert len(contents("out")) < 400
    assert b"400 images done" in process.communicate()[1]
    assert process.returncode == 0
    assert contents("out") == contents("whole")


def test_an_image_that_kills_workers_fails_alone():
    def job(task):
        if task.name == "fatal":
            raise distributed.KilledWorker("chunk", None, 3)
        return Outcome(Status.DONE, task.name)

    job.output = None
    chunks = [[Task(name, "") for name in names] for names in (["a", "fatal", "b"], ["c"])]
    with ThreadPoolExecutor(2) as executor:
        outcomes = list(cluster._outcomes(job, chunks, executor, limit=4))
    assert [outcome.message for outcome in outcomes] == ["a", "fatal: workers died on it", "b", "c"]


def test_a_worker_that_cannot_see_the_output_says_so(tmp_path):
    with pytest.raises(OutputError, match="shared folder"):
        cluster.run_chunk((Job(get_method("rank"), output=f"{tmp_path}/"), cluster.Chunk([])))


def test_the_extra_is_named(cli, make, monkeypatch):
    make("a.jpg")
    monkeypatch.delitem(sys.modules, "fastsal.batch.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "fastsal[dask]" in cli("locate a.jpg --scheduler 127.0.0.1:1", code=2).stderr
