"""What interactions and rules are made of, and how one gives rise to another.

A product is a few factors, each on another measurement. If all are conditions it is a rule, of two
or three. Otherwise it is an interaction of two, which has no cut: a measurement less its median, or
the logarithm of their ratio, times another such or a level.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from random import Random
from typing import Literal

import numpy as np

from evorisk.columns.column import all_inputs
from evorisk.columns.rounding import readable
from evorisk.evolution import Generation
from evorisk.expressions.curves import shifted
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import Program, apply, constant, evaluate, variable
from evorisk.learning.sample import Sample
from evorisk.models.formula.search.candidates import INDICATOR_SCALE, Candidate, round_values
from evorisk.runtime.caching import cached

_MOST_CONDITIONS = 3
_CUT_SHARES = np.arange(1, 100) / 100
_SAMPLE = 8_192
_NEARLY_ALL = 0.9
_CONDITION_SCALE = INDICATOR_SCALE**0.5
_TOURNAMENT = 4
_STRIDE = 4  # cuts, by which a mutation typically moves one


@dataclass(eq=False, slots=True)
class Factor:
    """A "level" is a condition that had no choice of cut. `scale` is a value's half range.

    Few of the thousands of conditions are ever tried, so their programs are made on demand.
    """

    source: Candidate
    role: Literal["level", "cut", "value"]
    along: Program
    scale: float = _CONDITION_SCALE
    comparison: Op | None = None
    cut: float = 0.0

    @property
    def program(self) -> Program:
        if self.comparison is None:
            return self.along
        return apply(self.comparison, self.along, constant(self.cut))


Product = tuple[Factor, ...]


def is_rule(product: Product) -> bool:
    return all(factor.role != "value" for factor in product)


def program_of(product: Product) -> Program:
    programs = (f.program for f in sorted(product, key=lambda factor: factor.role == "value"))
    return reduce(partial(apply, Op.AND if is_rule(product) else Op.MULTIPLY), programs)


class Factors:
    """The factors of one sample's candidates."""

    def __init__(self, sample: Sample, candidates: Sequence[Candidate]) -> None:
        self._inputs, self._entries = sample.inputs, all_inputs(sample.columns)
        self._places = {candidate: place for place, candidate in enumerate(candidates)}
        self.of = cached(self._made)

    def joined(self, factors: Sequence[Factor]) -> Product:
        return tuple(sorted(factors, key=lambda factor: self._places[factor.source]))

    def moved(self, factor: Factor, steps: int) -> Factor:
        """Return the condition whose cut is so many further on, or else the last that there is."""
        conditions = self.of(factor.source)[0]
        place = conditions.index(factor)
        alike = conditions[place % 2 :: 2]
        return alike[min(max(place // 2 + steps, 0), len(alike) - 1)]

    def turned(self, product: Product) -> list[Product]:
        """Return a rule with each of its cuts either way round."""

        def sides(factor: Factor) -> list[Factor]:
            if factor.role != "cut":
                return [factor]
            conditions = self.of(factor.source)[0]
            first = conditions.index(factor) // 2 * 2
            return conditions[first : first + 2]

        return list(itertools.product(*map(sides, product)))

    def _made(self, source: Candidate) -> tuple[list[Factor], list[Factor]]:
        """Return a candidate's conditions, and its factors for an interaction."""
        first = self._entries[min(source.inputs)]
        if source.kind == "category":
            levels = [
                Factor(source, "level", variable(index))
                for index, entry in enumerate(self._entries)
                if entry == first or (first.level and entry.level and entry.column == first.column)
            ]
            return self._selective(levels), levels
        (along,) = source.programs
        known = evaluate(along, self._inputs)[source.is_known]
        ordered = np.sort(known[:: len(known) // _SAMPLE + 1])
        cuts = round_values(ordered, _CUT_SHARES)
        made = partial(Factor, source, "cut" if len(cuts) > 1 else "level", along, _CONDITION_SCALE)
        conditions = [made(op, cut) for cut, op in itertools.product(cuts, (Op.ABOVE, Op.AT_MOST))]
        if len(cuts) < 2:
            return self._selective(conditions), conditions
        middle, (low, high) = float(np.median(ordered)), source.knots[[0, -1]]
        middle = readable(middle, 5 * float(ordered.std()))
        if source.has_log and source.is_skewed:
            ratio = apply(Op.LOG, apply(Op.DIVIDE, along, constant(middle)))
            return conditions, [Factor(source, "value", ratio, np.log(high / low) / 2)]
        return conditions, [Factor(source, "value", shifted(along, middle), (high - low) / 2)]

    def _selective(self, levels: list[Factor]) -> list[Factor]:
        """A level that nearly everyone has would only disguise a rule's other condition."""
        return [f for f in levels if evaluate(f.program, self._inputs).mean() < _NEARLY_ALL]


@dataclass(frozen=True)
class Breeder:
    """Rules may use any of `sources`, and interactions only those that are `present`."""

    factors: Factors
    sources: Sequence[Candidate]
    present: Sequence[Candidate]

    def initial(self, size: int, rng: Random) -> list[Product]:
        """Return an interaction of each pair of the formula's measurements, and random rules."""
        pairs = (
            self.factors.joined([rng.choice(self.factors.of(source)[1]) for source in pair])
            for pair in itertools.combinations(self.present, 2)
        )
        return [*pairs, *(self._new(rng) for _ in range(size))]

    def brood(self, parents: Generation[Product], count: int, rng: Random) -> list[Product]:
        children: list[Product] = []
        while len(children) < count:
            if self._is_sound(child := self._varied(parents, rng)):
                children.append(self.factors.joined(child))
        return children

    def _varied(self, parents: Generation[Product], rng: Random) -> Sequence[Factor]:
        factors, draw = list(parents.tournament(rng, _TOURNAMENT)), rng.random()
        old = factors[place := rng.randrange(len(factors))]
        if draw < 0.1:
            return self._new(rng)
        if draw < 0.3:  # Crossover: a factor of the father's joins these, or replaces one.
            new = rng.choice(parents.tournament(rng, _TOURNAMENT))
            factors[place : place + rng.randrange(2)] = [new]
        elif draw < 0.5:
            new = self._condition(rng.choice(self.sources), rng)
            factors[place : place + rng.randrange(2)] = [new]
        elif draw < 0.55:
            del factors[place]
        elif draw < 0.75 or old.role != "cut":
            return [
                self._condition(f.source, rng) if f is old or f.role == "value" else f
                for f in factors
            ]
        else:
            factors[place] = self.factors.moved(old, round(rng.gauss(0, _STRIDE)))
        return factors

    def _new(self, rng: Random) -> Product:
        return self.factors.joined([self._condition(s, rng) for s in rng.sample(self.sources, 2)])

    def _condition(self, source: Candidate, rng: Random) -> Factor:
        return rng.choice(self.factors.of(source)[0])

    def _is_sound(self, factors: Sequence[Factor]) -> bool:
        if not 2 <= len({factor.source for factor in factors}) == len(factors) <= _MOST_CONDITIONS:
            return False
        return is_rule(tuple(factors)) or (
            len(factors) == 2 and all(f.role != "cut" and f.source in self.present for f in factors)
        )
