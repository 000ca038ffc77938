"""The search for one tree, by tournaments, subtree crossover, mutation and reproduction.

This is tree-based genetic programming (Koza, 1992), with the total cost of a tree's errors as its
fitness (Tarekegn, 2024). Each offspring starts from the winner of a tournament, may get a subtree
of a second winner, and may then be mutated. The two fittest pass on unchanged, and a complexity
penalty for each symbol holds back bloat.
"""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from random import Random

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.columns.column import input_ranges
from evorisk.evolution import Generation, evolve
from evorisk.expressions.interpreter import pack_codes
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import Program, depth_of
from evorisk.expressions.simplification import simplified
from evorisk.learning.sample import Sample, subsample
from evorisk.models.cost_sensitive.search import Breeding, Search
from evorisk.models.csgp.fitness import by_class, total_costs
from evorisk.models.csgp.leaves import Leaves
from evorisk.models.csgp.nodes import Fork, Leaf, Node
from evorisk.models.csgp.tree import Tree
from evorisk.runtime.run import Run

_OPERATORS = (*[Op.ADD] * 12, Op.MULTIPLY, Op.MAX, Op.MIN)  # Leaves carry their own signs.
_SUBTREE, _GRAFT, _PRUNE = 0.1, 0.3, 0.1  # of the mutations; the rest vary a leaf
_ELITES, _BATCH = 2, 32
_MOST_ROWS = 200_000  # on which trees are scored. The best is calibrated on all.
_TRIES = 4


@dataclass(frozen=True)
class Settings(Breeding):
    max_depth: int
    max_size: int
    parsimony: float
    cut: str


class TreeSearch(Search[Node, Tree]):
    def __init__(self, sample: Sample, cost_ratio: float, settings: Settings, run: Run) -> None:
        super().__init__(sample)
        self._settings, self._rng = settings, Random(run.seed)
        chosen, offset = subsample(sample.target, _MOST_ROWS, run.seed)
        self._rows = by_class(sample.inputs, sample.target.cases, chosen, run.threads)
        drawn = sample.target[chosen]
        # A drawn non-case stands for `_scale` rows, and a case for exp(offset) times as many.
        self._scale = sample.target.n_non_cases / max(drawn.n_non_cases, 1)
        self._cost_ratio = cost_ratio = cost_ratio * math.exp(offset)
        self._leaves = Leaves(
            sample, settings.cut == "zero", settings.informative_blanks, self._rng
        )
        # Chance moves a total cost by about the root of the sum of its errors' squared costs.
        blind = min(cost_ratio * drawn.n_cases, drawn.n_non_cases)
        self._penalty = settings.parsimony * float(blind * max(cost_ratio, 1)) ** 0.5

    def fitness(self, trees: Sequence[Node]) -> Floats:
        """Return minus each tree's total cost, less the penalty for its symbols."""
        packed = pack_codes([tree.code for tree in trees])
        costs = total_costs(packed, self._rows, self._cost_ratio, self._settings.cut == "zero")
        return np.asarray(-costs - self._penalty * np.diff(packed.starts))

    def _generations(self, pool: Executor) -> Iterator[Generation[Node]]:
        size, rng = self._settings.population_size, self._rng
        initial = [self._initial_tree(1 + index % 3, rng) for index in range(size)]
        return evolve(
            initial,
            self._breed,
            self.fitness,
            size=size,
            elites=_ELITES,
            rng=rng,
            pool=pool,
            batch_size=_BATCH,
        )

    def _initial_tree(self, depth: int, rng: Random) -> Node:
        for shallower in range(depth, -_TRIES, -1):
            if self._fits(tree := self._grown(shallower, rng)):
                return tree
        return Leaf(1.0, ())

    def _grown(self, depth: int, rng: Random) -> Node:
        if depth <= 0:
            return self._leaves.new(rng)
        left, right = self._grown(depth - 1, rng), self._grown(rng.randrange(depth), rng)
        return Fork(rng.choice(_OPERATORS), left, right)

    def _breed(self, parents: Generation[Node], count: int, rng: Random) -> list[Node]:
        return [self._offspring(parents, rng) for _ in range(count)]

    def _offspring(self, parents: Generation[Node], rng: Random) -> Node:
        """Cross, then perhaps mutate. With neither, or past a limit, the mother is reproduced."""
        settings = self._settings
        mother = parents.tournament(rng, settings.tournament_size)
        crossing = rng.random() < settings.crossover_rate
        mutating = rng.random() < settings.mutation_rate
        for _ in range(_TRIES):
            child = mother
            if crossing:
                father = parents.tournament(rng, settings.tournament_size)
                child = _crossed(mother, father, rng)
            if self._fits(child := self._mutated(child, rng) if mutating else child):
                return child
        return mother

    def _mutated(self, tree: Node, rng: Random) -> Node:
        draw, site = rng.random(), int(rng.random() * tree.sites)
        if draw < _SUBTREE:
            return tree.changed(site, lambda _: self._grown(rng.randrange(2), rng))
        if draw < _SUBTREE + _GRAFT:
            return tree.changed(
                site, lambda part: Fork(rng.choice(_OPERATORS), part, self._leaves.new(rng))
            )
        if draw < _SUBTREE + _GRAFT + _PRUNE:
            return tree.changed(site, lambda part: _pruned(part, rng))
        return tree.changed(site - site % 2, lambda leaf: self._varied(leaf, rng))

    def _varied(self, leaf: Node, rng: Random) -> Node:
        assert isinstance(leaf, Leaf)
        return self._leaves.varied(leaf, rng)

    def _fits(self, tree: Node) -> bool:
        return tree.size <= self._settings.max_size and tree.depth <= self._settings.max_depth

    def _costs(self, individuals: Sequence[Node], fitness: Floats) -> Floats:
        sizes = np.array([tree.size for tree in individuals])
        return np.asarray(
            self._scale * (-fitness - self._penalty * sizes) / len(self.sample.target)
        )

    def _references(self, individuals: Sequence[Node]) -> Integers:
        ops, numbers = pack_codes([tree.code for tree in individuals]).symbols.T
        return np.asarray(numbers[ops == Op.INPUT], np.int64)

    def _finished(self, individual: Node) -> Tree:
        program: Program = individual.program
        brief = simplified(program, input_ranges(self.sample.columns))
        if len(brief) <= len(program) and depth_of(brief) <= self._settings.max_depth:
            program = brief
        return Tree.calibrated(program, self.sample)


def _crossed(mother: Node, father: Node, rng: Random) -> Node:
    graft = father.at(int(rng.random() * father.sites))
    return mother.changed(int(rng.random() * mother.sites), lambda _: graft)


def _pruned(tree: Node, rng: Random) -> Node:
    return rng.choice((tree.left, tree.right)) if isinstance(tree, Fork) else tree
