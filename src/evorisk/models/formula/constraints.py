"""What the user requires of a formula, in the numbers of one table's inputs."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Protocol

from evorisk.columns.column import Column, all_inputs, input_ranges, needed_with
from evorisk.columns.ethnicity import is_ethnicity
from evorisk.columns.reading import key
from evorisk.errors import Command, InputError, Option, Setting, choice, listed
from evorisk.expressions.directions import direction
from evorisk.expressions.operators import OPERATORS, UNBOUNDED, Op
from evorisk.expressions.parsing import parse
from evorisk.expressions.programs import Program, inputs_of, interval, variable
from evorisk.learning.fills import Estimate
from evorisk.learning.prices import Prices, PriceTable
from evorisk.runtime.caching import cached
from evorisk.tables.spelling import each_spelled, find_column, require_column

MOST_COLUMNS = 15
_OPERATORS = {
    **{OPERATORS[op].spelling.strip("{}(), "): (op,) for op in OPERATORS if op is not Op.ADD},
    **dict.fromkeys((">", "<="), (Op.ABOVE, Op.AT_MOST)),
    "+": (),  # Terms are always added.
}
_WAYS = {"raises": 1, "lowers": -1, "1": 1, "-1": -1}


def check_operators(setting: Option, operators: object) -> None:
    for name in each_spelled(operators):
        choice(setting, name.strip().lower(), _OPERATORS)


def check_monotone(setting: Option, monotone: object) -> None:
    if not isinstance(monotone, Mapping):
        raise InputError(setting, ' must map columns to "raises" or "lowers".')
    for way in monotone.values():
        choice(setting, str(way).lower(), _WAYS)


class Requirements(Protocol):
    """The parameters of `FormulaClassifier` that constrain a formula."""

    max_terms: int | None
    max_symbols: int | None
    max_columns: int | None
    force_in: Collection[str] | None
    ban: Collection[str] | None
    operators: Collection[str] | None
    monotone: Mapping[str, str | int] | None
    terms: Collection[str] | None
    prices: Prices | None
    informative_blanks: bool


class Constraints:
    """A set of columns is held as a number, with a bit for each.

    Attributes
    ----------
    inputs : those that the search may use, by name, so that the order of columns changes nothing.
    given : the user's own terms, which every formula has.
    forced : the columns that every formula uses.
    ethnicities : the columns that enter no interaction or rule unless the user gives one.
    limits_products : whether some interactions and rules are not admitted.
    starters : an input of each forced column that no given term uses.
    """

    def __init__(self, estimator: Requirements, columns: Sequence[Column]) -> None:
        self._columns, self._entries = columns, all_inputs(columns)
        self._ranges = input_ranges(columns)
        self._names = [column.name for column in columns]
        bits = {name: 1 << place for place, name in enumerate(self._names)}
        partners = {c.name: bits[c.partner] for c in columns if c.partner and c.kind == "date"}
        self._bits = [bits[e.column] | partners.get(e.column, 0) for e in self._entries]

        banned = sum({bits[name] for name in self._named(estimator.ban, "ban")})
        self.inputs = [
            index
            for index, entry in sorted(enumerate(self._entries), key=lambda pair: pair[1].name)
            if not self._bits[index] & banned
            and (estimator.informative_blanks or entry.quantity or entry.level is not None)
        ]
        names = _OPERATORS if estimator.operators is None else each_spelled(estimator.operators)
        self._barred = (set(OPERATORS) - {Op.ADD}).difference(
            *(_OPERATORS[name.strip().lower()] for name in names)
        )
        self._ways = self._checked_ways(estimator.monotone or {})
        self.ethnicities = sum(bits[column.name] for column in columns if is_ethnicity(column))
        self.limits_products = bool(self._barred or self._ways)
        self._price_table = (
            PriceTable.of(estimator.prices, columns, 0.0) if estimator.prices else None
        )
        self.has_prices = self._price_table is not None
        self.price = cached(self._price)

        self.given = tuple(dict.fromkeys(map(self._parsed, each_spelled(estimator.terms))))
        forced = sorted(self._named(estimator.force_in, "force_in"))
        self.forced = sum({bits[name] for name in forced})
        self.starters: set[int] = set()
        start = self.given
        for name in forced:
            if not bits[name] & self.columns_of(start):
                self.starters.add(index := self._plain_input(name))
                start += (variable(index),)
        self.max_terms = estimator.max_terms or math.inf
        self.max_symbols = estimator.max_symbols or math.inf
        needed = self.columns_of(start).bit_count()
        self.max_columns = estimator.max_columns or max(MOST_COLUMNS, needed)
        self._check_start(start, banned)

    def allows(self, *ops: Op) -> bool:
        return self._barred.isdisjoint(ops)

    def admits(self, term: Program) -> bool:
        """Say whether a term has only allowed operators, and can keep to the directions."""
        return self.allows(*(op for op, _ in term)) and not math.isnan(self.sign(term))

    def columns_of(self, terms: Iterable[Program]) -> int:
        return reduce(or_, (self._bits[index] for term in terms for index in inputs_of(term)), 0)

    def sign(self, term: Program) -> float:
        """Return the sign that the term's weight must have: 0 for either, and NaN for neither."""
        used = self._ways.keys() & inputs_of(term)
        signs = {self._ways[index] * direction(term, index, self._ranges) for index in used}
        return math.nan if len(signs) > 1 else sum(signs)

    def allows_estimate(self, index: int, estimate: Estimate) -> bool:
        """A column that has a direction keeps it where it stands in for a blank."""
        way = self._ways.get(estimate.source, 0)
        return not way or way * estimate.slope * self._ways.get(index, 0) > 0

    def _price(self, columns: int) -> float:
        if self._price_table is None:
            return 0.0
        inputs = [i for i, own in enumerate(self._bits) if own & columns == own]
        return self._price_table.total(inputs)

    def _named(self, names: object, setting: str) -> list[str]:
        return [require_column(name, self._names, Setting(setting)) for name in each_spelled(names)]

    def _checked_ways(self, monotone: Mapping[str, object]) -> dict[int, int]:
        ways: dict[int, int] = {}
        for name, way in zip(self._named(monotone, "monotone"), monotone.values(), strict=True):
            if self._columns[self._names.index(name)].kind == "category":
                raise InputError(
                    Setting("monotone"),
                    f': "{name}" is a category, whose levels have no order.',
                    column=name,
                )
            own = [i for i, e in enumerate(self._entries) if e.column == name and e.quantity]
            ways |= dict.fromkeys(own, _WAYS[str(way).lower()])
        return ways

    def _parsed(self, text: str) -> Program:
        try:
            term = parse(text, self._input)
            low, high = interval(term, self._ranges)
            if (low, high) == UNBOUNDED:
                raise InputError(
                    "It is not finite over the whole range of its columns. Guard a divisor or a "
                    "logarithm, as in log(x + 1)."
                )
            if low == high:
                raise InputError("It has the same value for everyone.")
            if math.isnan(self.sign(term)):
                raise InputError(
                    "It cannot be shown to keep to the directions in ", Setting("monotone"), "."
                )
        except InputError as error:
            raise error.after(f"The term {listed([text])} cannot be used. ") from None
        return term

    def _input(self, name: str, level: str | bool | None) -> int:
        quantities = {e.quantity.name: i for i, e in enumerate(self._entries) if e.quantity}
        if level is None and (found := find_column(name, quantities)):
            return quantities[found]
        name = require_column(name, self._names, Setting("terms"))
        own = {i: e for i, e in enumerate(self._entries) if e.column == name}
        for index, entry in own.items():
            is_level = (
                isinstance(level, str) and key(entry.level or "") == key(level) and entry.level
            )
            if is_level or (level is True and not (entry.quantity or entry.level)):
                return index
        gives = listed(entry.name for entry in own.values()) or "nothing, as it is left out"
        raise InputError(f'The column "{name}" gives only {gives}.', column=name)

    def _plain_input(self, name: str) -> int:
        usual = self._columns[self._names.index(name)].fill_level
        for index, entry in enumerate(self._entries):
            if name in needed_with(self._columns, [entry.column]) and (
                usual is None or entry.level != usual
            ):
                return index
        raise InputError(
            Setting("force_in"),
            f': "{name}" gives no input. ',
            Command("audit"),
            " says why.",
            column=name,
        )

    def _check_start(self, start: Sequence[Program], banned: int) -> None:
        columns = self.columns_of(start)
        if columns & banned:
            name = self._names[(columns & banned).bit_length() - 1]
            raise InputError(
                f'"{name}" is banned, but is also forced in or part of a term.', column=name
            )
        for cap, most, needed in (
            ("max_terms", self.max_terms, len(start)),
            ("max_symbols", self.max_symbols, sum(map(len, start))),
            ("max_columns", self.max_columns, columns.bit_count()),
        ):
            if needed > most:
                raise InputError(
                    Setting(cap),
                    f" is {most}, but ",
                    Setting("force_in"),
                    " and ",
                    Setting("terms"),
                    f" alone need {needed}.",
                )
