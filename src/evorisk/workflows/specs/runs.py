"""The specifications of `fit` and `evaluate`, and the checks that the experiments share."""

from collections.abc import Mapping
from numbers import Integral, Real
from os import PathLike, fspath
from typing import Any

import msgspec

from evorisk.columns.hints import Hints
from evorisk.errors import InputError, Option, choice, suggestion
from evorisk.learning.prices import Prices, checked_prices
from evorisk.matching.scores import named_scores
from evorisk.metrics.costs import check_cost
from evorisk.models.classifier import RiskClassifier
from evorisk.models.methods import METHODS
from evorisk.workflows.specs.table import Spec

FOLDS = 5
MOST_REFITS = 10_000
LONGEST_TITLE = 200
PriceList = Prices | str | PathLike[str]
PlainPrices = dict[str, Any] | str | None
# These have options of their own.
_RESERVED = {
    "cost_ratio",
    "horizon",
    "pos_label",
    "prices",
    "random_state",
    "n_jobs",
    *Hints().parameters,
}


class RunSpec(Spec, frozen=True, kw_only=True):
    """What every command that fits models is given."""

    seed: int = 0
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.table.target is None:
            raise InputError("Name the outcome's column with ", Option("target"), ".")
        self.table.check_follow_up()
        check_whole(Option("seed"), self.seed, 0)
        if self.threads is not None:
            check_whole(Option("threads"), self.threads, 1)


class FitSpec(RunSpec, frozen=True, kw_only=True, tag="fit"):
    cost: float | str = "balanced"
    sensitivity: float | None = None
    prevalence: float | None = None
    method: str = "formula"
    settings: dict[str, Any] = msgspec.field(default_factory=dict)
    prices: PlainPrices = None
    folds: int = FOLDS
    holdout: float | None = None
    split_by: str | None = None
    subgroups: tuple[str, ...] = ()
    bootstrap: int = 0
    against: tuple[str, ...] = ()
    simulated: bool = False
    title: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_settings(choice(Option("method"), self.method, METHODS), self.settings, self.prices)
        check_cost(self.cost, Option("cost"))
        check_share(Option("sensitivity"), self.sensitivity, 0.9)
        check_share(Option("prevalence"), self.prevalence, 0.08)
        check_prevalence(self.prevalence, is_plain=not (self.table.time or self.table.weights))
        if self.sensitivity is not None and self.cost != "balanced":
            raise InputError("Give ", Option("cost"), " or ", Option("sensitivity"), ", not both.")
        self._check_validation()
        if self.title is not None and not (
            isinstance(self.title, str) and len(self.title) <= LONGEST_TITLE
        ):
            raise InputError(Option("title"), f" must be text of at most {LONGEST_TITLE} letters.")

    def _check_validation(self) -> None:
        check_whole(Option("folds"), self.folds, 0)
        if self.folds == 1:
            raise InputError(
                Option("folds"), f" must be 2 or more, or 0 to skip validation, not {self.folds}."
            )
        check_share(Option("holdout"), self.holdout, 0.25)
        if self.split_by is not None and (self.holdout is not None or self.folds != FOLDS):
            raise InputError(
                Option("split_by"),
                " sets the folds. Leave out ",
                Option("folds"),
                " and ",
                Option("holdout"),
                ".",
            )
        named_scores(self.against)
        for name in ("subgroups", "against"):
            if getattr(self, name):
                self.require_validation(Option(name))
        if self.bootstrap and self.bootstrap not in range(2, MOST_REFITS + 1):
            raise InputError(
                Option("bootstrap"), f" must be from 2 to {MOST_REFITS:,}, not {self.bootstrap}."
            )

    def require_validation(self, option: Option) -> None:
        if not (self.folds or self.holdout):
            raise InputError(option, " needs a validation. Leave out ", Option("folds", 0), ".")


class EvaluateSpec(Spec, frozen=True, kw_only=True, tag="evaluate"):
    """Here `table.keep` names the columns to accept although they seem to have changed."""

    size: int | None = None
    subgroups: tuple[str, ...] = ()
    prevalence: float | None = None
    recalibrate: bool = False
    against: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if self.table.drop or self.table.use or self.table.kinds or self.table.catalogue:
            raise InputError("The model decides which columns are used, and their kinds.")
        named_scores(self.against)
        check_share(Option("prevalence"), self.prevalence, 0.08)
        check_whole(Option("seed"), self.seed, 0)


def plain_prices(prices: PriceList | None) -> PlainPrices:
    if isinstance(prices, Mapping):
        return {name: list(p) if isinstance(p, tuple) else p for name, p in prices.items()}
    return None if prices is None else fspath(prices)


def check_settings(
    kind: type[RiskClassifier[Any]], settings: Mapping[str, Any], prices: PlainPrices
) -> None:
    parameters = kind().get_params(deep=False)
    known = [name for name in parameters if name not in _RESERVED]
    for name in settings:
        if name not in known:
            hint = suggestion(name, known)
            raise InputError(f'The method "{kind.method}" has no setting "{name}". {hint}')
    kind(**settings).check_parameters()
    if prices is not None and "prices" not in parameters:
        raise InputError(
            Option("prices"),
            " is for ",
            Option("method"),
            f' formula or csga, not "{kind.method}".',
        )
    if isinstance(prices, dict):
        checked_prices(prices, list(prices))


def check_prevalence(prevalence: float | None, *, is_plain: bool) -> None:
    if prevalence is not None and not is_plain:
        raise InputError(
            Option("prevalence"),
            " cannot be used with follow-up or weights, which already give the share of cases.",
        )


def check_whole(option: Option, value: object, least: int) -> None:
    if not isinstance(value, Integral):
        raise InputError(option, f" must be a whole number, not {value!r}.")
    if int(value) < least:
        raise InputError(option, f" must be {least} or more, not {value}.")


def check_share(option: Option, share: float | None, example: float) -> None:
    if share is not None and not (isinstance(share, Real) and 0 < share < 1):
        raise InputError(
            option, f" must be a share between 0 and 1, such as {example}, not {share}."
        )
