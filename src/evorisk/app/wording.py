"""Errors and findings as a page words them: an option is a control's label, or a button."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import cast

import msgspec

from evorisk.app.choices import DECIDED, Decided, Decision
from evorisk.auditing.findings import Finding
from evorisk.errors import (
    Command,
    InputError,
    MessagePart,
    Option,
    on_command_line,
    options_in,
    worded,
)
from evorisk.prediction.statuses import Status

LABELS = {
    "against": "Compare with",
    "competing": "Competing event",
    "cost": "Cost of a missed case",
    "decimal": "Decimal mark",
    "dictionary": "Correct",
    "drop": "Leave out",
    "encoding": "Encoding",
    "folds": "Folds of validation",
    "header": "Header",
    "horizon": "Horizon",
    "id": "Patient ID",
    "keep": "Use anyway",
    "kinds": "Kind",
    "max_columns": "Most measurements",
    "method": "Kind of model",
    "missing": "Codes for blank",
    "negative": "Healthy",
    "positive": "Has the disease",
    "recalibrate": "Recalibrate",
    "sheet": "Sheet",
    "target": "Outcome",
    "time": "Follow-up time",
    "time_unit": "Unit of follow-up",
    "title": "Name of the model",
    "use": "Leave out",
    "weights": "Sampling weights",
    "where": "Only these rows",
}
KINDS = {
    "number": "Number",
    "category": "Category",
    "grade": "Grade, such as ++",
    "pressure": "Pressure, such as 120/80",
    "date": "Date",
    "date-dmy": "Date, day first",
    "date-mdy": "Date, month first",
}
STATES = {
    "running": "Running",
    "refused": "It could not be run",
    "cancelled": "Cancelled",
    "crashed": "It stopped unexpectedly",
    "closed": "It was interrupted",
}
STATUSES = {
    Status.OUTSIDE_RANGE: "A value is beyond the model’s range",
    Status.MISSING_INPUTS: "Too much is blank, or a category is unknown",
    Status.UNREADABLE: "A cell cannot be read",
    Status.CHECK_UNIT: "A value seems to be in another unit",
}
TOO_LARGE = "The file is over the limit: 8 GiB for a table, and 256 MiB for a model."
METHODS = {
    "formula": "Formula",
    "csga": "Scorecard of points",
    "csgp": "Evolved tree",
    "stacking": "GA-stacking, which cannot be read",
}
_MOST_BUTTONS = 12
# How a message leads up to an option, and how a page does.
_LEAD_INS = {"Pass ": "Choose ", "pass ": "choose ", "Leave out ": "Clear "}


class Problem(msgspec.Struct, frozen=True):
    """A message, with the controls that it names and the decisions that would settle it."""

    text: str
    column: str | None = None
    controls: tuple[str, ...] = ()
    remedies: tuple[Decision, ...] = ()

    def control_among(self, fields: Collection[str], options: dict[str, object]) -> str | None:
        """Find the field that it names, or else the one in which its column was chosen."""
        chosen = [name for name in fields if self.column and options.get(name) == self.column]
        return next((name for name in (*self.controls, *chosen) if name in fields), None)


def problem_of(error: InputError, *files: Path) -> Problem:
    """`files` are called by their names, since the user did not choose the app's folders."""
    text = _worded(error.parts)
    for path in files:
        text = text.replace(str(path), path.name)
    return Problem(text, error.column, *_named(error.parts))


def problem_in(finding: Finding) -> Problem:
    text = _worded(finding.parts or [finding.message])
    controls, remedies = _named(finding.parts)
    if finding.level == "stop":
        kept = [Decision("keep", (name,)) for name in finding.columns[:_MOST_BUTTONS]]
        remedies = tuple(dict.fromkeys([*remedies, Decision("drop", finding.columns), *kept]))
        remedies = tuple(sorted(remedies, key=lambda decision: decision.option == "keep"))
    text += f" ({finding.cells})" if finding.cells else ""
    return Problem(text, next(iter(finding.columns), None), controls, remedies)


def label_of(decision: Decision) -> str:
    match decision.option:
        case "kinds":
            return f"Read as: {KINDS.get(decision.value, decision.value)}"
        case "missing":
            return f"Treat {decision.value} as blank"
        case "header":
            return "It has a header" if decision.value == "yes" else "It has no header"
        case "decimal":
            return "Commas are decimal marks" if decision.value == "," else "Commas mark thousands"
        case "sheet":
            return f"Read the sheet {decision.value}"
        case "encoding":
            return f"Read as {decision.value}"
        case option:
            return LABELS[option]


def share(value: float) -> str:
    return "under 0.1%" if 0 < value < 0.001 else f"{value:.1%}".replace(".0%", "%")


def risk_beside(risk: float, threshold: float) -> str:
    """Give as many digits as show on which side of the threshold a risk lies."""
    digits = next((n for n in range(1, 7) if f"{risk:.{n}%}" != f"{threshold:.{n}%}"), 1)
    return "under 0.1%" if threshold > 0.001 > risk else f"{risk:.{digits}%}"


def _worded(parts: Sequence[MessagePart]) -> str:
    def chosen(text: str) -> str:
        lead_in = next(filter(text.endswith, _LEAD_INS), "")
        return text.removesuffix(lead_in) + _LEAD_INS.get(lead_in, "")

    return worded((chosen(part) if isinstance(part, str) else part for part in parts), _on_page)


def _on_page(part: Option | Command) -> str:
    if isinstance(part, Command):
        return "The list of columns" if part.name == "audit" else on_command_line(part)
    if decision := _decision(part):
        return f"“{label_of(decision)}”"
    return f"“{LABELS[part.name]}”" if part.name in LABELS else on_command_line(part)


def _named(parts: Sequence[MessagePart]) -> tuple[tuple[str, ...], tuple[Decision, ...]]:
    options = options_in(parts)
    offered = [*options, *(Option(each.name, value) for each in options for value in each.among)]
    return tuple(option.name for option in options), tuple(filter(None, map(_decision, offered)))


def _decision(option: Option) -> Decision | None:
    """Return the decision that an option's suggested value amounts to."""
    if option.name not in DECIDED:
        return None
    name = cast("Decided", option.name)
    match option.value:
        case bool(has_header):
            return Decision(name, value="yes" if has_header else "no")
        case list(columns):
            return Decision(name, tuple(columns))
        case dict(values) if "CODE" not in values.values():
            return Decision(name, tuple(values), next(iter(values.values())))
        case str(text):
            return Decision(name, (text,)) if name == "id" else Decision(name, value=text)
        case _:
            return None
