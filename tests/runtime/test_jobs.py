import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import joblib
import pytest
from distributed import Client

import evorisk
from evorisk.errors import Option
from evorisk.runtime.jobs import finished_jobs, run_jobs
from evorisk.runtime.run import Run, Stop

FIT = ("fit", "exams.csv", "--target", "Class", "--bootstrap", 6, "--set", "generations=4")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, all on the loopback address."""
    file, started = tmp_path / "scheduler.json", []

    def start(*arguments):
        common = ("--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard")
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            *common,
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cli, cluster, exams):
    (client, workers), table = cluster, exams[:800]["Waistline", "TG", "GLU", "Class"]
    table.write_csv("exams.csv")

    def studies():
        compared = evorisk.compare(table, target="Class", methods=["knn"], folds=2)
        swept = evorisk.sweep(table, target="Class", costs=[1, 9], grid={"generations": 2}, runs=2)
        return [entry.metrics for entry in compared.entries], [trial.test for trial in swept.trials]

    with joblib.parallel_config("dask", client=client):
        assert set(run_jobs(lambda index, run: os.getpid(), 3, Run(0, 2))) <= {
            worker.pid for worker in workers
        }
        there = studies()
    assert there == studies()

    def kill_a_busy_worker():
        address = next(a for a, pid in client.run(os.getpid).items() if pid == workers[0].pid)
        deadline = time.monotonic() + 60
        while not client.call_stack().get(address) and time.monotonic() < deadline:
            time.sleep(0.02)
        if time.monotonic() < deadline:
            workers[0].kill()

    killer = threading.Thread(target=kill_a_busy_worker)
    killer.start()
    remote = cli(*FIT, "--out", "remote", "--cluster", client.scheduler.address)
    killer.join()
    assert (remote.code, workers[0].poll()) == (0, -9)
    assert cli(*FIT, "--out", "local").code == 0
    for name in ("results.json", "model.evorisk"):
        assert Path("remote", name).read_bytes() == Path("local", name).read_bytes()
    assert json.loads(Path("remote/results.json").read_text())["stability"]["refits"] == 6


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_losing_the_only_worker_with_the_table_loses_no_job(cluster, tmp_path):
    (client, workers), sent = cluster, []
    last, lost = tmp_path / "last", tmp_path / "lost"

    class Table:
        def __reduce__(self):
            sent.append(1)
            return bytes, (bytes(11_000_000),)  # over the size at which Dask warns

    table = Table()

    def work(index, run):
        assert len(table)
        # A worker that was quick could take every job, so each waits until both have had one.
        (tmp_path / f"worker-{os.getpid()}").touch()
        deadline = time.monotonic() + 20
        while len(list(tmp_path.glob("worker-*"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.02)
        if index == 5 and not lost.exists():
            (tmp_path / "pid").write_text(str(os.getpid()))
            last.touch()
            time.sleep(60)
        return os.getpid()

    def one_replica():
        client.amm.run_once()
        return max(map(len, client.who_has().values())) == 1

    with joblib.parallel_config("dask", client=client):
        jobs = finished_jobs(work, 6, Run(0, 2))
        early = dict(next(jobs) for _ in range(5))
        until(last.exists)
        until(one_replica)
        lost.touch()
        pid = int((tmp_path / "pid").read_text())
        victim, survivor = sorted(workers, key=lambda worker: worker.pid != pid)
        victim.kill()
        assert list(jobs) == [(5, survivor.pid)]
    # The last job may have been the victim's first, so only the survivor is sure to be among these.
    assert survivor.pid in early.values()
    assert len(sent) < 6
    until(lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    assert client.amm.running()

    def refuse(index, run):
        raise evorisk.InputError("no good: ", Option("keep", ["x"]), column="x")

    with joblib.parallel_config("dask", client=client):
        assert run_jobs(lambda index, run: os.getpid(), 1, Run(0, 2)) == [survivor.pid]
        with pytest.raises(evorisk.InputError, match="no good") as caught:
            run_jobs(refuse, 2, Run(0, 2))
    assert (caught.value.column, caught.value.options) == ("x", (Option("keep", ["x"]),))


def test_a_cancel_does_not_wait_for_a_clusters_jobs(cluster):
    (client, _), cancel, start = cluster, threading.Event(), time.monotonic()
    threading.Timer(1, cancel.set).start()
    with joblib.parallel_config("dask", client=client), pytest.raises(KeyboardInterrupt):
        run_jobs(lambda index, run: time.sleep(60), 2, Run(0, 2, stop=Stop(cancel)))
    assert time.monotonic() - start < 30


@pytest.mark.parametrize(
    ("jobs", "threads", "each"),
    [(4, 2, [1, 1, 1, 1]), (3, 2, [1, 1, 2]), (2, 8, [4, 4]), (1, 3, [3])],
)
def test_local_jobs_share_the_threads(jobs, threads, each):
    found = run_jobs(
        lambda index, run: (index, run.threads, threading.get_ident()), jobs, Run(0, threads)
    )
    assert [job[:2] for job in found] == list(enumerate(each))
    assert len({job[2] for job in found}) * each[0] <= threads


def test_a_job_that_fails_stops_the_others():
    def work(index, run):
        while index:
            run.report(0.5)
        raise evorisk.InputError("no good")

    with pytest.raises(evorisk.InputError, match="no good"):
        run_jobs(work, 4, Run(0, 2))


def test_jobs_that_must_take_turns_each_get_every_thread():
    running = threading.Lock()

    def work(index, run):
        assert running.acquire(blocking=False)
        time.sleep(0.01)
        running.release()
        return run.threads

    assert run_jobs(work, 3, Run(0, 4), at_once=1) == [4, 4, 4]
