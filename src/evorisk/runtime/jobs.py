"""Runs a study's independent jobs: on threads here, or on the backend that joblib is set to."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import joblib
from joblib.parallel import ThreadingBackend, get_active_backend
from threadpoolctl import threadpool_limits

from evorisk.runtime.run import Run
from evorisk.runtime.threads import one_blas_thread
from evorisk.runtime.waiting import ThreadPool, as_finished

Result = TypeVar("Result")
Work = Callable[[int, Run], Result]


def run_jobs(work: Work[Result], count: int, run: Run, at_once: int | None = None) -> list[Result]:
    """Return `work(index, run)` for each index. `work` holds the table, and must pickle."""
    results = dict(finished_jobs(work, count, run, at_once))
    return [results[index] for index in range(count)]


def finished_jobs(
    work: Work[Result], count: int, run: Run, at_once: int | None = None
) -> Iterator[tuple[int, Result]]:
    """Yield each job's index and result as it finishes.

    `at_once` is the most jobs for which this process has room.
    """
    backend, workers = get_active_backend(prefer="threads")
    if isinstance(backend, ThreadingBackend):
        return _on_threads(work, count, run, min(at_once or run.threads, run.threads))
    return _on_backend(work, count, run, backend, workers or -1)


def _on_threads(
    work: Work[Result], count: int, run: Run, at_once: int
) -> Iterator[tuple[int, Result]]:
    """The jobs share the run's threads, so each core is used once."""

    def job(index: int, own: Run) -> tuple[int, Result]:
        own.report(0)
        with threadpool_limits(own.threads, user_api="openmp"):
            result = work(index, own)
        run.raise_if_stopped()  # A search that was cut short is no result.
        own.progress(1)
        return index, result

    with one_blas_thread(), ThreadPool(at_once) as pool:
        try:
            jobs = [pool.submit(job, *part) for part in enumerate(run.parts(count, at_once))]
            for done in as_finished(jobs):
                yield done.result()
        except BaseException:
            run.stop.set()
            raise


def _on_backend(
    work: Work[Result], count: int, run: Run, backend: Any, workers: int
) -> Iterator[tuple[int, Result]]:
    run.raise_if_stopped()
    job = partial(_remote, work, run.seed)
    with threadpool_limits(1):  # joblib may run the jobs in this process.
        if client := getattr(backend, "client", None):
            from evorisk.runtime.cluster import on_cluster  # Dask is optional.

            results = on_cluster(client, job, count, run.raise_if_stopped)
        else:
            pool = joblib.Parallel(workers, return_as="generator_unordered", batch_size=1)
            results = pool(map(joblib.delayed(job), range(count)))
        for done, result in enumerate(results, start=1):
            yield result
            run.report(done / count)


def _remote(work: Work[Result], seed: int, index: int) -> tuple[int, Result]:
    threadpool_limits(1)  # For good: a worker's other jobs would undo a limit that is restored.
    return index, work(index, Run(seed, threads=1))
