"""What a search is given besides its data: a seed, threads, and a line to the user."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from threading import Event
from typing import TypeVar

from evorisk.runtime.threads import thread_count

Result = TypeVar("Result")
Progress = Callable[[str, float], None]  # is told a stage's name, and the share of it that is done


class Stop:
    """Whether a run must end: because it has said so itself, or its caller has set `cancel`.

    The caller's event is only read, so a job that fails cannot cancel another run that shares it.
    """

    def __init__(self, cancel: Event | None = None) -> None:
        self._own, self._cancel = Event(), cancel

    def set(self) -> None:
        self._own.set()

    def is_set(self) -> bool:
        return self._own.is_set() or (self._cancel is not None and self._cancel.is_set())


@dataclass(frozen=True)
class Run:
    """One fit. Its stages share `stop`, so that Ctrl-C or a cancel reaches them on any thread.

    Attributes
    ----------
    progress : is told the share of the work that is done.
    scratch : whether the model is only to be scored, so that it needs no history or alternatives.
    """

    seed: int
    threads: int
    progress: Callable[[float], None] = lambda share: None
    stop: Stop = field(default_factory=Stop)
    scratch: bool = False

    def report(self, share: float) -> None:
        """Tell of progress, or leave the `interruptible` block if another stage has met Ctrl-C."""
        self.raise_if_stopped()
        self.progress(share)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Let Ctrl-C end the block early, so that what follows can finish the best model so far."""
        try:
            yield
        except KeyboardInterrupt:
            self.stop.set()

    def follow(self, steps: Iterable[Result], count: int) -> list[Result]:
        """Return the first `count` steps of a search, or as many as came before Ctrl-C."""
        taken: list[Result] = []
        with self.interruptible():
            for step in islice(steps, count):
                taken.append(step)
                self.report(len(taken) / count)
        if not taken:
            raise KeyboardInterrupt
        return taken

    def finish(self, step: Callable[[], Result]) -> Result:
        """Take a short step without which the model would be lost. Only a second Ctrl-C ends it."""
        with self.interruptible():
            return step()
        return step()

    def raise_if_stopped(self) -> None:
        if self.stop.is_set():
            raise KeyboardInterrupt

    def stage(self, start: float, end: float) -> "Run":
        """Return the run of the work between two shares of this one."""
        return replace(self, progress=lambda share: self.progress(start + share * (end - start)))

    def silent(self) -> "Run":
        return replace(self, progress=lambda share: None)

    def parts(self, count: int, at_once: int | None = None) -> list["Run"]:
        """Return the runs of jobs that start in order on a pool of `threads`, and share the cores.

        Jobs that are too few to fill the pool's last round get the spare threads. `at_once` is the
        size of a smaller pool.
        """
        shares, size = [0.0] * count, at_once or self.threads

        def part(index: int) -> Run:
            def progress(share: float) -> None:
                shares[index] = share
                self.progress(sum(shares) / count)

            together = min(size, count - index + index % size)
            return replace(self, threads=self.threads // together, progress=progress)

        return [part(index) for index in range(count)]


class Stages:
    """The named stages of a command, which share one `Stop`."""

    def __init__(
        self, seed: int, threads: int | None, progress: Progress, cancel: Event | None
    ) -> None:
        self._run = Run(seed, thread_count(threads), stop=Stop(cancel))
        self._progress = progress

    def run(self, name: str) -> Run:
        return replace(self._run, progress=partial(self._progress, name))

    def announce(self, name: str) -> None:
        """Name a stage that cannot tell its share, unless the command has been stopped."""
        self.run(name).report(0)
