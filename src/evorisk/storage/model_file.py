"""Saves and loads an estimator, with its parameters and all that it learned."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from evorisk.errors import InputError
from evorisk.files import write_files
from evorisk.models.classifier import RiskClassifier
from evorisk.models.methods import CLASSIFIERS
from evorisk.storage.archive import packed, unpacked
from evorisk.storage.attributes import restored_attributes, stored_model
from evorisk.storage.settings import restore_settings, store_settings

Saved = RiskClassifier[Any] | str | PathLike[str]  # a fitted model, or its file


def save(model: RiskClassifier[Any], path: str | PathLike[str], *, force: bool = False) -> None:
    """Write a fitted model. The file holds no patient's row, ID or name.

    Parameters
    ----------
    force : bool
        Replace a file that exists.

    Examples
    --------
    >>> import evorisk, tempfile
    >>> table = evorisk.simulate(500)
    >>> model = evorisk.FormulaClassifier(max_terms=3).fit(table.drop("Class"), table["Class"])
    >>> path = f"{tempfile.mkdtemp()}/diabetes.evorisk"
    >>> evorisk.save(model, path)
    >>> evorisk.load(path).formula_ == model.formula_
    True
    """
    if Path(path).exists() and not force:
        raise InputError(f"{path} exists. Pass force=True to replace it.")
    write_files({Path(path): to_bytes(model)}, force=force)


def load(path: str | PathLike[str], *, size: int | None = None) -> RiskClassifier[Any]:
    """Read a model that `save` or `evorisk fit` wrote. Nothing in the file is executed.

    With `size`, return the best formula of at most that many terms.
    """
    with unpacked(Path(path)) as (stored, read_array):
        kind = CLASSIFIERS[stored.method]
        attributes = restored_attributes(kind, stored, read_array)
        return opened(kind.restored(restore_settings(kind, stored.settings), attributes), size)


def opened(model: Saved, size: int | None = None) -> RiskClassifier[Any]:
    if isinstance(model, str | PathLike):
        return load(model, size=size)
    return model if size is None else model.with_size(size)


def to_bytes(model: RiskClassifier[Any]) -> bytes:
    if not isinstance(model, RiskClassifier):
        raise InputError(f"Only evorisk's classifiers can be saved, not a {type(model).__name__}.")
    check_is_fitted(model)
    return packed(partial(stored_model, model, store_settings(model, model.provenance_.seed)))
