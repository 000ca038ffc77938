"""Waits so that Ctrl-C is heard.

On Windows, Ctrl-C cannot end a wait for a lock, and so for a job or a thread. Python acts on it
only when the wait returns. So each wait here has a short timeout, and is repeated.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_TIMEOUT = 0.1  # seconds


def keep_waiting(wait: Callable[..., Result]) -> Result:
    """Call `wait` with a `timeout` until it returns in time."""
    while True:
        with suppress(TimeoutError, Empty):
            return wait(timeout=_TIMEOUT)


def as_finished(
    jobs: Collection[Future[Result]], check: Callable[[], None] = lambda: None
) -> Iterator[Future[Result]]:
    """Yield each job as it finishes. `check` is called meanwhile, and may raise to end the wait."""
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    for job in jobs:
        job.add_done_callback(finished.put)

    def wait(timeout: float) -> Future[Result]:
        check()
        return finished.get(timeout=timeout)

    for _ in jobs:
        yield keep_waiting(wait)


class _Job(Future[Result]):
    def run(self, work: Callable[[], Result]) -> None:
        if self.set_running_or_notify_cancel():
            try:
                self.set_result(work())
            except BaseException as error:
                self.set_exception(error)

    def result(self, timeout: float | None = None) -> Result:
        if timeout is None:
            keep_waiting(self.exception)  # Unlike `result`, it raises no TimeoutError of the job's.
        return super().result(timeout)


class ThreadPool(Executor):
    """A pool whose `map`, whose jobs' `result` and whose exit all hear Ctrl-C.

    Its exit cancels the jobs that have not started, and waits for the others.
    """

    def __init__(self, threads: int) -> None:
        self.size = threads
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="evorisk")
        self._unfinished: set[Future[Any]] = set()

    def submit(self, work: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        job: _Job[Result] = _Job()
        self._unfinished.add(job)
        job.add_done_callback(self._unfinished.discard)
        self._threads.submit(job.run, partial(work, *args, **kwargs))
        return job

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Map short jobs. A pool of one thread leaves them to the caller's, which saves time."""
        return list((self.map if self.size > 1 else map)(work, items))

    def __exit__(self, *error: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for job in [job for job in self._unfinished.copy() if not job.cancel()]:
            keep_waiting(job.exception)
        self._threads.shutdown()
