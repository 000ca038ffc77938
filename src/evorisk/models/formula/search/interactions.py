"""The evolution of a formula's interactions and rules.

The rows are split in three. A population of products evolves on two of the parts, with the score
test against the formula as its fitness. Once the fittest stops improving, the best few are tested
on the third part. One that holds up there is tuned on all the rows, and joins the formula if it
earns its penalty. The curves are then improved again, and a new population starts with another part
held out. It ends when two in a row have added nothing. A formula has at most four products, unless
they explain so much that rules are plainly the truth.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from itertools import combinations
from operator import or_
from random import Random

import numpy as np

from evorisk.arrays import Flags, Floats, Integers, Singles
from evorisk.evolution import Generation, evolve
from evorisk.expressions.programs import evaluate, inputs_of
from evorisk.glm.loss import Loss
from evorisk.learning.sample import Sample, Split
from evorisk.models.formula.search.factors import (
    Breeder,
    Factor,
    Factors,
    Product,
    is_rule,
    program_of,
)
from evorisk.models.formula.search.regression import Part, Regression
from evorisk.models.formula.search.score_test import ProductTest
from evorisk.models.formula.search.stepwise import Stepwise
from evorisk.runtime.caching import cached
from evorisk.runtime.compilation import kernel
from evorisk.runtime.waiting import ThreadPool

_MOST_ROWS = 16_384
_ELITES = 8
# Rules are the truth once they explain so much deviance, and such a share of what the curves left.
_SURELY, _MUCH = 50.0, 0.2
_PATIENCE = 3  # generations with no fitter product
_FRUITLESS = 2  # populations
_TRIED = 8  # products of each population
_HOLDS_UP = 1.64  # standard errors
_RUNNERS_UP = 6  # measurements from outside the formula, which rules may use
_STEPS, _REFITS = (-8, -6, -4, -3, -2, -1, 1, 2, 3, 4, 6, 8), 2  # for tuning a cut


class _Rows:
    """Some of the rows, with the values of factors on them."""

    def __init__(self, sample: Sample, rows: Integers) -> None:
        self.rows = rows
        self._input = cache(lambda index: sample.inputs[index].take(rows))
        self._is_known = cache(lambda source: source.is_known.take(rows))
        self._values = cached(self._evaluated)

    def values(self, products: Sequence[Product]) -> Singles:
        values = np.empty((len(products), len(self.rows)), np.float32)
        for own, (first, second, *rest) in zip(values, products, strict=True):
            np.multiply(self._values(first), self._values(second), out=own)
            for factor in rest:
                own *= self._values(factor)
        return values

    def _evaluated(self, factor: Factor) -> Singles:
        inputs = {index: self._input(index) for index in inputs_of(factor.along)}
        values = evaluate(factor.program, inputs)
        return _scaled(values, self._is_known(factor.source), factor.scale)


@kernel
def _scaled(values: Floats, is_known: Flags, scale: float) -> Singles:
    """A blank takes the mean, or a rule could pick the blanks out by their fill value."""
    total, count = 0.0, 0
    for row in range(len(values)):
        total += values[row] * is_known[row]
        count += is_known[row]
    scaled, mean = np.empty(len(values), np.float32), total / max(count, 1)
    for row in range(len(values)):
        scaled[row] = (values[row] if is_known[row] or not count else mean) * (1 / scale)
    return scaled


class Interactions:
    """The search for the interactions and rules of the formula that `search` holds."""

    def __init__(
        self, search: Stepwise, sample: Sample, factors: Factors, outcomes: Loss, pool: ThreadPool
    ) -> None:
        """Products are confirmed on the `outcomes`."""
        self._outcomes, self._additive = outcomes, _deviance(search.regression, outcomes)
        self._search, self._sample, self._pool = search, sample, pool
        self._penalties, self._constraints = search.penalties, search.penalties.constraints
        self._factors = factors
        self._everyone = _Rows(sample, np.arange(len(sample.target)))
        self._products: dict[Part, Product] = {}

    def run(self, splits: Iterable[Split], size: int, seed: int) -> Iterator[Regression]:
        """Evolve a population for each split, and yield the formula after each generation."""
        rng, fruitless = Random(seed), 0
        for split in splits:
            breeder, before = self._breeder(), self._search.regression
            if len(breeder.sources) < 2 or fruitless == _FRUITLESS:
                return
            bred, held = (_Rows(self._sample, r[:: len(r) // _MOST_ROWS + 1]) for r in split)
            test = ProductTest(before, bred.rows)
            generations = evolve(
                breeder.initial(size, rng),
                breeder.brood,
                partial(self._fitness, test, bred),
                size=size,
                elites=_ELITES,
                rng=rng,
                pool=self._pool,
                distinct=True,
            )
            generation, idle = next(generations), 0
            while idle < _PATIENCE:
                most, generation = generation.fitness[0], next(generations)
                idle = idle + 1 if generation.fitness[0] < most + self._penalties.unit / 2 else 0
                yield before
            self._adopt(generation, test, bred, held)
            if self._search.regression is not before:
                self._settle(before)
                yield self._search.regression
            fruitless = fruitless + 1 if self._search.regression is before else 0

    def _breeder(self) -> Breeder:
        parts = self._search.regression.parts
        present = [p.candidate for p in parts if p.candidate and p.kind != "own"]
        ruled = [f.source for p in parts for f in self._products.get(p, ())]
        used = self._search.regression.columns | self._penalties.reserved
        has_room = parts and used.bit_count() < self._constraints.max_columns
        others = self._search.runners_up()[:_RUNNERS_UP] if has_room else []
        sources = [
            source
            for source in dict.fromkeys([*present, *ruled, *others])
            if not source.columns & self._constraints.ethnicities and self._factors.of(source)[0]
        ]
        return Breeder(self._factors, sources, [source for source in sources if source in present])

    def _fitness(self, test: ProductTest, rows: _Rows, products: Sequence[Product]) -> Floats:
        """Return about what each would gain on all the rows, net of its penalties."""
        statistics = test.statistics(rows.values(products))
        used, share = self._search.regression.columns, len(rows.rows) / len(self._sample.target)
        of_columns, penalties = cache(self._penalties.of_columns), []
        for product, way in zip(products, statistics.tolist(), strict=True):
            columns = reduce(or_, [factor.source.columns for factor in product], used)
            penalty = self._penalty(product) + of_columns(columns) - of_columns(used)
            penalties.append(penalty if self._is_allowed(product, way) else math.inf)
        return np.asarray(statistics**2 / share - penalties)

    def _is_allowed(self, product: Product, way: float) -> bool:
        if not self._constraints.limits_products:
            return True
        program = program_of(product)
        return self._constraints.admits(program) and self._constraints.sign(program) * way >= 0

    def _adopt(
        self, generation: Generation[Product], test: ProductTest, bred: _Rows, held: _Rows
    ) -> None:
        firsts: dict[frozenset[object], Product] = {}
        for product, fitness in zip(generation.individuals, generation.fitness, strict=True):
            if fitness > 0:
                firsts.setdefault(frozenset(factor.source for factor in product), product)
        if not (products := list(firsts.values())[:_TRIED]):
            return
        ways = np.sign(test.statistics(bred.values(products)))
        values, regression = held.values(products), self._search.regression

        def on_held(loss: Loss) -> Floats:
            return ways * ProductTest(replace(regression, loss=loss), held.rows).statistics(values)

        on_targets = on_held(regression.loss)
        on_outcomes = on_targets if regression.loss is self._outcomes else on_held(self._outcomes)
        for product, way, fitted, seen in zip(products, ways, on_targets, on_outcomes, strict=True):
            # Where rules are the truth, one may hold for too few cases to give more than its sign.
            is_truth = self._penalties.most_joint == math.inf
            least = 0 if is_truth else _HOLDS_UP * math.sqrt(self._penalties.unit)
            if fitted > least and seen > 0:
                self._tune(self._search.regression, product, way)
                gained = self._additive - _deviance(self._search.regression, self._outcomes)
                if gained > max(_SURELY, _MUCH * self._additive):
                    self._penalties.most_joint = math.inf

    def _settle(self, earlier: Regression) -> None:
        """Let the curves and the earlier rules make way for the new ones."""
        self._search.prune()
        for part in self._search.regression.parts:
            if part.kind == "rule" and (rule := self._products.get(part)):
                before = self._search.regression
                rest = before.changed([part])
                if part not in earlier.parts:
                    self._replace_curves(rest, rule)
                if self._search.regression is before:
                    self._tune(rest, rule, part.signs.item())
        for _ in self._search.improve():
            pass

    def _replace_curves(self, rest: Regression, rule: Product) -> None:
        """Try a rule, any way round, in place of its measurements' lines, which may mimic it."""
        sources = [factor.source for factor in rule]
        if lines := [part for part in rest.parts if part.candidate in sources]:
            rest, rules = rest.changed(lines), self._factors.turned(rule)
            test = ProductTest(rest, self._everyone.rows)
            statistics = test.statistics(self._everyone.values(rules))
            best = np.abs(statistics).argmax()
            if self._is_allowed(rules[best], statistics[best]):
                self._tune(rest, rules[best], np.sign(statistics[best]))

    def _tune(self, rest: Regression, product: Product, way: float) -> None:
        """Add a product to `rest`, with its cuts moved or a condition dropped where that gains."""
        test = cache(partial(ProductTest, rest, self._everyone.rows))

        @cache
        def fitted(trial: Product) -> tuple[float, Regression]:
            regression = rest.changed((), *self._part(trial, way))
            return self._search.total(regression), regression

        def best_of(trials: Sequence[Product]) -> Product:
            self._pool.each(fitted, dict.fromkeys([product, *trials]))
            return min([product, *trials], key=lambda trial: fitted(trial)[0])

        if len(product) > 2:
            product = best_of(list(combinations(product, 2)))
        shortfall = fitted(product)[0] - self._search.total(self._search.regression)
        if shortfall > self._penalty(product) / 2:  # Moving its cuts would not make that up.
            return
        for place, factor in enumerate(product):
            if factor.role == "cut":
                moved = dict.fromkeys(self._factors.moved(factor, steps) for steps in _STEPS)
                near = [(*product[:place], other, *product[place + 1 :]) for other in moved]
                statistics = test().statistics(self._everyone.values(near))
                order = np.argsort(-way * statistics, stable=True)
                product = best_of([near[index] for index in order[:_REFITS]])
        self._search.accept(fitted(product)[1])

    def _part(self, product: Product, way: float) -> tuple[Part, Floats]:
        program = program_of(product)
        part = Part(
            "rule" if is_rule(product) else "interaction",
            (program,),
            np.array([math.prod(factor.scale for factor in product)]),
            np.array([way]),
            self._penalty(product),
            self._constraints.columns_of([program]),
            len(program),
            needs=frozenset(f.source for f in product if not is_rule(product)),
        )
        self._products[part] = product
        return part, self._everyone.values([product]).astype(float)

    def _penalty(self, product: Product) -> float:
        roles = [factor.role for factor in product]
        return self._penalties.of_product(roles.count("cut"), roles.count("value"), len(roles))


def _deviance(regression: Regression, loss: Loss) -> float:
    return loss.evaluate(regression.fit.weights @ regression.design)[1]
