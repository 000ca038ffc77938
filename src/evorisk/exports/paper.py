"""A scorecard as a form that can be filled in and added up by hand."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evorisk.columns.cells import grade_names
from evorisk.columns.column import Column, Input, all_inputs, usual_inputs
from evorisk.columns.reading import key
from evorisk.columns.rounding import significant
from evorisk.exports.form import NO_LEVEL, Choice, Control, controls_of
from evorisk.exports.recipe import Recipe
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import evaluate, inputs_of
from evorisk.learning.fills import Estimate
from evorisk.models.additive import PointTable, Term
from evorisk.models.wording import codes_text
from evorisk.prediction.statuses import (
    MOST_UNUSUAL,
    MOST_UNUSUAL_ALONE,
    SELDOM,
    most_missing,
    pools_rare_levels,
)
from evorisk.tables.spelling import spelled, spelled_ranges

Holds = Callable[[float], bool]

_TICKS = {True: "tick", False: "no tick"}
# By whether a condition holds for the highest values, and whether it holds at its cut.
_COMPARISONS = {
    (True, True): "{} or more",
    (True, False): "above {}",
    (False, True): "{} or less",
    (False, False): "below {}",
}
_INSTRUCTIONS = (
    "Write each value, and tick every box whose condition holds. For a blank, do as the last "
    "column says, and mark the result as provisional."
)


@dataclass(frozen=True)
class Box:
    condition: str
    points: int
    if_blank: str


@dataclass(frozen=True)
class Item:
    """One value to write down, and the boxes that it may tick."""

    label: str
    unit: str
    valid: str
    boxes: tuple[Box, ...]


@dataclass(frozen=True)
class Paper:
    """`refusal` says when to give no total. `risks` has each total's, and whether it is high."""

    items: list[Item]
    refusal: str
    advice: str
    risks: list[tuple[str, bool]]
    instructions: str = _INSTRUCTIONS


def paper_of(recipe: Recipe) -> Paper | None:
    if not isinstance(card := recipe.additive.link, PointTable):
        return None
    form, threshold = _Form(recipe), recipe.model.threshold_
    return Paper(
        items=[form.item(name) for name in form.controls],
        refusal=form.refusal(),
        advice=card.advice(threshold),
        risks=[(f"{spelled(round(100 * risk, 10))}%", risk > threshold) for risk in card.risks],
    )


def _allowed_blanks(recipe: Recipe) -> tuple[int, list[str]]:
    """Return how many blanks `predict` allows whichever they are, apart from the needed columns."""
    model = recipe.model
    shares = {name: model.importance_[name] for name in recipe.reads}
    seldom = {column.name for column in model.columns_ if column.blank_share < SELDOM}
    needed = [name for name in shares if name in seldom and shares[name] > MOST_UNUSUAL_ALONE]
    optional = sorted(set(shares) - set(needed), key=shares.__getitem__, reverse=True)
    unusual = [name for name in optional if name in seldom]
    limits = (optional, most_missing(model.provenance_.usual_missing)), (unusual, MOST_UNUSUAL)

    def is_allowed(count: int) -> bool:
        return all(sum(shares[n] for n in names[:count]) <= limit for names, limit in limits)

    counts = range(1, min(len(optional), len(shares) - 1) + 1)
    return sum(count == 1 or is_allowed(count) for count in counts), needed


class _Form:
    def __init__(self, recipe: Recipe) -> None:
        self._model, self._terms = recipe.model, recipe.additive.terms
        self._columns = {column.name: column for column in recipe.model.columns_}
        self._entries = all_inputs(recipe.model.columns_)
        self._fills = {fill.input: fill for fill in recipe.model.fills_}
        self._most_blanks, self._needed = _allowed_blanks(recipe)
        self.controls = {c.column: c for c in controls_of(recipe) if c.column is not None}

    def item(self, name: str) -> Item:
        control = self.controls[name]
        terms = (term for term in self._terms if self._entry(term).column == name)
        boxes = (Box(self._condition(t), int(t.weight), self._if_blank(t)) for t in terms)
        return Item(control.label, control.unit, _valid(control, self._columns[name]), tuple(boxes))

    def refusal(self) -> str:
        count = {0: "any value is", 1: "more than 1 value is"}.get(
            self._most_blanks, f"more than {self._most_blanks} values are"
        )
        needed = "".join(f"if {self.controls[name].label} is blank, " for name in self._needed)
        return (
            f"Give no total {needed}if {count} blank, or if a value is not valid. That does not "
            "mean that the risk is low: judge such a patient without this form."
        )

    def _entry(self, term: Term) -> Input:
        return self._entries[inputs_of(term.program)[0]]

    def _condition(self, term: Term) -> str:
        entry, holds = self._entry(term), _holds(term)
        if entry.quantity:
            return self._comparison(entry, holds, _cut(term))
        if entry.level is None:
            return "is blank" if holds(1) else "is not blank"
        column, level = self._columns[entry.column], key(entry.level)
        labels = {c.cell: c.label for c in _valid_choices(self.controls[column.name], column)}
        label = labels.pop(level, entry.level)
        if holds(1):
            return f"is {label}"
        return f"is {labels.popitem()[1]}" if len(labels) == 1 else f"is not {label}"

    def _comparison(self, entry: Input, holds: Holds, cut: float) -> str:
        """Word a condition on a quantity that changes at `cut`."""
        control, column = self.controls[entry.column], self._columns[entry.column]
        rises = holds(math.inf)
        if control.kind == "choice":
            return f"is {control.choices[-1 if rises else 0].label}"
        if grades := grade_names(column.scale):
            names = [name for grade, name in grades.items() if holds(grade)]
            words = _COMPARISONS[rises, True].format(names[0] if rises else names[-1])
            return f"is {words if len(names) > 1 else names[0]}"
        words = _COMPARISONS[rises, holds(cut)].format(spelled(cut))
        if column.kind == "pressure":
            side = "first" if entry.quantity == column.quantities[0] else "second"
            return f"is {words} in its {side} number"
        return f"is {words}"

    def _if_blank(self, term: Term) -> str:
        (index,), entry, holds = inputs_of(term.program), self._entry(term), _holds(term)
        if not self._most_blanks or entry.column in self._needed:
            return "no total"
        if fill := self._fills.get(index):
            is_ticked = holds(fill.value)
            line = fill.estimate
            return self._estimated(term, line, is_ticked) if line else _TICKS[is_ticked]
        is_mark = entry.quantity is None and entry.level is None
        return _TICKS[holds(1.0 if is_mark else usual_inputs(self._model.columns_)[index])]

    def _estimated(self, term: Term, line: Estimate, without_source: bool) -> str:
        """Turn a cut of the estimate into a cut of the value that it is estimated from."""
        source = self._entries[line.source]
        label = self.controls[source.column].label
        may_lack_both = self._most_blanks > 1 and source.column not in self._needed

        def holds(value: float) -> bool:
            estimate = line.intercept + line.slope * np.clip(value, *source.range)
            return _holds(term)(float(np.clip(estimate, *line.clamp)))

        low, high = map(holds, source.range)
        if low != high:
            crossing = significant((_cut(term) - line.intercept) / line.slope, 4)
            too = ", or is blank too" if may_lack_both and without_source else ""
            return f"tick if {label} {self._comparison(source, holds, crossing)}{too}"
        if may_lack_both and high != without_source:
            return f"tick if {label} is {'blank too' if without_source else 'not blank'}"
        return _TICKS[high]


def _holds(term: Term) -> Holds:
    (index,) = inputs_of(term.program)
    return lambda value: bool(evaluate(term.program, {index: np.array(value)}))


def _cut(term: Term) -> float:
    return next(value for op, value in term.program if op is Op.CONSTANT)


def _valid_choices(control: Control, column: Column) -> list[Choice]:
    if grades := {name: grade for grade, name in grade_names(column.scale).items()}:
        least, most = column.quantities[0].accepted
        return [choice for choice in control.choices if least <= grades[choice.cell] <= most]
    return [c for c in control.choices if c.cell != NO_LEVEL or pools_rare_levels(column)]


def _valid(control: Control, column: Column) -> str:
    if control.choices:
        return ", ".join(choice.label for choice in _valid_choices(control, column))
    first, parts = column.quantities[0], [spelled_ranges(control.accepted)]
    parts += [f"{level} counts as {spelled(first.fill)}" for level in column.levels]
    if first.top is not None:
        parts.append(f"TNTC counts as {spelled(first.top)}")
    if column.own_codes:
        parts.append(f"{codes_text(column.own_codes)} means blank")
    return "; ".join(parts)
