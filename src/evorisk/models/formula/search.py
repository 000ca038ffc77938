"""The search for a formula's terms.

One population of candidate terms evolves beside one draft formula. A candidate's fitness is what
it would gain by joining the draft, or by replacing one or two of its terms. The best few of those
moves are refitted exactly, and kept if they really gain, while the next generation is being bred.

The draft may run a little over the cap on terms. While it does, every term pays a rising rent,
so that weak terms leave and pairs merge. The best draft of each size is remembered on the way.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from evorisk.arrays import Floats
from evorisk.evolution.loop import evolve
from evorisk.expressions.interpreter import to_blocks
from evorisk.expressions.programs import Program, variable
from evorisk.models.formula.breeding import Breeder
from evorisk.models.formula.charges import Charges
from evorisk.models.formula.draft import Draft, Problem
from evorisk.models.formula.score_test import ScoreTest
from evorisk.models.formula.terms import neighbours

_HEADROOM = 6  # terms over the cap
_RENT_STEP = 1.2
_ELITES = 32
_MOVES = 6  # refits in a generation
_LEAST_GAIN = 0.2  # in the charges' unit
_TRIES_PER_INPUT = 100  # candidates with no move, which few inputs exhaust sooner
_EXAMPLES = 128
_POLISHES = 3


@dataclass(frozen=True)
class Record:
    """A draft without its rows. `objective` is its loss plus its charges, with no rent."""

    terms: tuple[Program, ...]
    weights: Floats
    objective: float


@dataclass(frozen=True)
class _Standing:
    """A draft, and all that candidates are judged by while it stands."""

    draft: Draft
    charges: Charges
    test: ScoreTest
    is_full: bool

    def gains(self, programs: Sequence[Program]) -> Floats:
        """Return each program's net gain if added (column 0) or put in the place of each term."""
        gains = self.test.gains(programs) - self.charges.each(programs)[:, np.newaxis]
        return gains - self.charges.tolls(programs, self.draft.terms)

    def fitness(self, programs: Sequence[Program]) -> Floats:
        """Rank useful moves first, and the rest by the news that they bring.

        Ranked by their best move alone, idle copies of present terms would fill the population.
        """
        gains = self.gains(programs)
        best = gains[:, self.is_full :].max(axis=1)
        return np.where(best > _LEAST_GAIN * self.charges.unit, best, np.minimum(gains[:, 0], 0))


class TermSearch:
    """A search on one table. `records` holds the best draft of each size so far."""

    def __init__(
        self,
        problem: Problem,
        breeder: Breeder,
        charges: Charges,
        seed: int,
        start: Sequence[Program],
    ) -> None:
        self.records: dict[int, Record] = {}
        self._problem, self._breeder, self._charges = problem, breeder, charges
        self._rules, self._rng = charges.rules, Random(seed)
        self._founders = [variable(index) for index in dict.fromkeys(breeder.vocabulary.deck)]
        self._blocks = to_blocks(problem.inputs, np.arange(len(problem.targets)))
        weights, share = np.zeros(1 + len(start)), problem.targets.mean()
        weights[0] = np.log(share / (1 - share))
        self._first = problem.draft(start, weights)
        self._record(self._first)

    @property
    def best(self) -> Record:
        return min(self.records.values(), key=lambda record: record.objective)

    def restored(self, record: Record) -> Draft:
        return self._problem.draft(record.terms, record.weights)

    def begin(self, pool: Executor) -> None:
        """Add the plain inputs that pay, the best first."""
        # The first calls may compile. On the pool, Ctrl-C cannot land inside the compiler.
        pool.submit(self._adopt, self._first, self._charges).result()
        pool.submit(self._improve, self._founders, self._rules.max_terms).result()

    def run(self, population_size: int, patience: int, pool: Executor) -> Iterator[Draft]:
        """Yield the draft after each generation, until `patience` of them gain nothing."""
        if not (founders := self._founders):
            return
        patience = min(patience, 2 + _TRIES_PER_INPUT * len(founders) // population_size)
        idle, standing, breeder = 0, self._standing, self._next_breeder()
        generations = evolve(
            founders,
            lambda parents, count, rng: [breeder.child(parents, rng) for _ in range(count)],
            lambda programs: standing.fitness(programs),
            size=population_size,
            elites=min(_ELITES, population_size // 4),
            rng=Random(self._rng.random()),
            pool=pool,
            distinct=True,
            shifting=True,
        )
        generation = next(generations)
        while idle < patience or len(standing.draft.terms) > self._rules.max_terms:
            job = pool.submit(self._step, generation.individuals[:_ELITES])
            try:
                generation = next(generations)
            finally:
                breeder = job.result()
            idle = idle + 1 if self._standing.draft is standing.draft else 0
            standing = self._standing
            yield standing.draft

    def polish(self) -> None:
        """Tune and simplify the best formula's terms."""
        self._eliminate(self._standing.draft, self._rules.max_terms)
        self._adopt(_pruned(self.restored(self.best), self._charges), self._charges, headroom=0)
        for _ in range(_POLISHES):
            before = self._standing.draft
            drafts = (near for term in self._next_breeder().terms for near in neighbours(term))
            nearby = dict.fromkeys(self._breeder.admitted(d, self._rng) for d in drafts)
            self._improve([term for term in nearby if term], self._rules.max_terms, headroom=0)
            if self._standing.draft is before:
                break

    def shorten(self) -> None:
        """Record a formula of each size below the best one's."""
        self._eliminate(self.restored(self.best), 0)

    def _step(self, candidates: Sequence[Program]) -> Breeder:
        self._improve(candidates, _MOVES)
        self._set_rent()
        return self._next_breeder()

    def _set_rent(self) -> None:
        draft, charges = self._standing.draft, self._standing.charges
        excess = len(draft.terms) - self._rules.max_terms
        if excess > 0:
            charges = replace(charges, rent=max(charges.rent, 2.0) * _RENT_STEP)
        elif excess < 0 and charges.rent:
            charges = replace(charges, rent=charges.rent / _RENT_STEP * (charges.rent > 1))
        else:
            return
        self._adopt(_pruned(draft, charges), charges)

    def _improve(
        self, candidates: Sequence[Program], moves: int, headroom: int = _HEADROOM
    ) -> None:
        for _ in range(moves):
            if not candidates:
                return
            draft, charges = self._standing.draft, self._standing.charges
            gains = self._standing.gains(candidates)
            gains[:, : self._standing.is_full] = -np.inf
            which, move = divmod(int(gains.argmax()), gains.shape[1])
            if gains[which, move] <= _LEAST_GAIN * charges.unit:
                return
            trial = _pruned(draft.changed(candidates[which], move - 1 if move else None), charges)
            if charges.total(trial) < charges.total(draft) - 0.01:
                self._adopt(trial, charges, headroom)
            useful = gains.max(axis=1) > 0
            candidates = [c for i, c in enumerate(candidates) if useful[i] and i != which]

    def _eliminate(self, draft: Draft, size: int) -> None:
        """Record what is left as the weakest term goes, again and again."""
        while len(draft.terms) > size and (worth := self._charges.worth(draft)).min() < np.inf:
            draft = draft.changed(None, int(worth.argmin()))
            self._record(draft)

    def _next_breeder(self) -> Breeder:
        """Cuts are taken from example rows, so draw those where the draft is most wrong."""
        draft, problem = self._standing.draft, self._problem
        errors = np.cumsum(np.abs(problem.targets - draft.fit.risks))
        rows = errors.searchsorted([self._rng.random() * errors[-1] for _ in range(_EXAMPLES)])
        vocabulary = replace(self._breeder.vocabulary, examples=problem.inputs[:, rows].T.tolist())
        own = [term for term in draft.terms if term not in self._rules.given]
        self._breeder = replace(self._breeder, vocabulary=vocabulary, terms=own)
        return self._breeder

    def _adopt(self, draft: Draft, charges: Charges, headroom: int = _HEADROOM) -> None:
        test = ScoreTest(draft, self._blocks, charges.each(draft.terms))
        is_full = len(draft.terms) >= self._rules.max_terms + headroom
        self._standing = _Standing(draft, charges, test, is_full)
        self._record(draft)

    def _record(self, draft: Draft) -> None:
        size, objective = len(draft.terms), self._charges.total(draft)
        known = self.records.get(size)
        if size <= self._rules.max_terms and (known is None or objective < known.objective):
            self.records[size] = Record(draft.terms, draft.fit.weights, objective)


def _pruned(draft: Draft, charges: Charges) -> Draft:
    """Remove terms for as long as one does not earn its charge."""
    while draft.terms and (worth := charges.worth(draft)).min() < 0:
        trial = draft.changed(None, int(worth.argmin()))
        if charges.total(trial) >= charges.total(draft):
            break
        draft = trial
    return draft
