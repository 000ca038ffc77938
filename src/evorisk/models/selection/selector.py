"""The genetic selector of columns.

This is the wrapper method of Tan and others (2022). An individual is a subset of the columns, and
its fitness is the cross-validated score of a model that has only those. Subsets are bred for a
fixed number of generations, and each distinct one is scored once.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from numbers import Integral
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils.validation import check_is_fitted

from evorisk.arrays import Flags, Floats
from evorisk.columns.column import Column, input_spans, needed_with
from evorisk.errors import InputError, Option, choice, listed
from evorisk.evolution import Generation, evolve
from evorisk.learning.sample import MOST_ROWS, Sample, subsample
from evorisk.learning.sklearn_models import seeded
from evorisk.models.estimator import TableEstimator
from evorisk.models.parameters import Rules, between, one_of, optional, whole
from evorisk.models.selection.genes import ALGORITHMS, Genome, Subset
from evorisk.models.selection.selection import Selection
from evorisk.runtime.run import Run
from evorisk.runtime.waiting import ThreadPool
from evorisk.tables.spelling import each_spelled, require_column

if TYPE_CHECKING:
    from evorisk.models.selection.fitness import Fitness

_SELECTORS: dict[str, dict[str, Any]] = {
    "cautious": {"caution": 2.0, "generations": 15},
    "elitist": {},
    "paper": {"algorithm": "paper"},
}


def _folds_or_splitter(name: Option, value: Any) -> None:
    if isinstance(value, Integral):
        whole(2)(name, value)


class GeneticSelector(SelectorMixin, TableEstimator):
    """Chooses columns by a genetic algorithm. A column goes in or out with all its levels.

    It takes a raw pandas, polars or NumPy table, and returns the chosen columns as they came.

    Parameters
    ----------
    estimator : scikit-learn estimator, optional
        Judges each subset, on filled and z-scored inputs. By default, a compiled decision tree.
    scoring : str or callable, optional
        Any scikit-learn scorer. By default it is F1 for the paper's algorithm. For the elitist one
        it is the mean Brier score of the tree and a linear model, or else the estimator's `score`.
    algorithm : "elitist" or "paper"
        Tournaments, uniform crossover and two elites; or the roulette of Tan and others (2022).
    population_size : int
    generations : int, optional
        30 by default, and 100 for the paper's algorithm.
    max_depth : int or None
        Of the compiled tree.
    cv : int or scikit-learn splitter
        Stratified folds keep `groups` whole, and shrink to what the rarer class allows.
    force_in : list of str, optional
        Columns that every subset has.
    max_columns : int, optional
        A hard cap.
    caution : float
        How far large subsets are favoured. Keeping them all adds about this many standard
        errors to the fitness, ``caution * sqrt(abs(fitness) / rows)``, and fewer in proportion.
    pos_label, horizon, kinds, missing, keep, random_state, n_jobs
        As for `FormulaClassifier`.

    Attributes
    ----------
    selected_ : list of str
    history_ : polars.DataFrame
        Each generation's `best`, `mean` and `worst` fitness, and the size of its best subset.
    frequencies_ : dict
        The share of all individuals that had each column, the highest first.

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(2_000, seed=0)
    >>> selector = evorisk.GeneticSelector(force_in=["Sex"], max_columns=5, random_state=0)
    >>> chosen = selector.fit_transform(table.drop("Class"), table["Class"])
    >>> chosen.width <= 5, {"Sex", "GLU"} <= set(chosen.columns)
    (True, True)
    """

    rules: ClassVar[Rules] = {
        **TableEstimator.rules,
        "algorithm": one_of(ALGORITHMS),
        "population_size": whole(2),
        "generations": optional(whole(0)),
        "max_depth": optional(whole(1)),
        "cv": _folds_or_splitter,
        "max_columns": optional(whole(1)),
        "caution": between(0, 1_000),
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        scoring: Any = None,
        algorithm: str = "elitist",
        population_size: int = 20,
        generations: int | None = None,
        max_depth: int | None = 6,
        cv: Any = 5,
        force_in: Collection[str] | None = None,
        max_columns: int | None = None,
        caution: float = 0.0,
        pos_label: Any = None,
        horizon: float | None = None,
        kinds: Mapping[str, str] | None = None,
        missing: Mapping[str, Any] | None = None,
        keep: Collection[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.scoring = scoring
        self.algorithm = algorithm
        self.population_size = population_size
        self.generations = generations
        self.max_depth = max_depth
        self.cv = cv
        self.force_in = force_in
        self.max_columns = max_columns
        self.caution = caution
        self.pos_label = pos_label
        self.horizon = horizon
        self.kinds = kinds
        self.missing = missing
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def select(self, sample: Sample, run: Run) -> Selection:
        """Search among columns that are already encoded."""
        algorithm = ALGORITHMS[self.algorithm]
        names = [column.name for column in sample.columns]
        forced = [require_column(name, names, "force_in") for name in each_spelled(self.force_in)]
        spans = dict(input_spans(sample.columns))
        genome = self._genome(sample.columns, list(spans), forced)
        if genome is None:
            return Selection.of(sample.columns, forced, [], [])
        scoring = self.scoring or algorithm.scoring
        # Another score may depend on the share of cases, and a splitter on the rows' positions.
        is_default = scoring is None and self.estimator is None and isinstance(self.cv, Integral)
        if is_default and len(sample.target) > MOST_ROWS:
            sample = sample.rows(subsample(sample.target, MOST_ROWS, run.seed)[0])
        judge = self._fitness(sample, run.seed, scoring)
        positions = [np.arange(span.start, span.stop) for span in spans.values()]

        @cache
        def fitness(subset: Subset) -> float:
            members = genome.members(subset)
            value = judge(np.concatenate([positions[i] for i in members]))
            error = math.sqrt(abs(value) / len(sample.target))
            return value + self.caution * error * len(members) / len(spans)

        def score(subsets: Sequence[Subset]) -> Floats:
            return np.array([fitness(subset) for subset in subsets])

        def breed(parents: Generation[Subset], count: int, rng: Random) -> list[Subset]:
            return [genome.mended(s, rng) for s in algorithm.pair(parents, len(spans), rng)[:count]]

        rng, size = Random(run.seed), int(self.population_size)
        full = [2 ** len(spans) - 1] if algorithm.starts_with_all else []
        subsets = [rng.getrandbits(len(spans)) for _ in range(size - len(full))] + full
        initial = [genome.mended(subset, rng) for subset in subsets]
        generations = algorithm.generations if self.generations is None else self.generations
        with ThreadPool(run.threads) as pool:
            elites = algorithm.elites
            search = evolve(
                initial, breed, score, size=size, elites=elites, rng=rng, pool=pool, batch_size=2
            )
            history = run.follow(search, generations + 1)
        return Selection.of(sample.columns, forced, [column.name for column in spans], history)

    def transform(self, X: Any) -> Any:
        """Return the chosen columns, in the same kind of table."""
        check_is_fitted(self)
        X, positions = self._located(X, self.selected_)
        chosen = _safe_indexing(X, list(positions.values()), axis=1)
        if hasattr(chosen, "columns") and self.has_names:
            chosen.columns = self.selected_  # They may have come in another letter case.
        return chosen

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _fit(self, sample: Sample, run: Run) -> None:
        selection = self.select(sample, run)
        if not selection.names:
            raise InputError("No column is left to choose from: each is constant, or no predictor.")
        self.selected_, self.frequencies_ = list(selection.names), selection.frequencies
        self.history_ = selection.history

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.array([column.name in self.selected_ for column in self.columns_])

    def _genome(
        self, columns: Sequence[Column], candidates: list[Column], forced: list[str]
    ) -> Genome | None:
        """Return the subsets that are allowed, or None if there is nothing to choose."""
        most = len(columns) if self.max_columns is None else self.max_columns
        if len(needed := needed_with(columns, forced)) > most:
            raise InputError(f"force_in needs {listed(needed)}, which is over max_columns={most}.")
        widths = [len({column.name, column.partner} - {None, *needed}) for column in candidates]
        most -= len(needed)
        if not any(width <= most for width in widths):
            return None
        bits = sum(1 << i for i, column in enumerate(candidates) if column.name in forced)
        return Genome(widths, bits, most)

    def _fitness(self, sample: Sample, seed: int, scoring: Any) -> "Fitness":
        from evorisk.models.selection import fitness  # Only fitting loads Numba.

        if isinstance(self.cv, Integral):
            splits = sample.splits(int(self.cv), seed)
        else:
            splitter = check_cv(self.cv)
            grouped = splitter.get_metadata_routing().consumes("split", ["groups"])
            groups = sample.target.groups if grouped else None
            splits = [
                (np.arange(len(sample.target))[train], np.arange(len(sample.target))[test])
                for train, test in splitter.split(sample.inputs.T, sample.target.cases, groups)
            ]
        if self.estimator is not None:
            return fitness.estimator_fitness(sample, splits, seeded(self.estimator, seed), scoring)
        depth = len(sample.target) if self.max_depth is None else int(self.max_depth)
        if scoring is None:
            return fitness.steady_fitness(sample, splits, depth)
        return fitness.tree_fitness(sample, splits, depth, scoring)


def named_selector(name: str) -> GeneticSelector:
    return GeneticSelector(**choice("selector", name, _SELECTORS))
