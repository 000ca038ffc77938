"""The search for a formula's terms.

One population of candidate terms evolves beside one draft formula. A candidate's fitness is what
it would gain by joining the draft, or by replacing one or two of its terms. After each generation
the best few of those moves are refitted exactly, and kept if they really gain.

The draft may run a little over the cap on terms. While it does, every term pays a rising rent,
so that weak terms leave and pairs merge. The best draft of each size is remembered on the way.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

import numpy as np

from evorisk.arrays import Flags, Floats
from evorisk.columns.column import Input
from evorisk.evolution.loop import Generation, evolve
from evorisk.expressions.interpreter import to_blocks
from evorisk.expressions.programs import Program, inputs_of, variable
from evorisk.models.formula.breeding import breed
from evorisk.models.formula.draft import Draft
from evorisk.models.formula.formula import Step
from evorisk.models.formula.score_test import ScoreTest
from evorisk.models.vocabulary import CARDS_PER_INPUT, vocabulary_of

_RIDGE = 0.2
_HEADROOM = 6  # terms over the cap
_RENT_STEP = 1.2
_ELITES = 32
_MOVES = 6  # refits in a generation
_LEAST_GAIN = 0.5  # in deviance
_PATIENCE = 15  # generations with no move
_TRIES_PER_INPUT = 100  # candidates with no move, which few inputs exhaust sooner
_EXAMPLES = 128


def price(term: Program, surcharge: float) -> float:
    """Return the deviance that a term must earn: more for each further symbol and input."""
    inputs = len(set(inputs_of(term)))
    plain = 3.0 if len(term) == 1 else 4.0 + 2.5 * (len(term) - 1) + 3.0 * (inputs - 1)
    return plain + surcharge * inputs


def input_surcharge(inputs: float, cases: Flags) -> float:
    """The best of p useless inputs gains about 2 log p. Charge that as p nears the rarer class."""
    crowding = inputs / min(cases.sum(), (~cases).sum())
    return float(2 * np.log(max(inputs, 1)) * min(1, crowding) ** 2)


@dataclass(frozen=True)
class Record:
    """A draft without its rows. `objective` is its loss plus its terms' prices."""

    terms: tuple[Program, ...]
    weights: Floats
    objective: float


class TermSearch:
    """A search on one table. `records` holds the best draft of each size so far."""

    def __init__(
        self, entries: Sequence[Input], inputs: Floats, cases: Flags, max_terms: int, seed: int
    ) -> None:
        self.records: dict[int, Record] = {}
        self.course: list[Step] = []
        self._inputs, self._cases, self._max_terms = inputs, cases.astype(np.float64), max_terms
        self._vocabulary = vocabulary_of(entries, inputs, examples=inputs[:, :0])
        self._blocks = to_blocks(inputs, inputs[:, 0])
        self._surcharge = input_surcharge(len(self._vocabulary.deck) / CARDS_PER_INPUT, cases)
        self._rng, self._rent = Random(seed), 0.0
        log_odds = np.log([cases.mean() / (1 - cases.mean())])
        self._draft = Draft.of([], log_odds, inputs, self._cases, _RIDGE)
        self._record(self._draft)

    def run(self, population_size: int, generations: int, pool: Executor) -> Iterator[None]:
        """Search, and yield after each generation."""
        founders = [variable(index) for index in dict.fromkeys(self._vocabulary.deck)]
        if not founders:
            return
        # The first calls may compile. On the pool, Ctrl-C cannot land inside the compiler.
        pool.submit(self._adopt, self._draft).result()
        pool.submit(self._fitness, founders[:1]).result()
        self._improve(founders, self._max_terms)
        self._draw_examples()
        idle, elites = 0, min(_ELITES, population_size // 4)
        patience = min(_PATIENCE, 2 + _TRIES_PER_INPUT * len(founders) // population_size)
        history = evolve(
            founders,
            self._breed,
            self._fitness,
            size=population_size,
            elites=elites,
            rng=self._rng,
            pool=pool,
            distinct=True,
            shifting=True,
        )
        for generation in islice(history, generations):
            before = self._draft
            self._improve(generation.individuals[:_ELITES], _MOVES)
            self._set_rent()
            self._draw_examples()
            loss = self._draft.fit.loss / (2 * len(self._cases))
            self.course.append(Step(round(loss, 5), len(self._draft.terms)))
            yield
            idle = idle + 1 if self._draft is before else 0
            if idle >= patience and len(self._draft.terms) <= self._max_terms:
                break
        self._eliminate(self._draft)
        self._eliminate(self.restored(self.best))

    @property
    def best(self) -> Record:
        return min(self.records.values(), key=lambda record: record.objective)

    def restored(self, record: Record) -> Draft:
        return Draft.of(record.terms, record.weights, self._inputs, self._cases, _RIDGE)

    def _breed(self, parents: Generation[Program], count: int, rng: Random) -> list[Program]:
        return [breed(parents, self._draft.terms, self._vocabulary, rng) for _ in range(count)]

    def _gains(self, programs: Sequence[Program]) -> Floats:
        return self._test.gains(programs) - self._charges(programs)[:, np.newaxis]

    def _fitness(self, programs: Sequence[Program]) -> Floats:
        """Rank useful moves first, and the rest by the news that they bring.

        Ranked by their best move alone, idle copies of present terms would fill the population.
        """
        gains = self._gains(programs)
        best = gains[:, self._is_full() :].max(axis=1)
        return np.where(best > _LEAST_GAIN, best, np.minimum(gains[:, 0], 0))

    def _improve(self, candidates: Sequence[Program], moves: int) -> None:
        candidates = list(candidates)
        for _ in range(min(moves, len(candidates))):
            gains = self._gains(candidates)
            gains[:, : self._is_full()] = -np.inf
            which, move = divmod(int(gains.argmax()), gains.shape[1])
            if gains[which, move] <= _LEAST_GAIN:
                return
            replaced = move - 1 if move else None
            trial = self._pruned(self._draft.changed(self._inputs, candidates[which], replaced))
            if self._total(trial) < self._total(self._draft) - 0.01:
                self._adopt(trial)
            useful = gains.max(axis=1) > 0
            candidates = [c for i, c in enumerate(candidates) if useful[i] and i != which]
            if not candidates:
                return

    def _set_rent(self) -> None:
        excess = len(self._draft.terms) - self._max_terms
        if excess > 0:
            self._rent = max(self._rent, 2.0) * _RENT_STEP
        elif excess < 0 and self._rent:
            self._rent = self._rent / _RENT_STEP if self._rent > 1 else 0.0
        else:
            return
        self._adopt(self._pruned(self._draft))

    def _pruned(self, draft: Draft) -> Draft:
        """Remove terms for as long as one does not earn its charge."""
        while draft.terms and (worth := draft.wald - self._charges(draft.terms)).min() < 0:
            trial = draft.changed(self._inputs, None, int(worth.argmin()))
            if self._total(trial) >= self._total(draft):
                break
            draft = trial
        return draft

    def _eliminate(self, draft: Draft) -> None:
        """Record what is left as the weakest term goes, again and again."""
        while draft.terms:
            weakest = int((draft.wald - self._charges(draft.terms)).argmin())
            draft = draft.changed(self._inputs, None, weakest)
            self._record(draft)

    def _draw_examples(self) -> None:
        """Cuts are taken from example rows, so draw those where the draft is most wrong."""
        errors = np.cumsum(np.abs(self._cases - self._draft.fit.risks))
        rows = errors.searchsorted([self._rng.random() * errors[-1] for _ in range(_EXAMPLES)])
        self._vocabulary = replace(self._vocabulary, examples=self._inputs[:, rows].T.tolist())

    def _adopt(self, draft: Draft) -> None:
        self._draft = draft
        self._record(draft)
        self._test = ScoreTest(draft, self._blocks, self._charges(draft.terms))

    def _record(self, draft: Draft) -> None:
        size = len(draft.terms)
        objective = draft.fit.loss + sum(price(term, self._surcharge) for term in draft.terms)
        known = self.records.get(size)
        if size <= self._max_terms and (known is None or objective < known.objective):
            self.records[size] = Record(draft.terms, draft.fit.weights, objective)

    def _charges(self, terms: Sequence[Program]) -> Floats:
        return np.array([price(term, self._surcharge) + self._rent for term in terms])

    def _total(self, draft: Draft) -> float:
        return draft.fit.loss + float(self._charges(draft.terms).sum())

    def _is_full(self) -> int:
        return int(len(self._draft.terms) >= self._max_terms + _HEADROOM)
