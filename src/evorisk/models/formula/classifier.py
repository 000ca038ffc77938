"""The default model: a short formula, with one curve for each measurement."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar

from evorisk.arrays import Floats
from evorisk.expressions.programs import variable
from evorisk.learning.prices import Prices
from evorisk.learning.sample import RawSample, Sample
from evorisk.metrics.costs import resolve_cost_ratio
from evorisk.models.classifier import RiskClassifier
from evorisk.models.formula.constraints import (
    Constraints,
    check_monotone,
    check_operators,
)
from evorisk.models.formula.formula import Formula, Found
from evorisk.models.formula.model import FormulaModel
from evorisk.models.parameters import Rules, between, flag, optional, prices, whole
from evorisk.models.readable_classifier import ReadableClassifier
from evorisk.models.summaries import SearchCurves
from evorisk.runtime.run import Run


class FormulaClassifier(FormulaModel, ReadableClassifier[Formula]):
    """A logistic or Cox model with one curve for each measurement, and a few evolved interactions.

    It takes a raw pandas, polars or NumPy table, blanks and text included.

    Parameters
    ----------
    cost_ratio : float or "balanced"
        How many false alarms one missed case costs. Without `prices`, it only sets the threshold.
        "balanced" is the number of healthy rows per case, but at least 1.
    pos_label : label, optional
        The disease. Unless the labels are plainly no and yes, it is needed for unequal costs, and
        for all but scikit-learn's own methods.
    horizon : float, optional
        The time by which the risk holds, in the unit of the `time` that `fit` is then given.
    max_columns : int, optional
        The most measurements: by default 15, or as many as `force_in` and `terms` need.
    max_terms, max_symbols : int, optional
        Hard caps on the formula's lines, and on its columns, constants and operators.
    force_in, ban : list of str, optional
        Columns that the formula must use, and must not.
    operators : list of str, optional
        Those that terms may have, of ``- * / log sqrt max min > and``. Bends need max and min.
    monotone : dict, optional
        Columns that only raise or only lower the risk, such as ``{"age": "raises"}``.
    terms : list of str, optional
        Terms that the formula must have, such as ``"waist_cm / height_cm"``.
    prices : dict, optional
        As for `CSGAClassifier`, but other columns are free. They are weighed at `cost_ratio`.
    informative_blanks : bool
        Whether the fact that a test was not done may count as evidence.
    population_size, generations : int
        The budget for evolving interactions and rules. It ends early once it stops gaining.
    max_seconds : float, optional
        Ends the search after the step that passes it. One seed may then give other formulas.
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
    sizes_ : polars.DataFrame
        The best formula of each size up to the chosen one; see `with_size`.
    course_ : tuple of Step
        The search's log loss and number of terms after each step.
    ethnicity_ : str or None
        The column that the formula uses and that is the ethnicity.
    columns_ : tuple of Column
        How each column is read.

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(2_000, seed=0)
    >>> X, y = table.drop("Class"), table["Class"]
    >>> model = evorisk.FormulaClassifier(cost_ratio=9, max_terms=4, random_state=0).fit(X, y)
    >>> model.n_terms_, model.threshold_, model.risks(X).shape
    (4, 0.1, (2000,))
    """

    stored = (*FormulaModel.stored, "course_")
    needs_plain_cases = False
    rules: ClassVar[Rules] = {
        **RiskClassifier.rules,
        "max_terms": optional(whole(1)),
        "max_symbols": optional(whole(1)),
        "max_columns": optional(whole(1)),
        "operators": optional(check_operators),
        "monotone": optional(check_monotone),
        "prices": optional(prices),
        "informative_blanks": flag,
        "population_size": whole(2),
        "generations": whole(0),
        "max_seconds": optional(between(0.001, 1e9)),
    }

    def __init__(
        self,
        *,
        cost_ratio: float | str = 1,
        pos_label: Any = None,
        horizon: float | None = None,
        max_terms: int | None = None,
        max_symbols: int | None = None,
        max_columns: int | None = None,
        force_in: Collection[str] | None = None,
        ban: Collection[str] | None = None,
        operators: Collection[str] | None = None,
        monotone: Mapping[str, str | int] | None = None,
        terms: Collection[str] | None = None,
        prices: Prices | None = None,
        informative_blanks: bool = False,
        population_size: int = 128,
        generations: int = 100,
        max_seconds: float | None = None,
        kinds: Mapping[str, str] | None = None,
        missing: Mapping[str, Any] | None = None,
        keep: Collection[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.cost_ratio = cost_ratio
        self.pos_label = pos_label
        self.horizon = horizon
        self.max_terms = max_terms
        self.max_symbols = max_symbols
        self.max_columns = max_columns
        self.force_in = force_in
        self.ban = ban
        self.operators = operators
        self.monotone = monotone
        self.terms = terms
        self.prices = prices
        self.informative_blanks = informative_blanks
        self.population_size = population_size
        self.generations = generations
        self.max_seconds = max_seconds
        self.kinds = kinds
        self.missing = missing
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def learn(self, sample: Sample, run: Run, *, teacher: bool = True) -> Formula:
        return self._search(sample, run, every_size=False, teacher=teacher).formulas[-1]

    def sizes_to_validate(self) -> list[int]:
        return list(range(len(self.formulas_[0].terms), self.n_terms_ + 1))

    def scores_by_size(self, sizes: Sequence[int], train: Sample, test: Sample) -> list[Floats]:
        """Use the search's best formula of each size."""
        least = len(self.formulas_[0].terms)
        return [self.with_size(max(size, least)).model_.scores(test.inputs) for size in sizes]

    def columns_to_validate(self) -> list[int]:
        """List the numbers of measurements at which to validate, beyond the cap too."""
        least, used = (self._count(formula) for formula in (self.formulas_[0], self.model_))
        constraints = Constraints(self, self.columns_)
        cap, usable = constraints.max_columns, map(variable, constraints.inputs)
        most = constraints.columns_of(usable).bit_count()
        more = (min(count, most) for count in (cap, cap + (cap + 2) // 3, 2 * cap))
        return sorted({*range(least, used + 1), *more})

    def scores_by_columns(self, counts: Sequence[int], train: Sample, test: Sample) -> list[Floats]:
        """Score the `test` rows by the best formula with at most each number of measurements.

        Beyond this formula's own number, measurements are added to it on the `train` rows.
        """
        from evorisk.models.formula.fitting import longer_formulas

        formulas = list(self.formulas_)
        if more := [count for count in counts if count > self._count(self.model_)]:
            wider = FormulaClassifier(**self.get_params(deep=False)).set_params(
                max_columns=max(more), max_terms=None, max_symbols=None, terms=None, force_in=None
            )
            constraints = Constraints(wider, self.columns_)
            constraints.given = tuple(term.program for term in self.model_.terms)
            formulas += longer_formulas(train, constraints, more)
        within = ([f for f in formulas if self._count(f) <= count] for count in counts)
        return [(found or formulas[:1])[-1].scores(test.inputs) for found in within]

    @property
    def search_curves_(self) -> SearchCurves:
        return SearchCurves(
            "Log loss",
            best=[step.log_loss for step in self.course_],
            terms=[step.terms for step in self.course_],
            note="The first steps each add a measurement. On a small table it starts twice.",
        )

    @property
    def details_(self) -> dict[str, Any]:
        return {"n_terms": self.n_terms_, "n_symbols": self.n_symbols_}

    def _fit_raw(self, sample: RawSample, run: Run) -> None:
        formulas, self.course_, self._used_teacher = self._search(sample, run, every_size=True)
        self._adopt(formulas)

    def _facts(self, sample: RawSample, run: Run) -> dict[str, Any]:
        return super()._facts(sample, run) | {"used_teacher": self._used_teacher}

    def _treats_classes_alike(self) -> bool:
        return super()._treats_classes_alike() and not self.monotone

    def _rescale(self, intercept: float, slope: float) -> None:
        self._adopt(tuple(formula.rescaled(intercept, slope) for formula in self.formulas_))

    def _search(
        self, sample: Sample | RawSample, run: Run, *, every_size: bool, teacher: bool = True
    ) -> Found:
        from evorisk.models.formula.fitting import fit_formulas  # Only fitting loads Numba.
        from evorisk.models.formula.search.stages import Budget

        budget = Budget(self.population_size, self.generations, self.max_seconds, teacher)
        constraints = Constraints(self, sample.columns)
        ratio = resolve_cost_ratio(self.cost_ratio, sample.target)
        return fit_formulas(sample, constraints, budget, ratio, run, every_size=every_size)
