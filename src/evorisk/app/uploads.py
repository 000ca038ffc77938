"""The tables that a user has given the app. Each has a folder, with the choices made about it."""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from threading import RLock
from typing import IO

import msgspec
from werkzeug.exceptions import NotFound, RequestEntityTooLarge

from evorisk.app.choices import Choices
from evorisk.files import staging_folder, write_files
from evorisk.tables import limits
from evorisk.workflows.intake.source import Source

_TURN = RLock()  # for reading too, since Windows cannot replace a file that is being read
_CHUNK = 2**20
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^(?=(con|prn|aux|nul|com\d|lpt\d)\b)', re.I)
_LONGEST_NAME = 60  # letters, of up to four bytes each


@dataclass(frozen=True)
class Upload:
    id: str
    path: Path

    @property
    def folder(self) -> Path:
        return self.path.parents[1]

    @property
    def added(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime)

    def choices(self, purpose: str) -> Choices:
        """Return what was chosen for a fit, or for one use of one model."""
        for path in self.folder.glob("*.json"):
            if path.stem == purpose:
                with _TURN:
                    return msgspec.json.decode(path.read_bytes(), type=Choices)
        return Choices()

    def dictionary(self, purpose: str) -> Path:
        return self.folder / f"{purpose}.csv"


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.source = lru_cache(maxsize=2)(lambda upload: Source(upload.path))
        for unfinished in folder.glob(".*.part"):
            shutil.rmtree(unfinished)

    def __iter__(self) -> Iterator[Upload]:
        """The newest comes first."""
        paths = sorted(self._folder.glob("[!.]*/file/*"), key=lambda path: -path.stat().st_mtime)
        return (Upload(path.parents[1].name, path) for path in paths)

    def __getitem__(self, id: str) -> Upload:
        for upload in self:
            if upload.id == id:
                return upload
        raise NotFound

    def add(self, name: str, stream: IO[bytes]) -> Upload:
        """The same file under the same name is the same upload, with its choices as they were."""
        name = file_name(name)
        with staging_folder(self._folder) as staging:
            (staging / "file").mkdir()
            id = receive(stream, staging / "file" / name, limits.MOST_BYTES)
            with _TURN:
                if not (self._folder / id).exists():
                    staging.rename(self._folder / id)
        return self[id]

    def delete(self, upload: Upload) -> None:
        self.source.cache_clear()
        shutil.rmtree(upload.folder)

    @contextmanager
    def choosing(self, upload: Upload, purpose: str) -> Iterator[Choices]:
        """Yield the choices to be changed, and then save them, with their dictionary."""
        with _TURN:
            yield (choices := upload.choices(purpose))
            contents = {
                upload.folder / f"{purpose}.json": msgspec.json.encode(choices),
                upload.dictionary(purpose): choices.dictionary,
            }
            for path, content in contents.items():  # A lone file is replaced in one step.
                write_files({path: content}, force=True)


def file_name(given: str) -> str:
    """Keep the user's own letters, for the report, and the suffix, which tells the format."""
    return _NOT_IN_A_NAME.sub("_", given)[-_LONGEST_NAME:].strip(". ") or "table"


def receive(stream: IO[bytes], path: Path, most: int) -> str:
    """Write a stream of at most `most` bytes, and return an ID for its name and its content."""
    digest = hashlib.sha256(path.name.encode())
    with path.open("xb") as file:
        while chunk := stream.read(_CHUNK):
            if file.tell() + len(chunk) > most:
                raise RequestEntityTooLarge
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()[:10]
