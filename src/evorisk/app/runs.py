"""The runs. Each is a folder like the command line's, with `run.json` to say how it stands."""

import multiprocessing
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import RLock, Thread
from typing import IO, Any, Literal

import msgspec
from werkzeug.exceptions import NotFound

import evorisk
from evorisk.app.jobs import DICTIONARY, Finish, Job, Message, Progress, work
from evorisk.app.uploads import file_name, receive
from evorisk.app.wording import Problem
from evorisk.errors import InputError
from evorisk.files import staging_folder, write_files

MODEL, REPORT = "model.evorisk", "report.html"
MOST_MODEL_BYTES = 256 * 2**20
_RECORD = "run.json"
_UNFINISHED = {"fit": "A model of", "predict": "Risks for", "evaluate": "Validation on"}
State = Literal["running", "done", "refused", "cancelled", "crashed", "closed"]


class Run(msgspec.Struct, frozen=True):
    """A saved model that was opened is a run with no `job`.

    Attributes
    ----------
    source : the name of the file that it was made from.
    size : the smaller size at which its model is to be used, if one was chosen.
    """

    id: str
    source: str
    job: Job | None
    state: State
    started: datetime = msgspec.field(default_factory=datetime.now)
    finish: Finish | None = None
    problem: Problem | None = None
    size: int | None = None

    @property
    def name(self) -> str:
        if self.job and not self.finish:
            return f"{_UNFINISHED[self.job.verb]} {self.source}"
        return self.finish.title if self.finish else self.source


@dataclass
class _Worker:
    process: BaseProcess
    progress: Progress = field(default_factory=Progress)


class Runs:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, RLock()
        self._workers: dict[str, _Worker] = {}
        for run in self:
            if run.state == "running":  # A job ends with its app.
                self.change(run.id, state="closed")

    def __iter__(self) -> Iterator[Run]:
        """The newest comes first."""
        runs = []
        with self._lock:  # Windows cannot replace a file that is being read.
            for path in self._folder.glob(f"[!.]*/{_RECORD}"):
                with suppress(OSError, msgspec.DecodeError):  # A bad folder must not hide the rest.
                    runs.append(msgspec.json.decode(path.read_bytes(), type=Run))
        return iter(sorted(runs, key=lambda run: run.started, reverse=True))

    def get(self, id: str) -> Run | None:
        return next((run for run in self if run.id == id), None)

    def __getitem__(self, id: str) -> Run:
        if run := self.get(id):
            return run
        raise NotFound

    def folder(self, run: Run) -> Path:
        return self._folder / run.id

    def model(self, run: Run) -> Path | None:
        path = self.folder(run) / MODEL
        return path if run.state == "done" and path.exists() else None

    def parent(self, run: Run) -> Run | None:
        """Return the run whose model this one uses."""
        job = run.job
        return self.get(Path(job.files[0]).parent.name) if job and job.verb != "fit" else None

    def progress(self, run: Run) -> Progress:
        worker = self._workers.get(run.id)
        return worker.progress if worker else Progress()

    def change(self, id: str, **changes: Any) -> None:
        with self._lock:
            self._save(msgspec.structs.replace(self[id], **changes))

    def _save(self, run: Run) -> None:
        write_files({self.folder(run) / _RECORD: msgspec.json.encode(run)}, force=True)

    def add_model(self, name: str, stream: IO[bytes]) -> Run:
        with staging_folder(self._folder) as staging:
            path = staging / file_name(name)
            id = f"model-{receive(stream, path, MOST_MODEL_BYTES)}"
            try:
                facts = evorisk.show(path).provenance
            except InputError as error:
                raise InputError(str(error).replace(str(path), path.name)) from error
            with self._lock:
                if not self.get(id):
                    write_files({self._folder / id / MODEL: path.read_bytes()}, force=True)
                    finish = Finish(facts.heading, f"{facts.rows:,} rows, opened from a file")
                    self._save(Run(id, path.name, None, "done", finish=finish))
        return self[id]

    def start(self, job: Job) -> Run:
        """Start a job, unless it is running or is done."""
        with self._lock:
            if (run := self.get(job.id)) and run.state in ("running", "done"):
                return run
            run = Run(job.id, job.table.name, job, "running")
            if job.dictionary:
                write_files({self.folder(run) / DICTIONARY: job.dictionary}, force=True)
            self._save(run)
            context = multiprocessing.get_context("spawn")  # A fork would copy the threads' locks.
            ours, theirs = context.Pipe(duplex=False)
            process = context.Process(target=work, args=(job, self.folder(run), theirs))
            with theirs:
                process.start()
            self._workers[run.id] = worker = _Worker(process)
            Thread(target=self._follow, args=(run.id, worker, ours), daemon=True).start()
            return run

    def _follow(self, id: str, worker: _Worker, line: Connection) -> None:
        message: Message | None = None
        with line, suppress(EOFError, OSError):
            while isinstance(message := line.recv(), Progress):
                worker.progress = message
        with self._lock:
            if self._workers.get(id) is not worker:  # It was stopped.
                return
            if isinstance(message, Finish):
                self._end(id, state="done", finish=message)
            elif isinstance(message, Problem):
                self._end(id, state="refused", problem=message)
            else:
                self._end(id, state="crashed")

    def _end(self, id: str, **changes: Any) -> None:
        with self._lock:
            if worker := self._workers.pop(id, None):
                worker.process.kill()
                worker.process.join()
                with suppress(NotFound):  # Its folder was removed by hand.
                    self.change(id, **changes)

    def cancel(self, run: Run) -> None:
        self._end(run.id, state="cancelled")

    def delete(self, run: Run) -> None:
        with self._lock:
            self.cancel(run)
            shutil.rmtree(self.folder(run))

    def close(self) -> None:
        for id in list(self._workers):
            self._end(id, state="closed")
