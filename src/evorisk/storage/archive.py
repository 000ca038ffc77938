"""The model file itself: a zip of versioned JSON and arrays, with no pickle and no code."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from evorisk.errors import InputError
from evorisk.files import require_file
from evorisk.storage import format1, format2, migrations
from evorisk.storage.conversion import ReadArray, StoreArray

_MEMBER = "model.json"
_MOST_BYTES = 256 * 2**20
_DAMAGE = (
    *(ValueError, LookupError, TypeError, ArithmeticError, MemoryError),
    *(EOFError, OSError, RuntimeError, zlib.error, zipfile.BadZipFile),
)


def packed(contents: Callable[[StoreArray], format2.Model]) -> bytes:
    members: dict[str, bytes] = {}

    def store_array(array: Any) -> str:
        np.save(buffer := io.BytesIO(), np.ascontiguousarray(array), allow_pickle=False)
        members[name := f"{len(members)}.npy"] = buffer.getvalue()
        return name

    members[_MEMBER] = msgspec.json.encode(contents(store_array), enc_hook=_number)
    if sum(map(len, members.values())) > _MOST_BYTES:
        raise InputError("The model is over the limit of 256 MiB. Fit it on fewer columns.")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            # A bare ZipInfo has a fixed date, so one model always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[format2.Model, ReadArray]]:
    """Open a file. If the block finds that its contents make no model, it is called damaged."""
    require_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            yield _contents(path, archive)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged, or is not an evorisk model ({error}). Copy it again, or refit."
        ) from error


def _number(value: np.generic) -> Any:
    return value.item()


def _contents(path: Path, archive: zipfile.ZipFile) -> tuple[format2.Model, ReadArray]:
    if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
        raise InputError(f"{path} is over the limit of 256 MiB for an unpacked model.")
    text = archive.read(_MEMBER)
    envelope = msgspec.json.decode(text, type=format1.Envelope)
    if envelope.format > format2.FORMAT:
        raise InputError(
            f"{path} has the newer format {envelope.format}, from evorisk {envelope.version}. "
            f"This evorisk reads formats up to {format2.FORMAT}: upgrade it."
        )

    @cache
    def read_array(name: str) -> Any:
        array = np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
        if array.dtype.kind != "f" or not np.isfinite(array).all():
            raise ValueError(f"{name} does not hold numbers")
        return array

    return migrations.decoded(text, envelope.format), read_array
