"""What every fit leaves behind, and how its columns are found in another table."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import polars as pl

from evorisk.columns.column import Column
from evorisk.errors import InputError, NotFoundError, listed, suggestion
from evorisk.models.provenance import Provenance
from evorisk.tables.frames import column_names
from evorisk.tables.layout import by_header
from evorisk.tables.spelling import find_column, folded


class Fitted:
    """The columns, labels and provenance of a fit. Using them needs no scikit-learn.

    An estimator adds scikit-learn's own checks, whose errors that library's tools expect.
    """

    columns_: tuple[Column, ...]
    classes_: Any
    pos_label_: Any
    feature_names_in_: Any
    provenance_: Provenance

    @property
    def has_names(self) -> bool:
        """Whether the fitted columns had names, and not only positions."""
        return hasattr(self, "feature_names_in_")

    def with_provenance(self, **facts: Any) -> Self:
        """Return a copy that records these facts of where it came from."""
        other = copy(self)
        other.provenance_ = replace(self.provenance_, **facts)
        return other

    @property
    def _case_index(self) -> int:
        return int(self.classes_[1] == self.pos_label_)

    def _checked(self, X: Any) -> Any:
        if isinstance(X, list | tuple) and len(X) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, object)
        if isinstance(X, pl.LazyFrame):
            X = X.collect()
        if hasattr(X, "columns"):
            if not min(X.shape):
                raise InputError("The table has no rows, or no columns.")
            return X
        return self._checked_array(X)

    def _located(self, X: Any, wanted: Sequence[str]) -> tuple[Any, dict[str, int]]:
        """Return the table and where the wanted columns are: by name if they have names."""
        X = self._checked(X)
        if (names := column_names(X)) is None or not self.has_names:
            self._check_width(X)
            fitted = [column.name for column in self.columns_]
            return X, {name: fitted.index(name) for name in wanted}
        found = {name: find_column(name, names) for name in wanted}
        if lacking := [name for name, column in found.items() if column is None]:
            spare = [name for name in names if name not in self.feature_names_in_]
            hint = suggestion(lacking[0], spare, otherwise="")
            raise NotFoundError(
                f"The table lacks {listed(lacking)}, which the model uses. "
                f"{hint or 'Add each column with its values, or fit a model without it.'}",
                column=lacking[0] if len(lacking) == 1 else None,
            )
        is_pandas = hasattr(X, "iloc")
        here = by_header(names, from_pandas=is_pandas)
        then = by_header(self.feature_names_in_.tolist(), from_pandas=is_pandas)
        for name in wanted:
            if len(alike := here[folded(name)]) > len(then[folded(name)]):
                raise InputError(
                    f'The model uses "{name}", and {len(alike)} columns of the table have that '
                    f"header: {listed(alike)}. Remove or rename those that are not meant.",
                    column=name,
                )
        return X, {name: names.index(column) for name, column in found.items() if column}

    def _check_fitted(self) -> None:
        """Only an estimator can exist before its fit."""

    def _checked_array(self, X: Any) -> Any:
        if (array := np.asarray(X)).ndim != 2 or not array.size:
            raise InputError("The table must have rows and columns.")
        return array

    def _check_width(self, X: Any) -> None:
        if X.shape[1] != len(self.columns_):
            raise InputError(
                f"The model was fitted on {len(self.columns_):,} columns, and the table has "
                f"{X.shape[1]:,}. Without names on both sides, columns are taken in their order."
            )
