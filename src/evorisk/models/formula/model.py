"""A fitted formula, with the best one of each smaller size."""

from collections.abc import Mapping
from copy import copy
from numbers import Integral
from typing import Any, ClassVar, Self

import polars as pl

from evorisk.columns.column import needed_with
from evorisk.errors import InputError
from evorisk.models.additive import Hazard, Logit
from evorisk.models.formula.formula import Formula
from evorisk.models.readable import ReadableModel


class FormulaModel(ReadableModel[Formula]):
    method, title = "formula", "Formula"
    stored: ClassVar[tuple[str, ...]] = ("formulas_",)
    formulas_: tuple[Formula, ...]

    def with_size(self, n_terms: int) -> Self:
        """Return a copy that uses the best formula of at most `n_terms` terms."""
        self._check_fitted()
        least = len(self.formulas_[0].terms)
        if not (isinstance(n_terms, Integral) and n_terms >= least):
            raise InputError(f"The size must be a whole number from {least} up, not {n_terms}.")
        shorter = copy(self)
        shorter._adopt(tuple(f for f in self.formulas_ if len(f.terms) <= n_terms))
        if len(shorter.formulas_) == len(self.formulas_):
            return shorter
        cut_from = self.provenance_.cut_from or self.n_terms_
        return shorter.with_provenance(validation=None, cut_from=cut_from)

    @property
    def sizes_(self) -> pl.DataFrame:
        """`log_loss` is on the fitted rows. `auc` is validated, if `evorisk.fit` made the model."""
        aucs = self.provenance_.auc_by_size
        return pl.DataFrame(
            {
                "terms": len(formula.terms),
                "symbols": formula.n_symbols,
                "columns": self._count(formula),
                "log_loss": formula.log_loss,
                "auc": aucs.get(len(formula.terms)),
            }
            for formula in self.formulas_
        )

    @property
    def link_(self) -> Logit | Hazard:
        return self.model_.link

    @property
    def formula_(self) -> str:
        return self.text_

    @property
    def n_terms_(self) -> int:
        return len(self.model_.terms)

    @property
    def n_symbols_(self) -> int:
        return self.model_.n_symbols

    def _count(self, formula: Formula) -> int:
        return len(needed_with(self.columns_, formula.importance))

    def _adopt(self, formulas: tuple[Formula, ...]) -> None:
        """Take the best formula of each size, with the last as the model."""
        self.formulas_, self.model_ = formulas, formulas[-1]
        self.importance_ = self.model_.importance

    def _restore(self, attributes: Mapping[str, Any]) -> None:
        super()._restore(attributes)
        self._adopt(self.formulas_)
