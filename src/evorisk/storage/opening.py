"""Opens a model only to use it. A readable one then needs no estimator, and so no scikit-learn."""

from os import PathLike
from pathlib import Path
from typing import Any

from evorisk.models.csga.model import CardModel
from evorisk.models.csgp.model import TreeModel
from evorisk.models.formula.model import FormulaModel
from evorisk.models.risk_model import RiskModel
from evorisk.storage.archive import unpacked
from evorisk.storage.attributes import restored_attributes

Usable = RiskModel[Any] | str | PathLike[str]  # a fitted model, or its file

_READABLE: tuple[type[RiskModel[Any]], ...] = (FormulaModel, TreeModel, CardModel)


def fitted_model(model: Usable, size: int | None = None) -> RiskModel[Any]:
    """With `size`, return the best formula of at most that many terms."""
    if isinstance(model, str | PathLike):
        model = _read(Path(model))
    return model if size is None else model.with_size(size)


def _read(path: Path) -> RiskModel[Any]:
    with unpacked(path) as (stored, read_array):
        for kind in _READABLE:
            if kind.method == stored.method:
                return kind.restored(stored.settings, restored_attributes(kind, stored, read_array))
    from evorisk.storage.model_file import load

    return load(path)
