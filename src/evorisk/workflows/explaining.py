"""`evorisk.explain`: what one patient's risk is made of."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from evorisk.columns.column import usual_inputs
from evorisk.errors import InputError
from evorisk.expressions.programs import evaluate
from evorisk.matching.translation import in_own_terms
from evorisk.prediction.reasons import column_effects, value_texts
from evorisk.storage.opening import Usable, fitted_model
from evorisk.tables.spelling import spelled


@dataclass(frozen=True)
class Explanation:
    """One patient beside the usual person, whose every value is the column's fill value.

    Each table has an `effect`, and its signed `share` of the effects' total size.

    Attributes
    ----------
    terms : effects on the formula's score, the tree's value or the card's total. They sum to the
        patient's difference from the usual person. Empty for a model that is no sum of terms.
    columns : effects on the log odds, each with the other columns as they are. For a
        proportional-hazards formula they are on the log hazard.
    """

    risk: float
    high_risk: bool
    usual_risk: float
    notes: str | None
    terms: pl.DataFrame
    columns: pl.DataFrame


def explain(model: Usable, patient: Mapping[str, Any] | Any) -> Explanation:
    """Give each term's and each column's share of one patient's risk.

    Parameters
    ----------
    model : a fitted evorisk classifier, or path
    patient : a mapping from column name to value, or a table of one row

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(1_000)
    >>> model = evorisk.fit(table, target="Class", folds=0).model
    >>> evorisk.explain(model, table.row(0, named=True)).terms.columns
    ['term', 'weight', 'value', 'usual', 'effect', 'share']
    """
    model = fitted_model(model)
    model.require_disease()
    if hasattr(patient, "_asdict"):
        patient = patient._asdict()
    if isinstance(patient, Mapping) or getattr(patient, "ndim", 2) == 1:
        patient = pl.DataFrame({str(name): [spelled(cell)] for name, cell in patient.items()})
    readings, rows = model.read(in_own_terms(model, patient)[0])
    if rows != 1:
        raise InputError(f"explain takes one patient, not {rows:,}. Use predict(explain=True).")
    risk, flagged, status, notes = model.assess(patient).row(0)
    if risk is None:
        flag = ", but is high risk" if flagged else ""
        raise InputError(f"This patient gets no risk ({status}){flag}: {notes}.")

    inputs = model.encoded(readings)
    fills = np.array(usual_inputs(model.columns_))
    usual = {index: fills[[index]] for index in inputs}
    terms = [
        (label, t.weight, evaluate(t.program, inputs).item(), evaluate(t.program, usual).item())
        for label, t in (model.additive_.labelled if model.additive_ else ())
    ]
    effects = column_effects(model, inputs, 1)
    columns = [
        (column.name, value_texts(column, readings[column], np.arange(1)).item(), effect.item())
        for column, effect in effects.items()
    ]
    effect = pl.col("weight") * (pl.col("value") - pl.col("usual"))
    by_term = {"term": str, "weight": float, "value": float, "usual": float}
    by_column = {"column": str, "holds": str, "effect": float}
    return Explanation(
        risk=risk,
        high_risk=bool(flagged),
        usual_risk=model.risks_from(usual, 1).item(),
        notes=notes,
        terms=_with_shares(pl.DataFrame(terms, by_term, orient="row").with_columns(effect=effect)),
        columns=_with_shares(pl.DataFrame(columns, by_column, orient="row")),
    )


def _with_shares(table: pl.DataFrame) -> pl.DataFrame:
    size = pl.col("effect").abs()
    shares = (pl.col("effect") / size.sum()).fill_nan(0)
    return table.with_columns(share=shares).sort(size, descending=True, maintain_order=True)
