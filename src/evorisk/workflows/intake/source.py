"""`evorisk.open_table`: a table that is read and audited once for several commands."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evorisk.errors import suggesting_encoding
from evorisk.files import file_checksum, is_path
from evorisk.tables.frames import as_frame
from evorisk.tables.layout import Sheet
from evorisk.tables.reading import read_sheet
from evorisk.tables.spelling import each_spelled
from evorisk.workflows.intake.contents import Contents
from evorisk.workflows.intake.descriptions import table_hints
from evorisk.workflows.specs.table import TableSpec

if TYPE_CHECKING:
    from evorisk.workflows.intake.preparation import Prepared


class Source:
    """A path or a frame, with its last reading and its last audit, and the options of each."""

    def __init__(self, table: str | PathLike[str] | Any) -> None:
        self.table = table
        self._read: tuple[object, Contents] | None = None
        self._prepared: tuple[object, Prepared] | None = None

    @staticmethod
    def of(table: "Table") -> "Source":
        return table if isinstance(table, Source) else Source(table)

    def contents(self, spec: TableSpec, text: Collection[str]) -> Contents:
        """Read the table, with the columns in `text` kept as they were typed."""
        options = (spec.sheet, spec.header, spec.decimal, spec.encoding, set(text))
        last = self._read
        if last is None or last[0] != options:
            self._read = last = options, _read(self.table, spec, text)
        return last[1]

    def prepared(
        self, spec: TableSpec, split_by: str | None = None, available_in: "Table | None" = None
    ) -> "Prepared":
        from evorisk.workflows.intake.preparation import prepare  # A prediction needs no audit.

        other = None if available_in is None else Source.of(available_in).contents(TableSpec(), ())
        edited = [file_checksum(Path(f)) for f in spec.files.values() if f and Path(f).is_file()]
        last, options = self._prepared, (spec, split_by, edited, other and object())
        if last is None or last[0] != options:
            contents = self.contents(spec, each_spelled(spec.id))
            with suggesting_encoding(contents.sheet.encoding):
                hints = table_hints(contents.sheet, spec)
                contents = contents.eligible(spec, hints)
                self._prepared = last = options, prepare(contents, spec, hints, split_by, other)
        return last[1]


Table = str | PathLike[str] | Source | Any  # or a pandas or polars frame


def open_table(table: Table) -> Source:
    """Return a table that `audit`, `fit`, `evaluate` and the experiments can share.

    It is read on first use, and again only if `sheet`, `header`, `decimal`, `encoding` or `id`
    changes, since those decide how its cells are read. So a later edit of the file is not seen. It
    is audited again only if `target`, `split_by` or another of the table's options changes.

    Examples
    --------
    >>> import evorisk
    >>> exams = evorisk.open_table(evorisk.simulate(500))
    >>> evorisk.audit(exams, target="Class") is evorisk.audit(exams, target="Class")
    True
    """
    return Source.of(Path(table).absolute() if is_path(table) else table)


def _read(table: Table, spec: TableSpec, text: Collection[str]) -> Contents:
    if not is_path(table):
        return Contents(Sheet(as_frame(table, text=text)), "a data frame", None)
    path = Path(table)
    sheet = read_sheet(path, spec.sheet, spec.header, spec.decimal, text, spec.encoding)
    checksum = file_checksum(path) if path.is_file() else None  # A pipe can be read only once.
    return Contents(sheet, path.name, checksum)
