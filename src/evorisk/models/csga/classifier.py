"""The cost-sensitive genetic algorithm as an estimator."""

from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, Self

import polars as pl
from sklearn.utils.validation import check_is_fitted

from evorisk.errors import InputError
from evorisk.learning.prices import Prices, PriceTable
from evorisk.learning.sample import Sample
from evorisk.models.cost_sensitive.classifier import CostSensitiveClassifier
from evorisk.models.cost_sensitive.search import Search
from evorisk.models.csga.card import PricedCard, Scorecard
from evorisk.models.csga.model import CardModel
from evorisk.models.parameters import Rules, between, optional, prices, whole
from evorisk.models.summaries import Alternative
from evorisk.runtime.run import Run

SMALL_PRICE = 0.001
MOST_POINTS = 255  # in all, since totals are counted in bytes


class CSGAClassifier(CardModel, CostSensitiveClassifier[Scorecard]):
    """A bedside scorecard, evolved for the least cost of its errors and its tests (Tarekegn, 2024).

    Parameters
    ----------
    cost_ratio : float or "balanced"
        C_FN over C_FP. It steers the search, and sets the total at which to refer.
    max_items, max_points : int
        The most lines, and the most points on one.
    prices : dict, optional
        Each column's price in false alarms per patient, or its price and its panel, such as
        ``{"HbA1c": 0.05, "HDL": (0.02, "lipids"), "TG": (0.02, "lipids")}``. A panel is paid for
        once. Any other column costs 0.001.
    population_size, generations, tournament_size : int
    crossover_rate, mutation_rate : float
        Independent chances, for each offspring.
    smoothing : float
        From 0, where fitness counts the errors as the paper does, to 1, where their cost is
        averaged over neighbouring cost ratios and so overfits less.
    informative_blanks, pos_label, horizon, kinds, missing, keep, random_state, n_jobs
        As for `FormulaClassifier`.

    Attributes
    ----------
    scorecard_ : str
        The lines, the risk of each total, and the total at which to refer.
    n_items_ : int
    referral_total_ : int or None
    tradeoff_ : polars.DataFrame
        The best cards found at other prices; see `with_price`.
    history_, frequency_history_, frequencies_
        As for `CSGPClassifier`.

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(2_000, seed=0)
    >>> model = evorisk.CSGAClassifier(cost_ratio=5, max_items=4, prices={"GLU": 0.5})
    >>> model = model.fit(table.drop("Class"), table["Class"])
    >>> model.n_items_, "GLU" in model.importance_
    (4, False)
    """

    stored = (*CostSensitiveClassifier.stored, "cards_")
    rules: ClassVar[Rules] = {
        **CostSensitiveClassifier.rules,
        "max_items": whole(1),
        "max_points": whole(1),
        "smoothing": between(0, 1),
        "prices": optional(prices),
    }
    cards_: tuple[PricedCard, ...] = ()

    def __init__(
        self,
        *,
        cost_ratio: float | str = 1,
        pos_label: Any = None,
        horizon: float | None = None,
        max_items: int = 10,
        max_points: int = 5,
        prices: Prices | None = None,
        population_size: int = 256,
        generations: int = 100,
        crossover_rate: float = 0.9,
        mutation_rate: float = 0.8,
        tournament_size: int = 10,
        smoothing: float = 1.0,
        informative_blanks: bool = False,
        kinds: Mapping[str, str] | None = None,
        missing: Mapping[str, Any] | None = None,
        keep: Collection[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.cost_ratio = cost_ratio
        self.pos_label = pos_label
        self.horizon = horizon
        self.max_items = max_items
        self.max_points = max_points
        self.prices = prices
        self.population_size = population_size
        self.generations = generations
        self.crossover_rate = crossover_rate
        self.mutation_rate = mutation_rate
        self.tournament_size = tournament_size
        self.smoothing = smoothing
        self.informative_blanks = informative_blanks
        self.kinds = kinds
        self.missing = missing
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.max_items * self.max_points > MOST_POINTS:
            raise InputError(f"max_items times max_points may be at most {MOST_POINTS}.")

    def with_price(self, price: float) -> Self:
        """Return a copy with the best card of `tradeoff_` whose tests cost at most `price`."""
        check_is_fitted(self)
        if not (affordable := [each for each in self.cards_ if each.card.price <= price]):
            raise InputError(f"The cheapest card found has a price of {self.cards_[0].card.price}.")
        other, best = copy(self), min(affordable, key=lambda each: each.card.cost)
        if best.card == self.model_:
            return other
        other.model_, other.importance_ = best.card, best.importance
        return other.with_provenance(validation=None)

    def repriced(self, prices: Prices | None, factor: float) -> Self:
        other = super().repriced(prices, factor)
        price_table = PriceTable.of(prices or {}, self.columns_, SMALL_PRICE)

        def restated(card: Scorecard) -> Scorecard:
            price = round(price_table.total(card.inputs), 12)
            return replace(card, price=price, cost=factor * card.cost)

        other.model_ = restated(self.model_)
        other.cards_ = tuple(replace(each, card=restated(each.card)) for each in self.cards_)
        return other

    @property
    def alternatives_(self) -> list[Alternative]:
        """Their prices leave out the token one, with which the search prefers fewer columns."""
        given = PriceTable.of(self.prices or {}, self.columns_, 0.0)
        return [
            Alternative(
                columns=tuple(each.importance),
                terms=len(each.card.items),
                cost=each.card.cost,
                price=given.total(each.card.inputs) if self.prices else None,
                is_chosen=each.card == self.model_,
            )
            for each in self.cards_
        ]

    @property
    def tradeoff_(self) -> pl.DataFrame:
        """The `price` of each card's tests, and the `cost` of its errors on the fitted rows."""
        return pl.DataFrame(
            {
                "price": each.card.price,
                "cost": each.card.cost,
                "items": len(each.card.items),
                "columns": "; ".join(each.importance),
                "chosen": each.card == self.model_,
            }
            for each in self.cards_
        )

    @property
    def details_(self) -> dict[str, Any]:
        return {
            "n_items": self.n_items_,
            "referral_total": self.referral_total_,
            "price": self.model_.price,
            "tradeoff": self.tradeoff_.to_dicts(),
            **super().details_,
        }

    def _search(self, sample: Sample, cost_ratio: float, run: Run) -> Search[Any, Scorecard]:
        from evorisk.models.csga.search import (  # Only fitting loads Numba.
            CardSearch,
            Settings,
        )

        price_table = PriceTable.of(self.prices or {}, sample.columns, SMALL_PRICE)
        return CardSearch(sample, cost_ratio, price_table, Settings.of(self), run)

    def _rescale(self, intercept: float, slope: float) -> None:
        super()._rescale(intercept, slope)
        self.cards_ = tuple(
            replace(each, card=each.card.rescaled(intercept, slope)) for each in self.cards_
        )

    def _explore(self, search: Any, run: Run) -> None:
        cards = {self.model_.price: self.model_}
        kept: list[PricedCard] = []
        for card in search.alternatives(run):
            if card.price not in cards:
                cards[card.price] = card.with_neutral_blanks(search.sample)
        for _, card in sorted(cards.items()):
            if card is self.model_ or not kept or card.cost < min(k.card.cost for k in kept):
                kept.append(PricedCard(card, self._importance(card, search.sample)))
        self.cards_ = tuple(kept)
