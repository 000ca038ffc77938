"""`evorisk show`."""

from dataclasses import dataclass

import polars as pl

from evorisk.columns.cells import scale_order
from evorisk.columns.column import Column, Kind
from evorisk.errors import listed
from evorisk.models.provenance import Provenance
from evorisk.storage.opening import Usable, fitted_model
from evorisk.tables.spelling import spelled_ranges


@dataclass(frozen=True)
class NeededColumn:
    name: str
    kind: Kind
    importance: float | None
    accepts: str


@dataclass(frozen=True)
class ModelDescription:
    formula: str
    drawing: str
    cost_ratio: float
    provenance: Provenance
    columns: tuple[NeededColumn, ...]
    sizes: pl.DataFrame | None


def show(model: Usable, *, size: int | None = None) -> ModelDescription:
    """Return a model's formula, its origin and the columns that it needs, the most important first.

    With `size`, it is the best formula of at most that many terms.

    Examples
    --------
    >>> import evorisk
    >>> model = evorisk.fit(evorisk.simulate(1_000), target="Class", folds=0).model
    >>> evorisk.show(model).formula.splitlines()[0]
    'risk = 1 / (1 + exp(-score))'
    """
    model = fitted_model(model, size)
    columns, importance = {column.name: column for column in model.columns_}, model.importance_
    needed = [
        NeededColumn(name, columns[name].kind, importance.get(name), _accepts(columns[name]))
        for name in sorted(model.required_columns_, key=lambda name: -importance.get(name, 0))
    ]
    return ModelDescription(
        model.text_,
        model.drawing_,
        model.cost_ratio_,
        model.provenance_,
        tuple(needed),
        model.sizes_,
    )


def _accepts(column: Column) -> str:
    spans = spelled_ranges(quantity.accepted for quantity in column.quantities)
    if column.kind == "date":
        return f"an age of {spans}" if spans else "the date of that age"
    values = scale_order(column.scale) if column.scale else spans
    if column.unit:
        values += f" {column.unit}"
    return "; ".join(filter(None, [values, listed(column.levels, 12)]))
