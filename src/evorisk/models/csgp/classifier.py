"""Cost-sensitive genetic programming as an estimator."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

from evorisk.expressions.programs import MOST_SYMBOLS
from evorisk.learning.sample import Sample
from evorisk.models.cost_sensitive.classifier import CostSensitiveClassifier
from evorisk.models.cost_sensitive.search import Search
from evorisk.models.csgp.model import TreeModel
from evorisk.models.csgp.tree import Tree
from evorisk.models.parameters import Rules, between, one_of, whole
from evorisk.runtime.run import Run


class CSGPClassifier(TreeModel, CostSensitiveClassifier[Tree]):
    """One tree, evolved for the least total cost of its errors (Tarekegn, 2024).

    The tree gives a score, and a monotone map that is fitted afterwards turns scores into risks.

    Parameters
    ----------
    cost_ratio : float or "balanced"
        C_FN over C_FP. It steers the search, and sets the threshold.
    population_size, generations, tournament_size : int
    crossover_rate, mutation_rate : float
        Independent chances. An offspring that gets neither is a copy of its parent.
    max_depth, max_size : int
        Hard limits, in operators and in symbols.
    parsimony : float
        The penalty for a symbol, as a share of how far chance moves the total cost. With 0,
        fitness is the paper's.
    cut : "best" or "zero"
        Whether a tree's cost is counted at its best cut, or where its score passes zero.
    informative_blanks, pos_label, horizon, kinds, missing, keep, random_state, n_jobs
        As for `FormulaClassifier`.

    Attributes
    ----------
    formula_, drawing_ : str
        The exact text, and the tree drawn in characters.
    n_symbols_ : int
    history_, frequency_history_ : polars.DataFrame
        Costs and errors, and each column's relative frequency, by generation.
    frequencies_ : dict

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(2_000, seed=0)
    >>> model = evorisk.CSGPClassifier(cost_ratio=5, generations=10, max_size=15, random_state=0)
    >>> model = model.fit(table.drop("Class"), table["Class"])
    >>> model.n_symbols_ <= 15, model.history_.shape
    (True, (11, 4))
    """

    rules: ClassVar[Rules] = {
        **CostSensitiveClassifier.rules,
        "max_depth": whole(1),
        "max_size": whole(3, MOST_SYMBOLS),
        "parsimony": between(0, 100),
        "cut": one_of(("best", "zero")),
    }

    def __init__(
        self,
        *,
        cost_ratio: float | str = 1,
        pos_label: Any = None,
        horizon: float | None = None,
        population_size: int = 128,
        generations: int = 100,
        crossover_rate: float = 0.5,
        mutation_rate: float = 0.9,
        tournament_size: int = 7,
        max_depth: int = 17,
        max_size: int = 80,
        parsimony: float = 0.014,
        cut: str = "best",
        informative_blanks: bool = False,
        kinds: Mapping[str, str] | None = None,
        missing: Mapping[str, Any] | None = None,
        keep: Collection[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.cost_ratio = cost_ratio
        self.pos_label = pos_label
        self.horizon = horizon
        self.population_size = population_size
        self.generations = generations
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.tournament_size = tournament_size
        self.max_depth = max_depth
        self.max_size = max_size
        self.parsimony = parsimony
        self.cut = cut
        self.informative_blanks = informative_blanks
        self.kinds = kinds
        self.missing = missing
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def details_(self) -> dict[str, Any]:
        return {"n_symbols": self.n_symbols_, **super().details_}

    def _search(self, sample: Sample, cost_ratio: float, run: Run) -> Search[Any, Tree]:
        from evorisk.models.csgp.search import Settings, TreeSearch  # Only fitting loads Numba.

        return TreeSearch(sample, cost_ratio, Settings.of(self), run)
