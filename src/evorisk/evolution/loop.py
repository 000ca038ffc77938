"""The generation loop, for any kind of individual.

Offspring are bred and scored in litters. Each litter has a seed of its own and a fixed size, so
the result does not depend on how many threads there are, or on which one takes which litter.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Generic, TypeVar

import numpy as np

from evorisk.arrays import Floats

Individual = TypeVar("Individual", bound=Hashable)
LITTER = 64


@dataclass(frozen=True)
class Generation(Generic[Individual]):
    """Distinct individuals and their fitness, the fittest first."""

    individuals: Sequence[Individual]
    fitness: Floats

    def tournament(self, rng: Random, size: int) -> Individual:
        """Return the fittest of `size` individuals drawn at random."""
        # The least of n uniform draws is distributed as 1 - u ** (1 / n).
        place = 1 - (1 - rng.random()) ** (1 / size)
        return self.individuals[int(place * len(self.individuals))]


def evolve(
    founders: Sequence[Individual],
    breed: Callable[[Generation[Individual], Random], Individual],
    fitness: Callable[[Sequence[Individual]], Floats],
    *,
    size: int,
    elites: int,
    rng: Random,
    pool: Executor,
) -> Iterator[Generation[Individual]]:
    """Yield the founders, and then one generation after another for as long as the caller asks.

    Parameters
    ----------
    breed : makes one offspring from the last generation.
    fitness : scores a litter; higher is better. It may change between generations, so the
        elites are scored again in each.
    size : individuals in a generation, before repeats are removed.
    elites : how many of the fittest pass unchanged into the next generation.
    """

    def score(litter: Sequence[Individual]) -> dict[Individual, float]:
        distinct = list(dict.fromkeys(litter))
        return dict(zip(distinct, fitness(distinct).tolist(), strict=True))

    def raise_litter(
        parents: Generation[Individual], places: range, seed: int
    ) -> dict[Individual, float]:
        own = Random(seed)
        kept = min(elites, len(parents.individuals))
        return score([parents.individuals[i] if i < kept else breed(parents, own) for i in places])

    litters = pool.map(score, [founders[i : i + LITTER] for i in range(0, len(founders), LITTER)])
    places = [range(size)[i : i + LITTER] for i in range(0, size, LITTER)]
    while True:
        scored = {individual: value for litter in litters for individual, value in litter.items()}
        ranked = sorted(scored, key=scored.__getitem__, reverse=True)
        generation = Generation(ranked, np.array(sorted(scored.values(), reverse=True)))
        yield generation
        seeds = [rng.getrandbits(64) for _ in places]
        litters = pool.map(partial(raise_litter, generation), places, seeds)
