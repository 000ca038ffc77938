"""Cross-validation of the whole procedure, from raw cells to risks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Integers
from evorisk.cohorts.cohort import Cohort
from evorisk.glm.odds import prevalence_shift
from evorisk.learning.sample import MOST_ROWS
from evorisk.metrics.held_out import HeldOut, held_out
from evorisk.models.classifier import RiskClassifier
from evorisk.runtime.run import Run
from evorisk.validation.against import ScoreRisks
from evorisk.validation.baselines import baselines_of
from evorisk.validation.effects import TermKey, term_keys
from evorisk.validation.folds import TRAINING_ONLY
from evorisk.validation.procedure import Procedure, finished
from evorisk.validation.splitting import Fold, fit_and_score, in_row_order, over_folds


@dataclass(frozen=True)
class Validation:
    """Risks for rows that the model which scored them had not seen. It is never written out.

    Attributes
    ----------
    tested : those rows' positions in the cohort.
    baselines : each baseline's risks.
    by_size : for each size, what ranks the rows in a model cut down to it.
    by_columns : likewise for each number of measurements, where the method can go beyond its own.
    without_ethnicity : the risks with that column blank, if the model uses it.
    recurrence : how many of the folds' models have each term.
    scores : those that the model is held against.
    """

    tested: Integers
    rows: HeldOut
    risks: Floats
    baselines: dict[str, Floats] = field(default_factory=dict)
    by_size: dict[int, Floats] = field(default_factory=dict)
    by_columns: dict[int, Floats] = field(default_factory=dict)
    without_ethnicity: Floats | None = None
    recurrence: Counter[TermKey] | None = None
    scores: list[ScoreRisks] = field(default_factory=list)


@dataclass(frozen=True)
class _FoldResult:
    thresholds: Floats
    risks: Floats
    baselines: dict[str, Floats]
    by_size: dict[int, Floats]
    by_columns: dict[int, Floats]
    without_ethnicity: Floats | None
    terms: set[TermKey]


@dataclass(frozen=True)
class Variants:
    """The smaller and larger forms of a model, which are validated with it."""

    sizes: Sequence[int] = ()
    columns: Sequence[int] = ()
    ethnicity: str | None = None

    @classmethod
    def of(cls, model: RiskClassifier[Any]) -> "Variants":
        return cls(model.sizes_to_validate(), model.columns_to_validate(), model.ethnicity_)


def validate(
    procedure: Procedure,
    cohort: Cohort,
    plan: Integers,
    cost_ratio: float,
    run: Run,
    variants: Variants | None = None,
) -> Validation:
    """Run the procedure and the baselines without each fold in turn. `cost_ratio` weighs errors."""
    variants = variants or Variants()
    folds = over_folds(partial(_fold, procedure, variants), cohort, plan, run)
    tested, joined = np.flatnonzero(plan != TRAINING_ONLY), partial(in_row_order, plan)
    rows = held_out(cohort.target[tested], cost_ratio, plan[tested])
    rows = replace(rows, thresholds=joined([fold.thresholds for fold in folds]))
    blanked = [fold.without_ethnicity for fold in folds if fold.without_ethnicity is not None]
    return Validation(
        tested=tested,
        rows=rows.reweighted(procedure.prevalence),
        risks=joined([fold.risks for fold in folds]),
        baselines={
            name: joined([fold.baselines[name] for fold in folds]) for name in folds[0].baselines
        },
        by_size={
            size: joined([fold.by_size.pop(size) for fold in folds]) for size in variants.sizes
        },
        by_columns={
            n: joined([fold.by_columns.pop(n) for fold in folds]) for n in variants.columns
        },
        without_ethnicity=joined(blanked) if blanked else None,
        recurrence=Counter(key for fold in folds for key in fold.terms),
    )


def _fold(procedure: Procedure, variants: Variants, fold: Fold, run: Run) -> _FoldResult:
    model = finished(procedure.fit(fold.train, replace(run, scratch=True)))
    (train, offset), held = fold.drawn_sample(MOST_ROWS, run), fold.test
    test = held.encoded_as(fold.columns, run.threads)
    shift = offset + prevalence_shift(fold.training_target.prevalence, procedure.prevalence)
    sizes, counts, blanked = variants.sizes, variants.columns, None
    if name := variants.ethnicity:
        blank = pl.Series(name, [None] * len(test.target), pl.String)
        blanked = model.risks(held.table.with_columns(blank))
    by_columns = model.scores_by_columns(counts, train, test)
    return _FoldResult(
        thresholds=np.full(len(test.target), model.threshold_),
        risks=model.risks(held.table),
        baselines={
            name: fit_and_score(learn, train, test, run, shift).risks
            for name, learn in baselines_of(train.target).items()
        },
        by_size=dict(zip(sizes, model.scores_by_size(sizes, train, test), strict=True)),
        by_columns=dict(zip(counts, by_columns, strict=True)),
        without_ethnicity=blanked,
        terms=set(term_keys(model)),
    )
