"""What a search is given besides its data: a seed, threads, and a line to the user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import Event


@dataclass(frozen=True)
class Run:
    """One fit. Its stages share `stop`, so that Ctrl-C reaches them on any thread.

    Attributes
    ----------
    progress : is told the share of the work that is done.
    """

    seed: int
    threads: int
    progress: Callable[[float], None] = lambda share: None
    stop: Event = field(default_factory=Event)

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

    def raise_if_stopped(self) -> None:
        if self.stop.is_set():
            raise KeyboardInterrupt

    def stage(self, start: float, end: float) -> "Run":
        """Return the run of the work between two shares of this one."""
        return replace(self, progress=lambda share: self.progress(start + share * (end - start)))
