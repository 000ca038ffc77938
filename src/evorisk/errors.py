"""The one error that a user's mistake raises, and the wording that its messages share.

A message is a sequence of parts: text, and the options and commands that it names. Each front end
spells those two in its own way, and leaves the text, which may be the user's, as it is.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TypeVar

Value = TypeVar("Value")

_SINGULAR = {"kinds": "kind", "methods": "method", "subgroups": "subgroup"}  # Their flags repeat.
_SETTING_FLAGS = {
    "ban": "--ban",
    "cost_ratio": "--cost",
    "force_in": "--force-in",
    "informative_blanks": "--informative-blanks",
    "max_columns": "--max-columns",
    "max_seconds": "--time-limit",
    "max_symbols": "--max-symbols",
    "max_terms": "--max-terms",
    "monotone": "--raises or --lowers",
    "operators": "--operators",
    "terms": "--term",
}


@dataclass(frozen=True)
class Option:
    """An option by its keyword in Python, with the value that is suggested for it, if any.

    `among` has the values that a user must choose from, where the table decides them.
    """

    name: str
    value: bool | int | str | list[str] | dict[str, str] | None = None
    among: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setting(Option):
    """An estimator's parameter. On the command line it has a flag, or is named in `--set`."""


@dataclass(frozen=True)
class Command:
    name: str


MessagePart = str | Option | Command
Spelling = Callable[[Option | Command], str]


def in_python(part: Option | Command) -> str:
    if isinstance(part, Command):
        return f"`evorisk.{part.name}`"
    if isinstance(part, Setting):
        return part.name
    if part.value is None:
        return f"`{part.name}`"
    if isinstance(part.value, bool):
        return f"{part.name}={part.value}"
    return f"{part.name}={json.dumps(part.value, ensure_ascii=False)}"


def on_command_line(part: Option | Command) -> str:
    """This spelling is also that of the pages and `results.json`."""
    if isinstance(part, Command):
        return f"`evorisk {part.name}`"
    if isinstance(part, Setting):
        return _SETTING_FLAGS.get(part.name, part.name)
    flag = _SINGULAR.get(part.name, part.name).replace("_", "-")
    match part.value:
        case None | True:
            return f"--{flag}"
        case False:
            return f"--no-{flag}"
        case list(names):
            return " ".join(f'--{flag} "{name}"' for name in names)
        case dict(values):
            return " ".join(f'--{flag} "{name}={value}"' for name, value in values.items())
        case str(text) if part.name != "encoding":  # A codec's name needs no quotes.
            return f'--{flag} "{text}"'
        case value:
            return f"--{flag} {value}"


def worded(parts: Iterable[MessagePart], spelling: Spelling) -> str:
    return "".join(part if isinstance(part, str) else spelling(part) for part in parts)


def options_in(parts: Iterable[MessagePart]) -> tuple[Option, ...]:
    return tuple(part for part in parts if isinstance(part, Option))


class InputError(ValueError):
    """A table, an option or a model file cannot be used. The message names the remedy.

    Attributes
    ----------
    column : the column that it concerns, if there is just one.
    options : those that the message names, each with its `name` and any suggested `value`.
    parts : the message, for a front end to word. `str` words it for Python.
    """

    def __init__(self, *parts: MessagePart, column: str | None = None) -> None:
        super().__init__(worded(parts, in_python))
        self.parts, self.column = parts, column

    @property
    def options(self) -> tuple[Option, ...]:
        return options_in(self.parts)

    def after(self, opening: str) -> "InputError":
        """Return the same error, with words in front that say where it arose."""
        return InputError(opening, *self.parts, column=self.column)


class NotFoundError(InputError):
    """A column or a label is not in the table."""


class UnreliableRiskWarning(UserWarning):
    """Some rows were scored although their inputs are unreadable, missing or out of range."""


@contextmanager
def suggesting_encoding(encoding: str | None) -> Iterator[None]:
    """A name may be lacking only because a file that is not in Unicode was decoded wrongly."""
    try:
        yield
    except NotFoundError as error:
        if encoding is None:
            raise
        raise InputError(
            *error.parts,
            f" The file was read as {encoding}: if its letters are wrong, pass ",
            Option("encoding"),
            ".",
            column=error.column,
        ) from error


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few of `names`, and count the rest."""
    quoted = [f'"{str(name)[:80]}"' for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(name: str, choices: Iterable[str], otherwise: str | None = None) -> str:
    """Offer the choice nearest to `name`. If none is near, say `otherwise` or list them all."""
    folded = {choice.casefold(): choice for choice in choices}
    nearest = sorted((choice for choice in folded if name.casefold() in choice), key=len)
    nearest += get_close_matches(name.casefold(), folded, n=1)
    if nearest:
        return f'Did you mean "{folded[nearest[0]]}"?'
    return f"There are: {listed(folded.values())}." if otherwise is None else otherwise


def choice(setting: MessagePart, name: object, options: Mapping[str, Value]) -> Value:
    """Look up a setting's value, or say what it may be."""
    if not isinstance(name, str) or name not in options:
        raise InputError(setting, f': there is no "{name}". Use one of {listed(options, 30)}.')
    return options[name]
