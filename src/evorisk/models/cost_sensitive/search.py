"""The course of a cost-sensitive search, and what the paper records of each generation."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from typing import Generic, Protocol, Self, TypeVar

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.columns.column import input_spans
from evorisk.evolution import Generation, Individual
from evorisk.learning.fills import filled
from evorisk.learning.sample import Sample
from evorisk.models.readable import Readable
from evorisk.models.summaries import History
from evorisk.runtime.caching import cached
from evorisk.runtime.run import Run
from evorisk.runtime.waiting import ThreadPool


class Evolved(Readable, Protocol):
    def with_neutral_blanks(self, sample: Sample) -> Self:
        """Return the model with its fills. The search took each blank as its column's median."""


Model = TypeVar("Model", bound=Evolved)


@dataclass(frozen=True)
class Breeding:
    """The settings that both searches have. Each adds its own."""

    population_size: int
    crossover_rate: float
    mutation_rate: float
    tournament_size: int
    informative_blanks: bool

    @classmethod
    def of(cls, estimator: object) -> Self:
        """Take each setting from the estimator's parameter of that name."""
        return cls(*(getattr(estimator, field.name) for field in fields(cls)))


class Search(ABC, Generic[Individual, Model]):
    """A search on one sample. It remembers each generation's fittest individual."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.model_of = cached(self._finished)
        self.last: Generation[Individual]
        self._steps: list[tuple[Individual, float, float, Integers]] = []

    def run(self, generations: int, run: Run) -> Model:
        """Evolve, and return the model of the last generation's fittest individual."""
        with ThreadPool(run.threads) as pool:
            self._steps = run.follow(map(self._step, self._generations(pool)), generations + 1)
        best = self._steps[-1][0]
        self._final = run.finish(lambda: self.model_of(best).with_neutral_blanks(self.sample))
        return self._final

    def _step(
        self, generation: Generation[Individual]
    ) -> tuple[Individual, float, float, Integers]:
        self.last, costs = generation, self._costs(generation.individuals, generation.fitness)
        references = self._references(generation.individuals)
        counts = np.bincount(references, minlength=len(self.sample.inputs))
        return generation.individuals[0], costs[0], np.median(costs), counts

    def history(self, watched: Sample | None, threads: int) -> History:
        """Look back on the search. It is over, so `watched` rows cannot have steered it."""
        fittest, best, median, counts = zip(*self._steps, strict=True)

        def errors(sample: Sample) -> list[float]:
            def mse(individual: Individual) -> float:
                model = self._final if individual == fittest[-1] else self.model_of(individual)
                risks = model.risks(filled(model.fills, sample.inputs), len(sample.target))
                return float(np.mean((risks - sample.target.cases) ** 2))

            with ThreadPool(threads) as pool:
                distinct = list(dict.fromkeys(fittest))
                known = dict(zip(distinct, pool.map(mse, distinct), strict=True))
            return [known[individual] for individual in fittest]

        shares = np.array(counts) / np.maximum(np.sum(counts, axis=1, keepdims=True), 1)
        return History(
            best_cost=np.array(best).tolist(),
            median_cost=np.array(median).tolist(),
            mse=errors(self.sample),
            watched_mse=errors(watched) if watched else None,
            frequencies={
                column.name: shares[:, span].sum(axis=1).round(5).tolist()
                for column, span in input_spans(self.sample.columns)
            },
        )

    @abstractmethod
    def _generations(self, pool: Executor) -> Iterator[Generation[Individual]]: ...

    @abstractmethod
    def _costs(self, individuals: Sequence[Individual], fitness: Floats) -> Floats:
        """Return the cost of each one's errors per person: its fitness less any penalty."""

    @abstractmethod
    def _references(self, individuals: Sequence[Individual]) -> Integers:
        """Return the input of each reference that the individuals make."""

    @abstractmethod
    def _finished(self, individual: Individual) -> Model: ...
