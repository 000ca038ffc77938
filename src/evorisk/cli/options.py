"""The arguments and options that commands share."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from evorisk.errors import InputError

if TYPE_CHECKING:
    from evorisk.workflows.preparation import TableOptions

_PASSED_AS_GIVEN = (
    "positive",
    "negative",
    "id",
    "drop",
    "use",
    "keep",
    "sheet",
    "header",
    "decimal",
)
_OUTCOME, _COLUMNS, _READING = "Outcome", "Columns", "Reading the file"

Table = Annotated[
    Path,
    Argument(
        metavar="TABLE", help="CSV, Excel, Parquet, SPSS, Stata, SAS or ARFF.", readable=False
    ),
]
Model = Annotated[Path, Argument(metavar="MODEL", help="A model.evorisk file.", readable=False)]
TARGET = Option(metavar="COL", help="The outcome's column.", rich_help_panel=_OUTCOME)
Positive = Annotated[
    list[str] | None,
    Option(
        metavar="VALUE",
        help='A label that means the disease, or a rule such as ">=7.5". Not needed for 0/1, '
        "no/yes, false/true or negative/positive.",
        rich_help_panel=_OUTCOME,
    ),
]
Negative = Annotated[
    list[str] | None,
    Option(
        metavar="VALUE",
        help="A label that means healthy, where there are more than two labels.",
        rich_help_panel=_OUTCOME,
    ),
]
Id = Annotated[
    str | None,
    Option(metavar="COL", help="The column that names the patient.", rich_help_panel=_COLUMNS),
]
Drop = Annotated[
    list[str] | None,
    Option(
        metavar="COL", help='Leave out a column, or all like "TIME*".', rich_help_panel=_COLUMNS
    ),
]
Use = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Use only these columns or patterns.", rich_help_panel=_COLUMNS),
]
Keep = Annotated[
    list[str] | None,
    Option(
        metavar="COL",
        help="Use a column that would be refused or left out.",
        rich_help_panel=_COLUMNS,
    ),
]
Kind = Annotated[
    list[str] | None,
    Option(
        metavar="COL=KIND",
        help="Read a column as number, category, grade, pressure, date, date-dmy, date-mdy or "
        "ignored.",
        rich_help_panel=_COLUMNS,
    ),
]
Missing = Annotated[
    list[str] | None,
    Option(metavar="COL=CODE", help="A value that means blank.", rich_help_panel=_COLUMNS),
]
Sheet = Annotated[
    str | None, Option(metavar="NAME", help="The workbook's sheet.", rich_help_panel=_READING)
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header", help="Whether a row names the columns.", rich_help_panel=_READING
    ),
]
Decimal = Annotated[
    str | None,
    Option(
        metavar="MARK", help='"." or ",", where the cells leave it open.', rich_help_panel=_READING
    ),
]
Seed = Annotated[int, Option(metavar="N", help="One seed gives one result.")]
Threads = Annotated[int | None, Option(metavar="N", help="Every usable core by default.")]
Folder = Annotated[Path, Option(metavar="DIR", help="The folder to write in.")]
Force = Annotated[bool, Option("--force", help="Replace files that exist.")]


def _assignments(given: list[str] | None, option: str) -> dict[str, list[str]]:
    """Gather each column's values from repeats of `COL=VALUE`."""
    values: dict[str, list[str]] = {}
    for assignment in given or ():
        name, _, value = assignment.rpartition("=")
        if not name:
            raise InputError(f'{option} takes COL=VALUE, and "{assignment}" names no column.')
        values.setdefault(name, []).append(value)
    return values


def for_table(arguments: Mapping[str, Any]) -> "TableOptions":
    """Pick out, from a command's arguments, those that say how to read the table."""
    kinds = _assignments(arguments["kind"], "--kind")
    return cast(
        "TableOptions",
        {name: arguments[name] for name in _PASSED_AS_GIVEN}
        | {"kinds": {name: given[-1].lower() for name, given in kinds.items()}}
        | {"missing": _assignments(arguments["missing"], "--missing")},
    )


def cost_ratio(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.lower()
