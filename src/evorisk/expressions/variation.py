"""Random programs, and the ways in which one program gives rise to another.

A constant is always a cut: the right operand of a comparison, hinge or cap. The operators here
leave new cuts undecided, and `settle` takes them from the data.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from evorisk.arrays import Flags
from evorisk.columns.rounding import readable
from evorisk.expressions.operators import ARITY, OPERATORS, Interval, Op
from evorisk.expressions.programs import (
    Program,
    Symbol,
    apply,
    constant,
    fold,
    subtree_start,
    variable,
)

COMPARISONS = (Op.ABOVE, Op.AT_MOST)
_CUTS = (Op.MAX, Op.MIN, *COMPARISONS)
_CURVES = (Op.LOG, Op.SQRT)
_SCALINGS = (Op.MULTIPLY, Op.DIVIDE)
_PAIRINGS = (*_SCALINGS, Op.SUBTRACT)
_ALIKE = {op: family for family in (_CUTS, _CURVES, _PAIRINGS) for op in family}
_UNDECIDED = constant(math.nan)
_rounded = lru_cache(2**14)(readable)

# The form that an operator makes of its operands' forms. What is not here could be said more
# simply (a cut on a logarithm), or is hard to read (a cut on a ratio of cuts). A mark of blanks
# scales nothing: it could cancel against another mark, and go far wrong where only one is blank.
_SINGLES = ("plain", "floored", "capped", "curved")
_GRAMMAR: dict[tuple[Op | str, ...], str] = {
    (Op.MAX, "plain", "cut"): "floored",
    (Op.MIN, "plain", "cut"): "capped",
    (Op.MIN, "floored", "cut"): "whole",
    **{(op, "plain"): "curved" for op in _CURVES},
    **{(op, a): "whole" for op in _CURVES for a in ("floored", "capped", "pair")},
    **{(op, a, b): "whole" for op in _SCALINGS for a in _SINGLES for b in _SINGLES},
    **{(op, "plain", "plain"): "pair" for op in _PAIRINGS},
    **{(op, "pair", "cut"): "whole" for op in (Op.MAX, Op.MIN)},
    **{(op, a, "cut"): "condition" for op in COMPARISONS for a in ("plain", "pair")},
    **{(Op.MULTIPLY, "condition", b): "whole" for b in (*_SINGLES, "pair")},
    **{(Op.AND, a, b): "condition" for a in ("condition", "blank") for b in ("condition", "blank")},
}
_MOST_SYMBOLS, _MOST_INPUTS = 9, 3
# Looking a member up in its class is slow, and breeding does little else.
_INPUT, _CONSTANT, _SUBTRACT, _AND = Op.INPUT, Op.CONSTANT, Op.SUBTRACT, Op.AND


@dataclass(frozen=True)
class Vocabulary:
    """What programs may be made of.

    Attributes
    ----------
    ranges : the range of each input.
    forms : "plain" for each measurement, "condition" for a level and "blank" for a mark of blanks.
    related : for each pair of inputs, whether they rise together, and so may be subtracted.
    examples : a sample of rows, each with a value for every input.
    deck : inputs to draw from, each repeated in proportion to its chance.
    """

    ranges: Sequence[Interval]
    forms: Sequence[str]
    related: Flags
    examples: Sequence[Sequence[float]]
    deck: Sequence[int]

    def is_condition(self, root: Symbol) -> bool:
        op, number = root
        return (
            self.forms[int(number)] != "plain" if op is _INPUT else op is _AND or op in COMPARISONS
        )


def grow(vocabulary: Vocabulary, rng: Random, steps: int) -> Program:
    """Start from a random input and extend it `steps` times."""
    program = variable(rng.choice(vocabulary.deck))
    for _ in range(steps):
        program = _extended(program, vocabulary, rng)
    return program


def crossover(mother: Program, father: Program, rng: Random) -> Program:
    """Replace a subtree of `mother` with one of `father`."""
    return _rewritten(mother, rng, lambda _: _subtree(father, rng))


def join(mother: Program, father: Program, vocabulary: Vocabulary, rng: Random) -> Program:
    """Make a subtree of `father` the partner of a subtree of `mother`."""
    partner = _subtree(father, rng)
    return _rewritten(mother, rng, lambda part: _paired(part, partner, vocabulary, rng))


def mutate_subtree(program: Program, vocabulary: Vocabulary, rng: Random) -> Program:
    """Replace a subtree with a new one."""
    return _rewritten(program, rng, lambda _: grow(vocabulary, rng, rng.randrange(2)))


def extend(program: Program, vocabulary: Vocabulary, rng: Random) -> Program:
    """Put a new operator over a subtree."""
    return _rewritten(program, rng, lambda part: _extended(part, vocabulary, rng))


def prune(program: Program, vocabulary: Vocabulary, rng: Random) -> Program:
    """Replace a subtree with one of its own."""
    return _rewritten(program, rng, lambda part: _subtree(part[:-1] or part, rng))


def mutate_point(program: Program, vocabulary: Vocabulary, rng: Random) -> Program:
    """Replace one symbol with another of its family."""
    position = rng.randrange(len(program))
    op, number = program[position]
    if op is Op.INPUT:
        number = rng.choice(vocabulary.deck)
    elif op is Op.CONSTANT:
        number = math.nan
    elif op in _ALIKE:
        op = rng.choice(_ALIKE[op])
    return (*program[:position], (op, number), *program[position + 1 :])


def move_cut(program: Program, vocabulary: Vocabulary, rng: Random) -> Program:
    """Move one cut part of the way toward the value that its operand has in an example."""
    positions = [i for i, (op, _) in enumerate(program) if op is Op.CONSTANT]
    if not positions:
        return extend(program, vocabulary, rng)
    position = rng.choice(positions)
    operand = program[subtree_start(program, position - 1) : position]
    cut = program[position][1]
    cut += (_example_value(operand, vocabulary, rng) - cut) * rng.random() ** 2
    return (*program[:position], (Op.CONSTANT, cut), *program[position + 1 :])


MUTATIONS = (mutate_subtree, extend, extend, prune, mutate_point, move_cut)


def settle(draft: Program, vocabulary: Vocabulary, rng: Random) -> Program | None:
    """Give each cut a round value within its operand's range, and check the whole.

    Returns None unless the program is brief and readable, and every part of it is finite and varies
    over the inputs' ranges.
    """
    if not _is_readable(draft, vocabulary):
        return None
    program = list(draft)
    bounds: list[Interval] = []
    for position, (op, number) in enumerate(draft):
        if op is _INPUT:
            bounds.append(vocabulary.ranges[int(number)])
        elif op is _CONSTANT:
            low, high = bounds[-1]
            if not low <= number < high:
                operand = tuple(program[subtree_start(draft, position - 1) : position])
                number = _example_value(operand, vocabulary, rng)
            cut = _rounded(number, high - low)
            if not low <= cut < high or (cut == low and draft[position + 1][0] is Op.MAX):
                return None
            program[position] = (op, cut)
            bounds.append((cut, cut))
        else:
            arity = ARITY[op]
            low, high = OPERATORS[op].range_rule(*bounds[-arity:])
            if not 0 < high - low < math.inf:
                return None
            bounds[-arity:] = [(low, high)]
    return tuple(program)


def _is_readable(draft: Program, vocabulary: Vocabulary) -> bool:
    """Only conditions that are joined may name an input twice, as a band does."""
    if len(draft) > _MOST_SYMBOLS:
        return False
    forms: list[str] = []
    used: list[int] = []
    for op, number in draft:
        if op is _INPUT:
            used.append(int(number))
            forms.append(vocabulary.forms[used[-1]])
        elif op is _CONSTANT:
            forms.append("cut")
        else:
            arity = ARITY[op]
            form = _GRAMMAR.get((op, *forms[-arity:]))
            if not form or (op is _SUBTRACT and not vocabulary.related[used[-2], used[-1]]):
                return False
            forms[-arity:] = [form]
    return len(used) <= _MOST_INPUTS and (draft[-1][0] is _AND or len(set(used)) == len(used))


def _example_value(program: Program, vocabulary: Vocabulary, rng: Random) -> float:
    row = rng.choice(vocabulary.examples)
    if len(program) == 1:
        return row[int(program[0][1])]
    point: Interval = fold(
        program,
        lambda index: (row[index], row[index]),
        lambda value: (value, value),
        lambda op, operands: OPERATORS[op].range_rule(*operands),
    )
    return point[0]


def _span(program: Program, rng: Random) -> tuple[int, int]:
    root = int(rng.random() * len(program))
    if program[root][0] is _CONSTANT:  # A cut is no subtree.
        return _span(program, rng)
    return subtree_start(program, root), root + 1


def _subtree(program: Program, rng: Random) -> Program:
    start, end = _span(program, rng)
    return program[start:end]


def _rewritten(program: Program, rng: Random, rewrite: Callable[[Program], Program]) -> Program:
    start, end = _span(program, rng)
    return program[:start] + rewrite(program[start:end]) + program[end:]


def _extended(part: Program, vocabulary: Vocabulary, rng: Random) -> Program:
    if vocabulary.is_condition(part[-1]) or (draw := rng.random()) < 0.45:
        return _paired(part, grow(vocabulary, rng, rng.random() < 0.25), vocabulary, rng)
    if draw < 0.6:
        return apply(rng.choice(_CURVES), part)
    return apply(rng.choice(_CUTS), part, _UNDECIDED)


def _paired(part: Program, partner: Program, vocabulary: Vocabulary, rng: Random) -> Program:
    if vocabulary.is_condition(partner[-1]):
        part, partner = partner, part
    if not vocabulary.is_condition(part[-1]):
        operands = (part, partner) if rng.random() < 0.5 else (partner, part)
        return apply(rng.choice(_PAIRINGS), *operands)
    if vocabulary.is_condition(partner[-1]):
        return apply(Op.AND, part, partner)
    if rng.random() < 0.5:
        return apply(Op.MULTIPLY, part, partner)
    return apply(Op.AND, part, apply(rng.choice(COMPARISONS), partner, _UNDECIDED))
