"""The default model: a short evolved formula."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

from sklearn.utils.validation import check_is_fitted, check_scalar

from evorisk.arrays import Floats
from evorisk.columns.column import all_inputs
from evorisk.evolution.run import Run
from evorisk.evolution.threads import thread_pool
from evorisk.models.base import RiskClassifier
from evorisk.models.formula.finishing import finish
from evorisk.models.formula.formula import Formula, Step
from evorisk.models.parts import Part
from evorisk.models.sample import Sample
from evorisk.scoring.odds import risks_of


class FormulaClassifier(RiskClassifier[Formula]):
    """A logistic model whose few terms are evolved by genetic programming.

    It takes a raw pandas, polars or NumPy table, blanks and text included.

    Parameters
    ----------
    cost_ratio : float or "balanced"
        How many false alarms one missed case costs. It sets the threshold and nothing else.
        "balanced" is the number of healthy rows per case, but at least 1.
    pos_label : label, optional
        The disease. It is needed unless the costs are equal or the labels are plainly no and yes.
    max_terms : int
        A hard cap. Each term has at most 9 symbols.
    population_size, generations : int
        The search's budget. It ends early once it stops gaining.
    kinds : dict, optional
        Columns to read as "number", "category", "grade", "pressure", "date" or "ignored".
    missing : dict, optional
        Values that mean blank, such as ``{"Insulin": [0]}``.
    keep : list of str, optional
        Columns to use although they look like an ID, follow-up time or a test in second units.
    random_state : int, RandomState or None
        One seed gives one formula, at any number of threads.
    n_jobs : int, optional
        Threads; every usable core by default.

    Attributes
    ----------
    formula_ : str
        The model's exact text, with its threshold, fill values and ranges.
    n_terms_, n_symbols_ : int
    threshold_ : float
        ``1 / (1 + cost_ratio_)``.
    formulas_ : tuple of Formula
        The best formula of each size up to the chosen one; see `with_size`.
    course_ : tuple of Step
        The search's log loss and number of terms after each generation.
    columns_ : tuple of Column
        How each column is read.

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(2_000, seed=0)
    >>> X, y = table.drop("Class"), table["Class"]
    >>> model = evorisk.FormulaClassifier(cost_ratio=9, max_terms=4, random_state=0).fit(X, y)
    >>> model.n_terms_, model.threshold_, model.predict_proba(X).shape
    (4, 0.1, (2000, 2))
    """

    method, title = "formula", "Formula"

    def __init__(
        self,
        *,
        cost_ratio: float | str = 1,
        pos_label: Any = None,
        max_terms: int = 20,
        population_size: int = 512,
        generations: int = 72,
        kinds: Mapping[str, str] | None = None,
        missing: Mapping[str, Any] | None = None,
        keep: Collection[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.cost_ratio = cost_ratio
        self.pos_label = pos_label
        self.max_terms = max_terms
        self.population_size = population_size
        self.generations = generations
        self.kinds = kinds
        self.missing = missing
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def learn(self, sample: Sample, run: Run) -> Formula:
        return self._search(sample, run, every_size=False)[0][-1]

    def adopt(self, formulas: tuple[Formula, ...]) -> None:
        """Take the best formula of each size, with the last as the model."""
        self.formulas_, self.model_ = formulas, formulas[-1]
        self.importance_ = self.model_.importance

    def with_size(self, n_terms: int) -> Self:
        """Return a copy that uses the best formula of at most `n_terms` terms."""
        check_is_fitted(self)
        check_scalar(n_terms, "n_terms", Integral, min_val=0)
        shorter = copy(self)
        shorter.adopt(tuple(f for f in self.formulas_ if len(f.terms) <= n_terms))
        if len(shorter.formulas_) < len(self.formulas_):
            shorter.provenance_ = replace(self.provenance_, validation=None)
        return shorter

    @property
    def formula_(self) -> str:
        return self.text_

    @property
    def n_terms_(self) -> int:
        return len(self.model_.terms)

    @property
    def n_symbols_(self) -> int:
        return self.model_.n_symbols

    @property
    def parts_(self) -> list[Part]:
        return self.model_.parts(self.columns_)

    @property
    def details_(self) -> dict[str, Any]:
        return {"n_terms": self.n_terms_, "n_symbols": self.n_symbols_}

    def _fit(self, sample: Sample, run: Run) -> None:
        formulas, self.course_ = self._search(sample, run, every_size=True)
        self.adopt(formulas)

    def _rescale(self, intercept: float, slope: float) -> None:
        self.adopt(tuple(formula.rescaled(intercept, slope) for formula in self.formulas_))

    def _search(
        self, sample: Sample, run: Run, *, every_size: bool
    ) -> tuple[tuple[Formula, ...], tuple[Step, ...]]:
        from evorisk.models.formula.search import TermSearch  # Only fitting loads Numba.

        self._check_counts(max_terms=1, population_size=2, generations=0)
        columns, inputs = sample.columns, sample.inputs
        search = TermSearch(all_inputs(columns), inputs, sample.cases, self.max_terms, run.seed)
        with thread_pool(run.threads) as pool:

            def finished() -> tuple[Formula, ...]:
                sizes = sorted(size for size in search.records if size <= len(search.best.terms))
                records = [search.records[size] for size in (sizes if every_size else sizes[-1:])]
                return tuple(
                    pool.map(lambda r: finish(search.restored(r), columns, inputs), records)
                )

            with run.interruptible():
                for done, _ in enumerate(search.run(self.population_size, self.generations, pool)):
                    run.report((done + 1) / self.generations)
                return finished(), tuple(search.course)
            return finished(), tuple(search.course)

    def risks_from(self, inputs: Mapping[int, Floats], rows: int) -> Floats:
        return risks_of(self.model_.sum(inputs, rows))

    def _lines(self) -> list[str]:
        return self.model_.lines(self.columns_)
