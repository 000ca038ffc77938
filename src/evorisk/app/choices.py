"""What a user has said about a table: a command's keywords, and the rows of a dictionary."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, cast, get_args

import msgspec

from evorisk.columns.dictionary import Entry, dictionary_file
from evorisk.workflows.specs.table import TableOptions, TableSpec

Decided = Literal[
    "drop", "keep", "kinds", "missing", "id", "sheet", "header", "decimal", "encoding"
]
DECIDED = get_args(Decided)
READING = ("sheet", "header", "decimal", "encoding")
_OF_THE_OUTCOME = (
    "where",
    "positive",
    "negative",
    "time",
    "horizon",
    "time_unit",
    "competing",
    "weights",
)


class Decision(msgspec.Struct, frozen=True):
    """An answer that takes one click: an option, with the columns or the value that it is given."""

    option: Decided
    columns: tuple[str, ...] = ()
    value: str = ""


class Choices(msgspec.Struct):
    options: dict[str, Any] = msgspec.field(default_factory=dict)
    entries: dict[str, Entry] = msgspec.field(default_factory=dict)

    @property
    def dictionary(self) -> bytes:
        return dictionary_file(self.entries.values(), ".csv")

    def update(self, options: Mapping[str, Any]) -> None:
        """Set these options. One that is empty goes back to its default."""
        merged = {**self.options, **options}
        self.options = {n: value for n, value in merged.items() if value not in (None, "", [], {})}

    def decide(self, decision: Decision) -> None:
        option, columns, value = decision.option, decision.columns, decision.value
        if option in ("drop", "keep", "id"):
            for earlier in list(self.decisions()):
                if earlier.option in ("drop", "keep", "id") and earlier.columns[0] in columns:
                    self.undo(earlier)
        match option:
            case "drop" | "keep":
                self.update({option: [*self.options.get(option, ()), *columns]})
            case "kinds" | "missing":
                self.update({option: self.options.get(option, {}) | dict.fromkeys(columns, value)})
            case "id":
                self.update({option: columns[0]})
            case "header":
                self.update({option: value == "yes"})
            case _:
                self.update({option: value})

    def undo(self, decision: Decision) -> None:
        given, columns = self.options.get(decision.option), decision.columns
        if isinstance(given, list):
            given = [name for name in given if name not in columns]
        elif isinstance(given, dict):
            given = {name: value for name, value in given.items() if name not in columns}
        else:
            given = None
        self.update({decision.option: given})

    def decisions(self) -> Iterator[Decision]:
        """List those that are about one column."""
        if id := self.options.get("id"):
            yield Decision("id", (id,))
        for listed in ("drop", "keep"):
            yield from (Decision(listed, (name,)) for name in self.options.get(listed, ()))
        for mapped in ("kinds", "missing"):
            yield from (Decision(mapped, (n,), v) for n, v in self.options.get(mapped, {}).items())

    def correct(self, entry: Entry) -> None:
        """The row says all about its column, so no earlier option may overrule it."""
        self.undo(Decision("kinds", (entry.column,)))
        self.undo(Decision("missing", (entry.column,)))
        self.entries[entry.column] = entry

    @property
    def reading_spec(self) -> TableSpec:
        """Only what decides the table's cells, which no choice about its columns can spoil."""
        given: dict[str, Any] = {name: self.options.get(name) for name in (*READING, "id")}
        return TableSpec(**given)

    def table_spec(self, dictionary: Path, *, with_outcome: bool = True) -> TableSpec:
        names = TableOptions.__annotations__.keys() - (() if with_outcome else _OF_THE_OUTCOME)
        options = {name: value for name, value in self.options.items() if name in names}
        options["dictionary"] = dictionary if self.entries else None
        target = self.options.get("target") if with_outcome else None
        return TableSpec.of(target, cast("TableOptions", options))
