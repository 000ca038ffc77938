"""The model typeset, as a fragment for a paper."""

from collections.abc import Iterable, Iterator

from evorisk.columns.cells import scale_order
from evorisk.columns.column import Input, all_inputs
from evorisk.exports.fields import printable
from evorisk.exports.formats import ExportOptions
from evorisk.exports.language import render
from evorisk.exports.paper import paper_of
from evorisk.exports.recipe import Recipe
from evorisk.expressions.operators import OPERATORS, Binding, Op
from evorisk.expressions.programs import Program, fold, inputs_of
from evorisk.expressions.text import Phrase, operation
from evorisk.glm.monotone import Calibration
from evorisk.models.additive import Hazard
from evorisk.models.wording import blank_texts
from evorisk.tables.spelling import spelled, tidy

_IN_A_ROW = 3
_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*-"},  # These can join what precedes them.
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "≤": r"\ensuremath{\le}",
    "≥": r"\ensuremath{\ge}",
    "μ": r"\ensuremath{\mu}",
}
# Brackets around a condition make it 1 or 0, so it needs no others.
_SPELLINGS = {
    Op.MULTIPLY: r"{} \cdot {}",
    Op.DIVIDE: r"\frac{{{}}}{{{}}}",
    Op.LOG: r"\ln\left({}\right)",
    Op.SQRT: r"\sqrt{{{}}}",
    Op.MAX: r"\max\left({}, {}\right)",
    Op.MIN: r"\min\left({}, {}\right)",
    Op.ABOVE: r"\left[{} > {}\right]",
    Op.AT_MOST: r"\left[{} \le {}\right]",
    Op.AND: r"{} \cdot {}",
}


def write(recipe: Recipe, options: ExportOptions) -> str:
    link = recipe.additive.link
    return render(
        "model.tex",
        recipe,
        scale_order=scale_order,
        blanks=blank_texts(recipe.model.columns_, recipe.model.fills_, str),
        text=_text,
        number=_number,
        terms=list(_terms(recipe)),
        has_hazards=isinstance(link, Hazard),
        paper=paper_of(recipe),
        curve=link if isinstance(link, Calibration) else None,
    )


def _terms(recipe: Recipe) -> Iterator[str]:
    entries = all_inputs(recipe.model.columns_)
    inputs = list(map(_input, entries))

    def typeset(program: Program) -> Phrase:
        return fold(program, inputs.__getitem__, _constant, _operation)

    for term in recipe.additive.terms:
        text = typeset(term.program).within(Binding.PRODUCT)
        if term.points:
            text = _listed(
                "curve", typeset(term.along).text, ((_number(x), y) for x, y in term.points)
            )
        elif term.has_levels:
            levels = [(entries[inputs_of(p.program)[0]], p.weight) for p in term.pieces]
            pairs = ((_words(entry.level or ""), points) for entry, points in levels)
            text = _listed("points", _words(levels[0][0].column), pairs)
        weight = "" if abs(term.weight) == 1 else rf"{_number(abs(term.weight))} \cdot "
        yield f"{'-' if term.weight < 0 else '+'} {weight}{text}"


def _listed(name: str, subject: str, pairs: Iterable[tuple[str, float]]) -> str:
    """Write a curve's or a category's points, with a new line after every few."""
    texts = [rf"{key} \mapsto {_number(value)}" for key, value in pairs]
    rows = (
        r",\ ".join(texts[start : start + _IN_A_ROW]) for start in range(0, len(texts), _IN_A_ROW)
    )
    return rf"\operatorname{{{name}}}({subject}\colon " + r", \\ &\qquad\quad ".join(rows) + ")"


def _words(text: str) -> str:
    return rf"\text{{{_text(text)}}}"


def _operation(op: Op, operands: list[Phrase]) -> Phrase:
    if op in (Op.MULTIPLY, Op.AND):
        return Phrase(
            _SPELLINGS[op].format(*(p.within(Binding.PRODUCT) for p in operands)), Binding.PRODUCT
        )
    if OPERATORS[op].binding is Binding.SUM:
        return operation(op, operands)
    return Phrase(_SPELLINGS[op].format(*(operand.text for operand in operands)))


def _input(entry: Input) -> Phrase:
    if entry.quantity:
        return Phrase(_words(entry.quantity.name))
    state = "blank" if entry.level is None else f"``{_text(entry.level)}''"
    return Phrase(rf"[\text{{{_text(entry.column)} is {state}}}]")


def _constant(value: float) -> Phrase:
    return Phrase(_number(value), Binding.SUM if value < 0 else Binding.ATOM)


def _number(value: float) -> str:
    digits, _, power = spelled(float(value)).partition("e")
    return rf"{digits} \times 10^{{{int(power)}}}" if power else digits


def _text(text: str) -> str:
    return "".join(_ESCAPES.get(letter, letter) for letter in printable(tidy(text)))
