"""What the two cost-sensitive classifiers share."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.utils.validation import check_consistent_length, column_or_1d

from evorisk.arrays import Floats
from evorisk.columns.column import all_inputs, needed_with
from evorisk.columns.encoding import encode_table
from evorisk.errors import InputError, listed
from evorisk.evolution.run import Run
from evorisk.models.base import RiskClassifier
from evorisk.models.lineage import History, Model, Search
from evorisk.models.parts import Part
from evorisk.models.sample import Sample
from evorisk.scoring.costs import resolve_cost_ratio
from evorisk.tables.frames import as_frame


class EvolvedClassifier(RiskClassifier[Model]):
    """A classifier whose fitness is the cost of its errors, so each cost gives another model."""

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
        progress: Callable[[float], None] | None = None,
        watch: tuple[Any, Any] | None = None,
    ) -> Self:
        """Evolve the model. On Ctrl-C, keep the best one so far and raise the interrupt again.

        Parameters
        ----------
        groups, progress
            As for `FormulaClassifier`.
        watch : a table and its labels, optional
            Rows whose error in each generation joins `history_`. They never steer the search.
        """
        self._watch = watch
        try:
            return super().fit(X, y, groups, progress=progress)
        finally:
            del self._watch  # A fitted model holds no one's rows.

    def learn(self, sample: Sample, run: Run) -> Model:
        return self.search(sample, run).run(self.generations, run)

    def search(self, sample: Sample, run: Run) -> Search[Any, Model]:
        """Set up the search on rows that are already encoded."""
        self._check_counts(population_size=2, generations=0, tournament_size=1)
        self._check_between(0, 1, "crossover_rate", "mutation_rate")
        return self._search(sample, resolve_cost_ratio(self.cost_ratio, sample.cases), run)

    def columns_read(self, model: Model) -> set[str]:
        entries = all_inputs(self.columns_)
        return {entries[index].column for index in model.inputs}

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
    def parts_(self) -> list[Part]:
        return self.model_.parts(self.columns_)

    @property
    def details_(self) -> dict[str, Any]:
        return {"history": asdict(self.record_)}

    @abstractmethod
    def _search(self, sample: Sample, cost_ratio: float, run: Run) -> Search[Any, Model]: ...

    def _fit(self, sample: Sample, run: Run) -> None:
        watched, search = self._watched(), self.search(sample, run)
        self.model_ = search.run(self.generations, run)
        self.importance_ = run.finish(lambda: self._importance(self.model_, sample))
        if not run.scratch:
            self.record_ = run.finish(lambda: search.history(watched, run.threads))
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
        return Sample(self.columns_, inputs, y == self.pos_label_, np.arange(len(y)))

    def risks_from(self, inputs: Mapping[int, Floats], rows: int) -> Floats:
        return self.model_.risks(inputs, rows)

    def _lines(self) -> list[str]:
        return self.model_.lines(self.columns_, self.threshold_)
