"""A command with its files and keywords, which runs in a process of its own."""

import hashlib
import logging
import multiprocessing
import os
import shlex
import signal
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Literal

import msgspec

import evorisk
from evorisk.app.choices import Choices
from evorisk.app.wording import Problem, problem_of
from evorisk.errors import InputError, Option, Setting, on_command_line
from evorisk.storage.opening import fitted_model

DICTIONARY, RISKS = "dictionary.csv", "risks.csv"
Verb = Literal["fit", "predict", "evaluate"]
_REPEATED_IN = {"fit": "evorisk-run", "predict": RISKS, "evaluate": "evorisk-evaluation"}


class Job(msgspec.Struct, frozen=True):
    """`files` are the command's arguments: any model, and then the table.

    `dictionary` is the content of one, which the run keeps in its own folder.
    """

    verb: Verb
    files: tuple[str, ...]
    options: dict[str, Any]
    dictionary: bytes | None = None

    @classmethod
    def of(cls, verb: Verb, files: Iterable[Path], choices: Choices) -> "Job":
        dictionary = choices.dictionary if choices.entries else None
        return cls(verb, tuple(map(str, files)), choices.options, dictionary)

    @property
    def id(self) -> str:
        """The same job always has the same ID, and so is never started twice."""
        digest = hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()
        return f"{self.verb}-{digest[:10]}"

    @property
    def table(self) -> Path:
        return Path(self.files[-1])

    def keywords(self, folder: Path) -> dict[str, Any]:
        return self.options | ({"dictionary": str(folder / DICTIONARY)} if self.dictionary else {})

    def command(self, folder: Path) -> str:
        """Return the line that repeats it in this system's terminal."""
        keywords = self.keywords(folder) | {"out": _REPEATED_IN[self.verb]}
        keywords.pop("simulated", None)  # It only labels the report.
        words = ["evorisk", self.verb, *self.files, *_flags(keywords)]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _flags(keywords: Mapping[str, Any], kind: type[Option] = Option) -> Iterator[str]:
    for name, value in keywords.items():
        if name == "settings":
            yield from _flags(value, Setting)
        elif isinstance(value, bool):
            yield on_command_line(kind(name, value))
        else:
            if isinstance(value, dict):
                value = [f"{column}={given}" for column, given in value.items()]
            for each in value if isinstance(value, list) else [value]:
                yield from (on_command_line(kind(name)), str(each))


class Progress(msgspec.Struct, frozen=True):
    stage: str = "Starting"
    share: float = 0.0


class Finish(msgspec.Struct, frozen=True):
    """What the lists of runs say of it. The rest is of `predict`: `counts` are by status."""

    title: str
    summary: str
    counts: dict[str, int] = msgspec.field(default_factory=dict)
    steps: list[str] = msgspec.field(default_factory=list)
    threshold: float = 0.0


Message = Progress | Finish | Problem


def work(job: Job, folder: Path, line: Connection) -> None:
    """Run in the job's own process, and send the app each `Message`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The app hears Ctrl-C too, and ends its jobs.
    Thread(target=_end_with_the_app, daemon=True).start()
    turn = Lock()

    def send(message: Message) -> None:
        with turn:
            line.send(message)

    logging.getLogger("evorisk").addHandler(_Notices(send))
    try:
        send(_run(job, folder, send))
    except InputError as error:
        send(problem_of(error, *map(Path, job.files)))


def _run(job: Job, folder: Path, send: Callable[[Message], None]) -> Finish:
    keywords: dict[str, Any] = job.keywords(folder) | {"force": True}
    source = job.table.name + (f", at size {keywords['size']}" if "size" in keywords else "")
    if job.verb == "predict":
        send(Progress("Scoring the rows"))
        risks = evorisk.predict(job.files[0], job.table, out=folder / RISKS, **keywords)
        summary = f"{risks.flagged:,} of {sum(risks.counts.values()):,} rows are at high risk"
        title, threshold = f"Risks for {source}", fitted_model(job.files[0]).threshold_
        return Finish(title, summary, risks.counts, risks.steps, threshold)
    if job.verb == "fit":
        results = evorisk.fit(
            job.table, out=folder, progress=lambda *now: send(Progress(*now)), **keywords
        )
        title = results.model.provenance_.heading
    else:
        send(Progress("Validating"))
        results = evorisk.evaluate(job.files[0], job.table, out=folder, **keywords)
        title = f"Validation on {source}"
    judged = results.validation
    auc = f"AUC {judged.model.metrics.auc:.3f}" if judged else "not validated"
    return Finish(title, f"{results.model.title}, {results.study.rows:,} rows, {auc}")


def _end_with_the_app() -> None:
    if app := multiprocessing.parent_process():
        app.join()
        os._exit(1)


class _Notices(logging.Handler):
    """Shows what the package logs, such as that it is compiling, as a stage."""

    def __init__(self, send: Callable[[Message], None]) -> None:
        super().__init__()
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send(Progress(record.getMessage().rstrip(".")))
