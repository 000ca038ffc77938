"""The whole search on one sample.

The stepwise search chooses the measurements and their curves, and evolution then adds any
interactions and rules. On a small table this is first done briefly, on the outcomes and with strict
penalties. Unless the teacher model clearly beats those few sure lines, the truth is sparse, and
they stand. Otherwise the search starts again on the teacher's risks.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import cycle, islice, takewhile
from time import monotonic

import numpy as np

from evorisk.glm.loss import Loss
from evorisk.glm.newton import fit_weights
from evorisk.learning.fills import Filler, marks_of
from evorisk.learning.hazards import loss_of
from evorisk.learning.sample import Sample
from evorisk.models.formula.constraints import Constraints
from evorisk.models.formula.search.candidates import Candidates
from evorisk.models.formula.search.factors import Factors
from evorisk.models.formula.search.interactions import Interactions
from evorisk.models.formula.search.penalties import Penalties
from evorisk.models.formula.search.regression import Part, Regression
from evorisk.models.formula.search.stand_ins import reserve_stand_ins
from evorisk.models.formula.search.stepwise import Stepwise
from evorisk.models.formula.search.teacher import teacher_of
from evorisk.runtime.waiting import ThreadPool

_RIDGE = 0.4  # on a rise in log odds over the whole range of a piece
_FOLDS = 3
_CLEARLY, _FOR_PRODUCT, _BEYOND_DOUBT = 6.0, 8.0, 25.0  # in deviance
# Strict penalties overstate how much worse a formula does on new rows: by this share of them, and
# by this deviance at the most.
_OVERSTATED, _MOST_OVERSTATED = 0.6, 20.0


@dataclass(frozen=True)
class Budget:
    population_size: int
    generations: int
    max_seconds: float | None
    teacher: bool


class Search:
    """`stepwise` holds a whole formula at every moment.

    Attributes
    ----------
    stand_ins : inputs that the formula reads only to estimate the blanks of others.
    """

    def __init__(
        self, sample: Sample, constraints: Constraints, exchange_rate: float, pool: ThreadPool
    ) -> None:
        self._sample, self._constraints = sample, constraints
        self._exchange_rate, self._pool = exchange_rate, pool
        self._outcomes = loss_of(sample)
        self.filler, self.used_teacher = Filler(sample), False
        # The first fit may compile. On the pool, Ctrl-C cannot land inside the compiler.
        residuals = pool.submit(Regression.constant, self._outcomes, _RIDGE).result().residuals
        self._candidates = Candidates(sample, constraints, residuals).every(pool)
        self._factors = Factors(sample, self._candidates)
        self._splits = cache(partial(sample.splits, _FOLDS))
        self._start(self._outcomes, 1.0)

    def run(self, budget: Budget, seed: int) -> Iterator[Regression]:
        """Yield the formula after each step."""
        deadline = monotonic() + (budget.max_seconds or math.inf)

        def has_time(_: object = None) -> bool:
            return monotonic() < deadline

        yield from self.stepwise.grow()
        is_worth_it = budget.teacher and self.stepwise.regression.parts and has_time()
        teacher = None
        if is_worth_it:
            # The teacher sees which cells are blank, or it would bend its curves at the medians.
            seen = self._constraints.inputs + self._hidden_marks()
            teacher = teacher_of(self._sample, seen, self._outcomes, seed, self._pool)
        yield from self._refine(budget, seed, has_time, is_brief=teacher is not None)
        if not (teacher and has_time()):
            return
        if self._expected_deviance() - self._gain_of_blanks() > teacher.deviance + _CLEARLY:
            self._start(self._outcomes.with_outcomes(teacher.targets), teacher.unit)
            self.used_teacher = True
            yield from self.stepwise.grow()
        yield from self._refine(budget, seed, has_time, is_brief=False)
        if self.used_teacher:
            yield from self._confirm()

    def _confirm(self) -> Iterator[Regression]:
        """Drop each line that only the teacher speaks for, since it has learned some noise too."""
        stepwise = self.stepwise
        fitted = stepwise.regression
        design = fitted.design.copy()  # A piece that the outcomes reverse is zeroed in it.
        seen = Regression.of(self._outcomes, _RIDGE, fitted.parts, design, fitted.fit.weights)
        while weak := stepwise.weakest(stepwise.regression):
            margins = {part: seen.wald([part]) - self._least_evidence(part) for part in weak}
            if margins[weakest := min(margins, key=margins.__getitem__)] >= 0:
                return
            seen, stepwise.regression = (r.changed([weakest]) for r in (seen, stepwise.regression))
            yield stepwise.regression

    def _least_evidence(self, part: Part) -> float:
        """Akaike's, or more for a product, of which there are many, unless rules are the truth."""
        if part.candidate or self.stepwise.penalties.most_joint == math.inf:
            return 2.0 * (len(part.pieces) if part.kind == "category" else 1)
        return _FOR_PRODUCT

    def _gain_of_blanks(self) -> float:
        """Return about what the teacher gains by seeing which cells are blank, as no line may."""
        regression = self.stepwise.regression
        if not (hidden := self._hidden_marks()):
            return 0.0
        design = np.vstack([regression.design, self._sample.inputs[hidden]])
        start = np.pad(regression.fit.weights, (0, len(hidden)))
        fit = fit_weights(design, self._outcomes, start, _RIDGE)
        return max(regression.fit.objective - fit.objective - 2 * len(hidden), 0)

    def _hidden_marks(self) -> list[int]:
        """List the marks of blanks that belong to the allowed inputs, but are not among them."""
        marks, allowed = marks_of(self._sample.columns), self._constraints.inputs
        own = dict.fromkeys(marks[index] for index in allowed)
        return [mark for mark in own if mark and mark not in allowed]

    def _expected_deviance(self) -> float:
        """Return about what the formula's deviance would be on as many new rows."""
        regression, penalties = self.stepwise.regression, self.stepwise.penalties
        penalised = self.stepwise.total(regression) - penalties.price(regression.columns)
        overstated = _OVERSTATED * (penalised - regression.fit.objective)
        expected = penalised - min(overstated, _MOST_OVERSTATED)
        if all(regression.wald([part]) > _BEYOND_DOUBT for part in regression.parts):
            # No such line was chosen by luck, so Akaike's correction is enough.
            return min(expected, regression.fit.objective + 2 * len(regression.design))
        return expected

    def _start(self, loss: Loss, unit: float) -> None:
        """Begin with only the lines that the user requires."""
        constant, candidates = Regression.constant(loss, _RIDGE * math.sqrt(unit)), self._candidates
        penalties = Penalties(self._constraints, candidates, constant, unit, self._exchange_rate)
        stepwise = Stepwise(constant, candidates, penalties, self._pool)
        self._pool.submit(stepwise.warm_up).result()  # The first test may compile too.
        for candidate in candidates:
            is_forced = candidate.kind != "index" and candidate.inputs & self._constraints.starters
            if is_forced or candidate.kind == "own":
                stepwise.require(candidate)
        stepwise.screen()
        self.stepwise = stepwise
        self.stand_ins: list[int] = []

    def _refine(
        self, budget: Budget, seed: int, has_time: Callable[[object], bool], *, is_brief: bool
    ) -> Iterator[Regression]:
        stepwise = self.stepwise
        yield from takewhile(has_time, stepwise.improve())
        self.stand_ins += reserve_stand_ins(stepwise, self.filler)
        evolution = Interactions(stepwise, self._sample, self._factors, self._outcomes, self._pool)
        splits = self._splits(seed)
        generations = evolution.run(
            splits[:1] if is_brief else cycle(splits), budget.population_size, seed
        )
        yield from takewhile(has_time, islice(generations, budget.generations))
