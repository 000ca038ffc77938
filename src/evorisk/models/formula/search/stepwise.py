"""The search for a formula's measurements and their curves.

It first adds the measurement that gains the most, again and again, and goes back to the best
formula on that path. Then it tries small changes for as long as one lowers the penalised deviance:
a line is dropped, added, given other bends, or swapped for a related or a better measurement. Each
change is ranked by the score test, and only a promising one is refitted exactly.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from evorisk.models.formula.search.candidates import Candidate
from evorisk.models.formula.search.offers import Offer, best_offer
from evorisk.models.formula.search.penalties import Penalties
from evorisk.models.formula.search.regression import Part, Regression
from evorisk.models.formula.search.score_test import ScoreTest
from evorisk.runtime.waiting import ThreadPool

_SHORTLIST, _FRESH = 8, 4  # candidates that are tested at each step, and steps between full tests
_MOST_CANDIDATES = 200
_RELATIVES, _RIVALS = 3, 2
_LEAST_GAIN = 0.5
_MOST_ROUNDS = 8

Move = tuple[Candidate, Candidate | None]  # what comes in, and what else than its own line goes


class Stepwise:
    """A search on one sample. `regression` is always a whole formula, and the best so far."""

    def __init__(
        self,
        regression: Regression,
        candidates: Sequence[Candidate],
        penalties: Penalties,
        pool: ThreadPool,
    ) -> None:
        self.regression, self.penalties = regression, penalties
        self.candidates = [candidate for candidate in candidates if candidate.kind != "own"]
        self._pool = pool
        self._test: ScoreTest | None = None

    def warm_up(self) -> None:
        """Test one curve, which calls every compiled function."""
        curves = [candidate for candidate in self.candidates if candidate.kind != "category"]
        for candidate in (curves or self.candidates)[:1]:
            self._offer(self._score_test(), (candidate, None))

    def require(self, candidate: Candidate) -> None:
        """Add a straight line, whatever it gains."""
        offer = best_offer(self._score_test(), candidate, (), self.penalties, 0)
        self.regression = self.regression.changed((), offer.part, offer.values)

    def screen(self) -> None:
        """Of very many measurements, keep only those that would add the most."""
        weak = set(self.runners_up()[_MOST_CANDIDATES:])
        self.candidates = [candidate for candidate in self.candidates if candidate not in weak]

    def grow(self) -> Iterator[Regression]:
        """Yield each formula on the way up, and then go back to the best of them."""
        best = self.regression
        for regression in self.additions(self.penalties.least):
            best = min(best, regression, key=self.total)
            yield regression
        self.regression = best

    def additions(self, least: float) -> Iterator[Regression]:
        """Add the best measurement for as long as it gains `least`, and keeps within the caps."""
        ranked, age = [c for c in self.candidates if c.kind != "index"], _FRESH
        # Bends would use up the symbols that further measurements need, so they come afterwards.
        is_straight = self.penalties.constraints.max_symbols < math.inf
        while ranked := [candidate for candidate in ranked if not self._clashes(candidate)]:
            tested = ranked[: None if age == _FRESH else _SHORTLIST]
            found = self._offers([(c, None) for c in tested], is_straight=is_straight)
            totals = dict(zip(tested, map(self._promise, found), strict=True))
            ranked[: len(tested)] = sorted(tested, key=totals.__getitem__)
            best = found[tested.index(ranked[0])]
            if totals[ranked[0]] < math.inf and best.gain - best.part.penalty >= least:
                self.regression = self.regression.changed((), best.part, best.values)
                age = age % _FRESH + 1
                yield self.regression
            elif age == _FRESH:
                return
            else:
                age = _FRESH

    def improve(self) -> Iterator[Regression]:
        """Yield the formula after each round of changes, until none gains."""
        for _ in range(_MOST_ROUNDS):
            before = self.regression
            self.prune()
            for move in self._promising():
                if move[1] is None or any(p.candidate is move[1] for p in self.regression.parts):
                    offer = self._offer(self._score_test(), move)
                    if self._promise(offer) < self._total_to_beat():
                        self.accept(
                            self.regression.changed(offer.without, offer.part, offer.values)
                        )
            if self.regression is before:
                return
            yield self.regression

    def prune(self) -> None:
        """Drop lines for as long as one does not earn its penalty."""
        while weakest := self.weakest(self.regression)[:1]:
            is_promising = self._without(self.regression, *weakest) < self.total(self.regression)
            if not (is_promising and self.accept(self.regression.changed(weakest))):
                return

    def accept(self, trial: Regression) -> bool:
        """Take a changed formula if it has a lower penalised deviance."""
        if is_better := self.total(trial) < self.total(self.regression) - 0.01:
            self.regression = trial
        return is_better

    def shortened(self) -> Iterator[Regression]:
        """Yield what is left of the formula as its weakest line goes, again and again."""
        regression = self.regression
        while weakest := self.weakest(regression):
            yield (regression := regression.changed(weakest[:1]))

    def total(self, regression: Regression) -> float:
        return self.penalties.total(regression.parts, regression.fit.objective)

    def weakest(self, regression: Regression) -> list[Part]:
        """List the parts that may be dropped, the least missed first."""
        free = (part for part in regression.parts if part.kind != "own")
        totals = {part: self._without(regression, part) for part in free}
        return sorted((part for part in totals if totals[part] < math.inf), key=totals.__getitem__)

    def runners_up(self) -> list[Candidate]:
        """List the measurements that the formula lacks, by what each would add."""
        lacking = [c for c in self.candidates if c.kind != "index" and not self._clashes(c)]
        offers = self._offers([(candidate, None) for candidate in lacking])
        gains = {candidate: offer.gain for candidate, offer in zip(lacking, offers, strict=True)}
        return sorted(lacking, key=lambda candidate: -gains[candidate])

    def _without(self, regression: Regression, part: Part) -> float:
        rest = [other for other in regression.parts if other is not part]
        deviance = regression.fit.objective + regression.wald([part])
        return self.penalties.total(rest, deviance)

    def _promising(self) -> list[Move]:
        """List the changes that the score test expects to gain, the best first."""
        present = [part.candidate for part in self.regression.parts if part.candidate]
        outside = [
            candidate
            for candidate in self.candidates
            if candidate not in present and all(p.kind != "own" for p in self._clashes(candidate))
        ]
        moves: list[Move] = [(candidate, None) for candidate in (*present, *outside)]
        offers = self._offers(moves)
        additions = zip(outside, offers[len(present) :], strict=True)
        losses = {new: o.part.penalty - o.gain for new, o in additions if not o.without}
        rivals = sorted(losses, key=losses.__getitem__)[:_RIVALS]
        weakest = [part.candidate for part in self.weakest(self.regression) if part.candidate]
        swaps: list[Move] = [(new, old) for new in rivals for old in weakest[:_RIVALS]]
        for old in (candidate for candidate in present if candidate.kind != "own"):
            relatives = [other for other in self.penalties.relatives(old) if other in outside]
            swaps += [(new, old) for new in relatives[:_RELATIVES]]
        promises = map(self._promise, offers + self._offers(swaps))
        totals = dict(zip(moves + swaps, promises, strict=True))
        limit = self._total_to_beat()
        return sorted((move for move in totals if totals[move] < limit), key=totals.__getitem__)

    def _offers(self, moves: Sequence[Move], *, is_straight: bool = False) -> list[Offer]:
        offer = partial(self._offer, self._score_test(), is_straight=is_straight)
        return self._pool.each(offer, moves)

    def _offer(self, test: ScoreTest, move: Move, *, is_straight: bool = False) -> Offer:
        new, old = move
        clashes = self._clashes(new)
        without = [p for p in self.regression.parts if p in clashes or (old and p.candidate is old)]
        used = sum(part.symbols for part in self.regression.parts if part not in without)
        symbols = 0 if is_straight else self.penalties.constraints.max_symbols - used
        return best_offer(test, new, without, self.penalties, symbols)

    def _promise(self, offer: Offer) -> float:
        parts = [part for part in self.regression.parts if part not in offer.without]
        deviance = self.regression.fit.objective - offer.gain
        return self.penalties.total([*parts, offer.part], deviance)

    def _total_to_beat(self) -> float:
        """Return what a change must promise to get below, to be worth a refit."""
        return self.total(self.regression) - _LEAST_GAIN * self.penalties.unit

    def _clashes(self, candidate: Candidate) -> list[Part]:
        """List the lines that have this candidate's measurements. Each may be in only one.

        A term of the user's that joins several measurements leaves them free.
        """
        return [
            part
            for part in self.regression.parts
            if (other := part.candidate) is candidate
            or (
                other
                and other.inputs & candidate.inputs
                and _is_sole(other)
                and _is_sole(candidate)
            )
        ]

    def _score_test(self) -> ScoreTest:
        if self._test is None or self._test.regression is not self.regression:
            self._test = ScoreTest(self.regression)
        return self._test


def _is_sole(candidate: Candidate) -> bool:
    return candidate.kind != "own" or len(candidate.inputs) == 1
