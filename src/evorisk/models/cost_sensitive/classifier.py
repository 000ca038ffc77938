"""What the two cost-sensitive classifiers share."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, ClassVar, Self

import polars as pl
from sklearn.utils.validation import check_consistent_length, column_or_1d

from evorisk.columns.column import needed_with
from evorisk.columns.encoding import encode_table
from evorisk.errors import InputError, listed
from evorisk.learning.sample import RawSample, Sample
from evorisk.metrics.costs import resolve_cost_ratio
from evorisk.models.classifier import RiskClassifier
from evorisk.models.cost_sensitive.search import Model, Search
from evorisk.models.parameters import Rules, between, flag, whole
from evorisk.models.readable_classifier import ReadableClassifier
from evorisk.models.summaries import History, SearchCurves
from evorisk.outcomes.target import Target
from evorisk.runtime.run import Run
from evorisk.tables.frames import as_frame


class CostSensitiveClassifier(ReadableClassifier[Model]):
    """A classifier whose fitness is the cost of its errors, so each cost gives another model."""

    stored: ClassVar[tuple[str, ...]] = ("model_", "importance_", "record_")
    rules: ClassVar[Rules] = {
        **RiskClassifier.rules,
        "population_size": whole(2),
        "generations": whole(0),
        "tournament_size": whole(1),
        "informative_blanks": flag,
        "crossover_rate": between(0, 1),
        "mutation_rate": between(0, 1),
    }

    population_size: int
    generations: int
    record_: History
    _watch: tuple[Any, Any] | None = None

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        time: Any = None,
        competing: Any = None,
        sample_weight: Any = None,
        progress: Callable[[float], None] | None = None,
        watch: tuple[Any, Any] | None = None,
    ) -> Self:
        """Evolve the model. On Ctrl-C, keep the best one so far and raise the interrupt again.

        Parameters
        ----------
        groups, time, competing, sample_weight, progress
            As for `FormulaClassifier`.
        watch : a table and its labels, optional
            Rows whose error in each generation joins `history_`. They never steer the search.
        """
        self._watch = watch
        try:
            return super().fit(
                X,
                y,
                groups,
                time=time,
                competing=competing,
                sample_weight=sample_weight,
                progress=progress,
            )
        finally:
            del self._watch  # A fitted model holds no one's rows.

    def learn(self, sample: Sample, run: Run) -> Model:
        return self.search(sample, run).run(self.generations, run)

    def search(self, sample: Sample, run: Run) -> Search[Any, Model]:
        """Set up the search on rows that are already encoded."""
        return self._search(sample, resolve_cost_ratio(self.cost_ratio, sample.target), run)

    def is_steered_by_cost(self) -> bool:
        return True

    def fit_watching(self, sample: RawSample, watched: RawSample, run: Run) -> History:
        self._watch = (watched.table, watched.target.cases.astype(int))
        try:
            super().fit_watching(sample, watched, run)
        finally:
            del self._watch
        return self.record_

    @property
    def history_(self) -> pl.DataFrame:
        """Each generation's `best_cost`, `median_cost`, `mse` and, if any, `watched_mse`."""
        curves = {name: v for name, v in vars(self.record_).items() if isinstance(v, list)}
        return pl.DataFrame(curves).with_row_index("generation")

    @property
    def frequencies_(self) -> dict[str, float]:
        """Each column's relative frequency, as a mean over the generations."""
        return self.record_.mean_frequencies

    @property
    def frequency_history_(self) -> pl.DataFrame:
        """Each column's relative frequency, with a row for each generation."""
        return pl.DataFrame(self.record_.frequencies)

    @property
    def search_curves_(self) -> SearchCurves:
        median = ("The population's median", self.record_.median_cost)
        return SearchCurves("Cost per person", self.record_.best_cost, median)

    @property
    def details_(self) -> dict[str, Any]:
        return {"history": asdict(self.record_)}

    @abstractmethod
    def _search(self, sample: Sample, cost_ratio: float, run: Run) -> Search[Any, Model]: ...

    def _fit(self, sample: Sample, run: Run) -> None:
        watched, search = self._watched(), self.search(sample, run)
        self.model_ = search.run(self.generations, run)
        self.importance_ = run.finish(lambda: self._importance(self.model_, sample))
        if watched or not run.scratch:
            self.record_ = run.finish(lambda: search.history(watched, run.threads))
        if not run.scratch:
            run.finish(lambda: self._explore(search, run))

    def _explore(self, search: Any, run: Run) -> None:
        """Learn whatever else a finished search can tell."""

    def _watched(self) -> Sample | None:
        if self._watch is None:
            return None
        usable = {column.name for column in self.columns_ if column.inputs}
        X, positions = self._located(self._watch[0], needed_with(self.columns_, usable))
        y = column_or_1d(self._watch[1])
        check_consistent_length(X, y)
        if unknown := set(y.tolist()) - set(self.classes_.tolist()):
            raise InputError(f"watch has the labels {listed(unknown)}, which y lacks.")
        inputs = encode_table(self.columns_, as_frame(X, positions)).reshape(-1, len(y))
        return Sample(self.columns_, inputs, Target.of(y == self.pos_label_))
