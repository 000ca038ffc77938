"""A table as a study receives it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from evorisk.columns.hints import Hints
from evorisk.tables.layout import Sheet
from evorisk.workflows.intake.eligibility import eligible
from evorisk.workflows.specs.table import TableSpec


@dataclass(frozen=True)
class Contents:
    """A table as it was read, with its name and, if it came from a file, that file's checksum.

    `exclusions` has the rows that each part of `where` has taken out of the sheet.
    """

    sheet: Sheet
    name: str
    checksum: str | None
    exclusions: Mapping[str, int] = field(default_factory=dict)

    def eligible(self, spec: TableSpec, hints: Hints) -> "Contents":
        sheet, exclusions = eligible(self.sheet, spec, hints)
        return replace(self, sheet=sheet, exclusions=exclusions)
