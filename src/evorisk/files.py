"""Checks paths, and writes files whole or not at all."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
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


def check_apart(out: Path, source: object, noun: str) -> None:
    """Refuse to write over what is being read, even with --force."""
    if is_path(source) and out.resolve() == Path(source).resolve():
        raise InputError(f"--out would replace the {noun} {source} itself. Choose another name.")


def write_files(contents: Mapping[Path, bytes | Iterable[bytes]], *, force: bool) -> None:
    """Write every file under another name, and only then rename them all into place."""
    drafts = {path: path.with_name(f".{secrets.token_hex(8)}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.writelines([data] if isinstance(data := contents[path], bytes) else data)
                file.flush()
                os.fsync(file.fileno())
        with _turn(list(contents)):
            check_writable(contents, force=force)  # Another run may have finished since.
            for path in list(drafts)[1:]:  # If killed now, leave no old file beside a new one.
                path.unlink(missing_ok=True)
            for path, draft in drafts.items():
                draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


@contextmanager
def _turn(paths: Sequence[Path]) -> Iterator[None]:
    """Keep two runs from putting their sets of files into one folder at once."""
    if len(paths) < 2:
        yield
        return
    from filelock import FileLock  # It is slow to load.

    with FileLock(paths[0].with_name(".evorisk.lock")):
        yield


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
        contents = {path: write(result) for path, write in self._writers.items()}
        write_files(contents, force=self._force)
