"""A fitted model's attributes become the contents of a model file, and back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from evorisk.columns.column import Column, input_ranges
from evorisk.learning.sample import Scorer
from evorisk.models.csga.card import PricedCard, Scorecard
from evorisk.models.formula.formula import Step
from evorisk.models.provenance import Provenance
from evorisk.models.risk_model import RiskModel
from evorisk.models.selection.selection import Selection
from evorisk.models.summaries import History
from evorisk.storage import format1, format2
from evorisk.storage.conversion import ReadArray, StoreArray, restored_as, stored_as
from evorisk.storage.programs import restore_formula, store_formula
from evorisk.storage.scorers import restore_scorer, store_scorer

_QUANTITIES = {"number": (1,), "grade": (1,), "pressure": (2,), "date": (0, 1)}


@dataclass(frozen=True)
class _Source:
    """A file that is being read."""

    stored: format2.Model
    kind: type[RiskModel[Any]]
    columns: tuple[Column, ...]
    read_array: ReadArray


@dataclass(frozen=True)
class _Field:
    """The field of the file that holds a fitted attribute, with the way there and the way back."""

    name: str
    store: Callable[[Any, StoreArray], Any]
    restore: Callable[[Any, _Source], Any]


def _plain(name: str, schema: Any, kind: Any) -> _Field:
    return _Field(
        name, lambda value, _: stored_as(schema, value), lambda value, _: restored_as(kind, value)
    )


def _restore_cards(offers: tuple[format2.Offer, ...], source: _Source) -> tuple[PricedCard, ...]:
    cards = (_checked(format2.CSGA(offer.card), offer.importance, source) for offer in offers)
    return tuple(
        PricedCard(cast("Scorecard", card), offer.importance)
        for card, offer in zip(cards, offers, strict=True)
    )


# Every attribute that a model may list in its `stored`.
_FIELDS = {
    "model_": _Field(
        "model",
        store_scorer,
        lambda scorer, source: _checked(scorer, source.stored.importance, source),
    ),
    "importance_": _Field("importance", lambda shares, _: shares, lambda shares, _: shares or {}),
    "formulas_": _Field(
        "formulas",
        lambda formulas, _: tuple(map(store_formula, formulas)),
        lambda formulas, source: tuple(restore_formula(f, source.columns) for f in formulas),
    ),
    "course_": _plain("course", tuple[format1.Step, ...], tuple[Step, ...]),
    "selection_": _plain("selection", format1.Selection | None, Selection | None),
    "record_": _plain("history", format1.History, History),
    "cards_": _Field(
        "offers", lambda cards, _: stored_as(tuple[format2.Offer, ...], cards), _restore_cards
    ),
}


def stored_model(
    model: RiskModel[Any], settings: dict[str, Any], store_array: StoreArray
) -> format2.Model:
    own = {
        _FIELDS[name].name: _FIELDS[name].store(getattr(model, name), store_array)
        for name in model.stored
    }
    return format2.Model(
        format=format2.FORMAT,
        version=model.provenance_.version,
        method=model.method,
        settings=settings,
        provenance=stored_as(format2.Provenance, model.provenance_),
        classes=tuple(model.classes_.tolist()),
        positive=model.pos_label_,
        cost_ratio=model.cost_ratio_,
        named_columns=model.has_names,
        columns=stored_as(tuple[format2.Column, ...], model.columns_),
        **own,
    )


def restored_attributes(
    kind: type[RiskModel[Any]], stored: format2.Model, read_array: ReadArray
) -> dict[str, Any]:
    """Raise ValueError unless the contents make a whole model of this kind."""
    columns = restored_as(tuple[Column, ...], stored.columns)
    _check_columns(columns)
    if stored.classes.count(stored.positive) != 1:
        raise ValueError("its disease is not one of its classes")
    attributes = {
        "classes_": np.array(stored.classes),
        "pos_label_": stored.positive,
        "cost_ratio_": stored.cost_ratio,
        "columns_": columns,
        "n_features_in_": len(columns),
        "provenance_": restored_as(Provenance, stored.provenance),
    }
    if stored.named_columns:
        attributes["feature_names_in_"] = np.array([column.name for column in columns], object)
    source = _Source(stored, kind, columns, read_array)
    for name in kind.stored:
        attributes[name] = _FIELDS[name].restore(getattr(stored, _FIELDS[name].name), source)
    return attributes


def _check_columns(columns: tuple[Column, ...]) -> None:
    by_name = {column.name: column for column in columns}
    for column in columns:
        partner = by_name.get(column.partner or "")
        sound = (
            by_name[column.name] is column
            and len(column.quantities) in _QUANTITIES.get(column.kind, (0,))
            and all(q.clamp[0] <= q.fill <= q.clamp[1] for q in column.quantities)
            and (column.kind == "grade") == (column.scale is not None)
            and (column.partner is None or partner is not None)
            and (column.kind != "date" or partner is None or partner.kind == "date")
            and len(column.level_shares) in (0, len(column.levels))
            and column.fill_level in (None, *column.levels)
        )
        if not sound:
            raise ValueError(f'its column "{column.name}" is inconsistent')


def _checked(
    stored: format2.Scorer | None,
    importance: dict[str, float] | None,
    source: _Source,
) -> Scorer:
    """Try a model at both ends of its inputs' ranges, which shows any array of the wrong shape."""
    if stored is None or stored.__struct_config__.tag != source.kind.method:
        raise ValueError("it holds no model of its method")
    scorer = restore_scorer(stored, source.columns, source.read_array)
    ends = np.reshape(input_ranges(source.columns), (-1, 2))
    with np.errstate(all="ignore"):
        scores = scorer.scores(ends)
    if scores.shape != (2,) or not np.isfinite(scores).all():
        raise ValueError("it gives no score")
    if set(importance or {}) != source.kind.columns_read(scorer, source.columns):
        raise ValueError("its model and its list of columns disagree")
    return scorer
