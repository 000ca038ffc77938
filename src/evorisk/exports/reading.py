"""The steps that read one column's raw cell, as `predict` does or else not at all."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from evorisk.catalogue.units import unit_spellings
from evorisk.columns.cells import COUNTLESS, DASHES, SCALES
from evorisk.columns.codes import is_high_code
from evorisk.columns.column import Column, Quantity, UnitRange
from evorisk.columns.reading import key, own_unit, plain_numbers
from evorisk.exports.steps import (
    NOTHING,
    Cell,
    Expression,
    Step,
    Words,
    among,
    both,
    call,
    cases,
    either,
    indicator,
    when,
    within,
)
from evorisk.expressions.operators import Op
from evorisk.prediction.statuses import abbreviations, lengthenings, pools_rare_levels
from evorisk.tables.spelling import BLANKS


@dataclass(frozen=True)
class Read:
    """What one column gives.

    Attributes
    ----------
    inputs : the values of the column's inputs.
    values : each quantity's value, filled but not clamped.
    low, high : whether a value is moved up, or down, into its clamp.
    doubtful : whether the value may be in another unit.
    is_bare : whether the cell is a number without its unit.
    unknown : whether a category's cell is no level of it, and may not count as a rare one.
    """

    inputs: list[Expression]
    blank: Step
    unreadable: Step
    outside: Step
    values: Mapping[Quantity, Step]
    low: Step
    high: Step
    unknown: Step
    doubtful: Step
    is_bare: Expression = False

    @property
    def flags(self) -> tuple[Step, ...]:
        """What a form notes, in the order of `Field.notes`. The last that holds is shown."""
        faults = self.outside, self.doubtful, self.unreadable, self.unknown
        return self.blank, self.low, self.high, *faults


def spellings(labels: Iterable[str], name: str = "") -> Words:
    """List what the labels' cells may look like after a language has put them in lower case."""
    texts = set()
    for label in labels:
        # SQLite lowers only ASCII, and few languages fold wide letters.
        texts |= {key(label), label.lower(), label.encode().lower().decode()}
        texts |= {
            more for end in (".", "0", ".0", ".00") if key(more := key(label) + end) == key(label)
        }
    return Words(tuple(sorted(texts)), name)


_CLOSE_FLAGS = ("↑", "↓", "*", "h", "l")  # These need no space before them.
_FLAGS = Words(("hh", "ll", "high", "low", "!", "(h)", "(l)", *_CLOSE_FLAGS), "flag_words")
_BLANKS, _DASHES = spellings(BLANKS, "blanks"), spellings(DASHES, "dashes")


def read(column: Column, cell: Cell, partner: tuple[Column, Cell] | None) -> Read:
    tag = f"_{cell.index + 1}"
    if column.kind == "category":
        return _category(column, cell, tag)
    text, raws, blank = _cell(column, cell, tag)
    unreadable: Expression = call(
        "not", either(blank, call("known", raws[0]), among(text, spellings(column.levels)))
    )
    if partner is not None:
        visit_tag = f"_{partner[1].index + 1}"
        _, (visit,), undated = _cell(*partner, visit_tag)
        unreadable = either(unreadable, call("not", either(undated, call("known", visit))))
        blank = Step(f"no_age{tag}", either(blank, undated))
        days = call(Op.SUBTRACT, call("otherwise", visit, 0.0), call("otherwise", raws[0], 0.0))
        dated = both(call("known", visit), call("known", raws[0]))
        years = call("floor", call(Op.DIVIDE, days, 1_0000.0))
        raws = [Step(f"age{tag}", when(dated, years, NOTHING))]

    is_bare: Expression = False
    if column.known_unit and column.unit:
        has_unit = either(*(call("contains", text, unit) for unit in _units(column)))
        is_bare = Step(
            f"unitless{tag}", both(call("known", raws[0]), call("not", either(blank, has_unit)))
        )
    if column.mixed:
        raws = [_in_one_unit(column, column.mixed, raws[0], is_bare, tag)]
    values = [
        (
            quantity,
            Step(
                f"filled{tag}{letter}",
                when(blank, quantity.fill, call("otherwise", raw, quantity.fill)),
            ),
        )
        for quantity, raw, letter in zip(column.quantities, raws, ("", "b"), strict=False)
    ]
    outside = either(
        *(call("not", within(value, *quantity.accepted)) for quantity, value in values)
    )
    inputs = [
        *(_input(column, quantity, value) for quantity, value in values),
        *(indicator(among(text, spellings([level]))) for level in column.levels),
    ]
    if column.marks_blanks:
        inputs.append(indicator(blank))
    clamped = [(q.clamp, value) for q, value in values if q.clamp[0] < q.clamp[1]]
    return Read(
        inputs=inputs,
        blank=blank,
        unreadable=Step(f"unreadable{tag}", unreadable),
        outside=Step(f"outside{tag}", outside),
        values=dict(values),
        low=Step(f"low{tag}", either(*(call(Op.ABOVE, low, x) for (low, _), x in clamped))),
        high=Step(f"high{tag}", either(*(call(Op.ABOVE, x, high) for (_, high), x in clamped))),
        unknown=Step(f"unknown{tag}", False),
        doubtful=Step(f"doubtful{tag}", both(is_bare, in_any(values[0][1], column.doubts))),
        is_bare=is_bare,
    )


def _units(column: Column) -> list[str]:
    """List the spellings of a column's unit, the longest first, since `iu/l` ends in `u/l`.

    Each adds to a spreadsheet's formula, so only a ratio gets its others, and in Latin letters.
    """
    if not (unit := own_unit(column)):
        return []
    others = [t for t in unit_spellings(unit) if "/" in t and re.fullmatch("[ -~µμ]+", t)]
    return sorted({*spellings([unit]).texts, *others}, key=lambda text: (-len(text), text))


def in_any(value: Expression, ranges: Iterable[UnitRange]) -> Expression:
    return either(
        *(both(call(Op.ABOVE, value, r.low), call(Op.ABOVE, r.high, value)) for r in ranges)
    )


def _in_one_unit(
    column: Column, mixed: UnitRange, raw: Step, is_bare: Expression, tag: str
) -> Step:
    assert column.measurement is not None
    own, other = column.known_unit, column.measurement.unit(mixed.unit)
    assert own is not None
    assert other is not None
    value = call("otherwise", raw, 0.0)
    scaled = call(Op.MULTIPLY, value, other.factor / own.factor)
    moved = call(Op.ADD, scaled, other.convert(0.0, own))
    return Step(f"converted{tag}", when(both(is_bare, in_any(value, [mixed])), moved, raw))


def _category(column: Column, cell: Cell, tag: str) -> Read:
    text = Step(f"text{tag}", call("text", cell))
    codes = spellings(column.missing_codes)
    blank = Step(f"blank{tag}", either(among(text, _BLANKS), among(text, codes)))
    spelt = {level: [] if key(level) in codes.texts else [level] for level in column.levels}
    for code, level in column.meanings:
        for fitted in spelt:
            if key(fitted) == key(level) and key(code) not in codes.texts:
                spelt[fitted].append(code)
    if set(map(key, spelt)) == {"false", "true"}:  # SQLite has no other form of them.
        spelt = {level: [*each, str(int(key(level) == "true"))] for level, each in spelt.items()}
    labels = [label for each in spelt.values() for label in each]
    other = Step(f"other{tag}", call("not", either(blank, among(text, spellings(labels)))))

    unknown = both(other, _is_like_a_level(column, text)) if pools_rare_levels(column) else other
    inputs = [
        indicator(either(among(text, spellings(each)), level == column.fill_level and blank))
        for level, each in spelt.items()
    ]
    if column.marks_blanks:
        inputs.append(indicator(blank))
    return Read(
        inputs=inputs,
        blank=blank,
        unreadable=Step(f"unreadable{tag}", both(other, _is_ambiguous(column, labels, cell, text))),
        outside=Step(f"outside{tag}", False),
        values={},
        low=Step(f"low{tag}", False),
        high=Step(f"high{tag}", False),
        unknown=Step(f"unknown{tag}", unknown),
        doubtful=Step(f"doubtful{tag}", False),
    )


def _is_ambiguous(column: Column, labels: list[str], cell: Cell, text: Step) -> Expression:
    """Say whether the cell may be a spelling of a known level that only evorisk can read."""
    code = Step(f"code_{cell.index + 1}", call("value", cell, text))
    numbers = plain_numbers([*labels, *column.missing_codes])
    coded = len(plain_numbers(column.levels)) == len(column.levels)
    return either(
        call("not", call("plain", text)),
        among(text, ("false", "true")),  # R, DuckDB and Excel turn some words into these.
        any(map(str.isdigit, "".join(labels))) and call("contains", text, ","),
        _is_one_of([code], numbers) if coded else call("known", code),
    )


def _is_like_a_level(column: Column, text: Step) -> Expression:
    longer = lengthenings(column)
    return either(
        among(text, spellings(abbreviations(column))),
        *(
            among(call("mid", text, 1, length), [x for x in longer if len(x) == length])
            for length in sorted(set(map(len, longer)))
        ),
    )


def _cell(column: Column, cell: Cell, tag: str) -> tuple[Step, list[Step], Step]:
    """Return a cell's text, its numbers (all known or all NOTHING), and whether it is blank."""
    text, dashes = Step(f"text{tag}", call("text", cell)), _DASHES
    raws: list[Expression]
    if column.kind == "date":
        text = _without_time(Step(text.name, call("date_text", cell)), tag)
        raws = [_date(text, tag)]
    elif column.kind == "pressure":
        raws = _pressures(text, tag)
    elif column.scale:
        grades = SCALES[column.scale].items()
        spelt = {v: spellings([*texts, *(f"({text})" for text in texts)]) for v, texts in grades}
        raws = [cases(((among(text, words), float(v)) for v, words in spelt.items()), NOTHING)]
        dashes = spellings(DASHES.difference(*(texts for _, texts in grades)))
    else:
        top = column.quantities[0].top
        countless = top is not None and among(text, spellings(COUNTLESS, "countless"))
        raws = [when(countless, top, _result(column, cell, text, tag))]
    steps = [Step(f"value{tag}{letter}", raw) for raw, letter in zip(raws, ("", "b"), strict=False)]
    blank = either(
        among(text, _BLANKS),
        among(text, dashes),
        among(text, spellings(column.missing_codes)),
        _is_code(column, text, steps),
    )
    return text, steps, Step(f"blank{tag}", blank)


def _is_code(column: Column, text: Step, values: Sequence[Step]) -> Expression:
    """Say whether a value means blank. `>999` and `999 H` are results."""
    codes = plain_numbers(column.missing_codes)
    if not (high := list(filter(is_high_code, codes))) or column.kind != "number":
        return _is_one_of(values, codes)
    unit = "".join(_units(column))
    marks = (call("contains", text, mark) for mark in ">↑*!h" if mark not in unit)
    is_plain = call("not", either(*marks))
    others = [code for code in codes if code not in high]
    return either(_is_one_of(values, others), both(_is_one_of(values, high), is_plain))


def _result(column: Column, cell: Cell, text: Step, tag: str) -> Expression:
    """Read a number, which the column's unit, a flag or both may follow.

    A limit is read only where it is beyond the accepted range, so that the sickest are flagged.
    """
    branches: list[tuple[Expression, Expression]] = [(among(text, spellings(column.levels)), "")]
    for unit in _units(column):
        rest = call("after", text, unit)
        is_last = either(among(rest, [""]), among(rest, _FLAGS))
        branches.append((both(call("contains", text, unit), is_last), call("before", text, unit)))
    branches.append((among(call("after", text, " "), _FLAGS), call("before", text, " ")))
    for flag in _CLOSE_FLAGS:
        is_last = both(call("contains", text, flag), among(call("after", text, flag), [""]))
        branches.append((is_last, call("before", text, flag)))
    bare = Step(f"bare{tag}", cases(branches, text))
    sign = call("mid", bare, 1, 1)
    after_sign = Step(f"rest{tag}", when(among(sign, "<>"), call("mid", bare, 2, 40), ""))
    limit = Step(f"limit{tag}", when(among(after_sign, [""]), NOTHING, call("number", after_sign)))
    least, most = column.quantities[0].accepted
    is_beyond = either(
        both(among(sign, ">"), call(Op.ABOVE, call("otherwise", limit, most), most)),
        both(among(sign, "<"), call(Op.ABOVE, least, call("otherwise", limit, least))),
    )
    return when(is_beyond, limit, call("value", cell, bare))


def _pressures(text: Step, tag: str) -> list[Expression]:
    sides = (("systolic", "before"), ("diastolic", "after"))
    high, low = (_number(name + tag, call(side, text, "/")) for name, side in sides)
    sound = Step(f"sound{tag}", both(within(high, 10.0, 999.99), within(low, 0.0, 999.99)))
    return [when(sound, part, NOTHING) for part in (high, low)]


def _without_time(text: Step, tag: str) -> Step:
    timed = both(among(call("mid", text, 11, 1), " t"), among(call("mid", text, 14, 1), ":"))
    return Step(f"date{tag}", when(timed, call("mid", text, 1, 10), text))


def _date(text: Step, tag: str) -> Expression:
    """Read YYYY-MM-DD as the number YYYYMMDD."""
    year, month, day = (
        _number(name + tag, call("mid", text, start, length))
        for name, start, length in (("year", 1, 4), ("month", 6, 2), ("day", 9, 2))
    )
    quarter = call(Op.DIVIDE, year, 4.0)
    leap = both(call("equal", call("floor", quarter), quarter), within(year, 1901.0, 2099.0))
    short = either(*(call("equal", month, number) for number in (4.0, 6.0, 9.0, 11.0)))
    days = cases([(short, 30.0), (call("equal", month, 2.0), when(leap, 29.0, 28.0))], 31.0)
    sound = both(
        *(
            among(call("mid", text, start, 1), [mark])
            for start, mark in ((5, "-"), (8, "-"), (11, ""))
        ),
        within(year, 1000.0, 9999.0),
        within(month, 1.0, 12.0),
        within(day, 1.0, days),
    )
    months = call(Op.ADD, call(Op.MULTIPLY, year, 100.0), month)
    return when(sound, call(Op.ADD, call(Op.MULTIPLY, months, 100.0), day), NOTHING)


def _number(name: str, text: Expression) -> Step:
    """Give a part of a cell's text as a number, and as -1 if it is none."""
    number = Step(f"{name}_read", call("number", Step(f"{name}_text", text)))
    return Step(name, call("otherwise", number, -1.0))


def _is_one_of(values: Sequence[Step], numbers: Sequence[float]) -> Expression:
    equal = (call("equal", call("otherwise", value, 0.0), n) for value in values for n in numbers)
    return both(call("known", values[0]), either(*equal))


def _input(column: Column, quantity: Quantity, value: Step) -> Expression:
    """Clamp a value, and undo any storage in float32, which would move 5.3 across a cut at 5.3."""
    low, high = quantity.clamp
    clamped = call(Op.MIN, call(Op.MAX, value, low), high)
    if column.kind != "number" or low == high:
        return clamped
    stored = Step(value.name.replace("filled", "clamped"), clamped)
    scale = 10.0 ** max(0, 5 - math.floor(math.log10(max(-low, high))))  # for six digits
    whole = call("floor", call(Op.ADD, call(Op.MULTIPLY, stored, scale), 0.5))
    typed = Step(value.name.replace("filled", "rounded"), call(Op.DIVIDE, whole, scale))
    spread = call(Op.MULTIPLY, typed, 2.0**29 + 1)  # Veltkamp's split keeps the first 24 bits.
    single = call(Op.SUBTRACT, spread, call(Op.SUBTRACT, spread, typed))
    return when(call("equal", single, stored), typed, stored)
