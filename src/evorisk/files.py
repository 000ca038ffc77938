"""Checks paths, and writes files whole or not at all."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Generic, TypeGuard, TypeVar

from evorisk.errors import InputError, suggestion

Result = TypeVar("Result")


def is_path(value: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(value, str | os.PathLike)


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the path of a file.")
    if not path.exists():
        siblings = [file.name for file in path.parent.glob(f"*{path.suffix}") if file.is_file()]
        hint = suggestion(path.name, siblings) if siblings else "Check the path."
        raise InputError(f"There is no file {path}. {hint}")


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_writable(paths: Iterable[Path], *, force: bool) -> None:
    """Refuse, before any long work, what `write_files` would fail at or should not replace."""
    for path in paths:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose another --out.")
        if path.exists() and not force:
            raise InputError(f"{path} exists. Pass --force to replace it, or choose another --out.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"{folder} is not a folder that you can write in. Choose another.")


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Write every file under another name, and only then rename them all into place."""
    drafts = {path: path.with_name(f".{secrets.token_hex(8)}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


class Outputs(Generic[Result]):
    """The files that a command will write in a folder, if it is given one. They are checked now."""

    def __init__(
        self,
        folder: str | os.PathLike[str] | None,
        writers: Mapping[str, Callable[[Result], bytes]],
        force: bool,
    ) -> None:
        self._writers = {} if folder is None else {Path(folder, n): w for n, w in writers.items()}
        self._force = force
        check_writable(self._writers, force=force)

    def write(self, result: Result) -> None:
        check_writable(self._writers, force=self._force)  # Another run may have finished since.
        write_files({path: write(result) for path, write in self._writers.items()})
