"""A fitted classifier becomes the contents of a model file, and back."""

from typing import Any

import numpy as np

from evorisk.columns.column import input_ranges
from evorisk.models.base import RiskClassifier
from evorisk.models.evolved import EvolvedClassifier
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.models.methods import CLASSIFIERS
from evorisk.models.sample import Scorer
from evorisk.models.scorecard.classifier import CSGAClassifier
from evorisk.models.stacking.classifier import GAStackingClassifier
from evorisk.storage import schema
from evorisk.storage.programs import StoredFormula
from evorisk.storage.scorers import StoredScorecard, StoredScorer, store_scorer
from evorisk.storage.settings import configured, store_settings


def stored_model(model: RiskClassifier[Any]) -> schema.StoredModel:
    stored = schema.StoredModel(
        format=schema.FORMAT,
        version=model.provenance_.version,
        method=model.method,
        settings=store_settings(model, model.provenance_.seed),
        provenance=model.provenance_,
        classes=tuple(model.classes_.tolist()),
        positive=model.pos_label_,
        cost_ratio=model.cost_ratio_,
        named_columns=hasattr(model, "feature_names_in_"),
        columns=model.columns_,
        selection=getattr(model, "selection_", None),
        history=getattr(model, "record_", None),
        offers=getattr(model, "offers_", ()),
    )
    if isinstance(model, FormulaClassifier):
        stored.formulas = tuple(map(StoredFormula.of, model.formulas_))
        stored.course = model.course_
    else:
        stored.model, stored.importance = store_scorer(model.model_), model.importance_
    return stored


def restored_model(stored: schema.StoredModel) -> RiskClassifier[Any]:
    """Raise ValueError unless the contents make a whole model."""
    columns = stored.columns
    schema.check_columns(columns)
    if stored.classes.count(stored.positive) != 1:
        raise ValueError("its disease is not one of its classes")
    model: RiskClassifier[Any] = configured(CLASSIFIERS[stored.method], stored.settings)
    model.classes_, model.pos_label_ = np.array(stored.classes), stored.positive
    model.cost_ratio_, model.columns_ = stored.cost_ratio, columns
    if isinstance(model, FormulaClassifier):
        model.adopt(tuple(formula.restored(columns) for formula in stored.formulas))
        model.course_ = stored.course
    else:
        model.model_ = _checked(stored.model, stored.importance, model)
        model.importance_ = stored.importance or {}
    if isinstance(model, GAStackingClassifier):
        model.selection_ = stored.selection
    if isinstance(model, EvolvedClassifier):
        if stored.history is None:
            raise ValueError("it has no history")
        model.record_ = stored.history
    if isinstance(model, CSGAClassifier):
        for offer in stored.offers:
            _checked(StoredScorecard(offer.card), offer.importance, model)
        model.offers_ = stored.offers
    model.n_features_in_ = len(columns)
    if stored.named_columns:
        model.feature_names_in_ = np.array([column.name for column in columns], object)
    model.provenance_ = stored.provenance
    return model


def _checked(
    stored: StoredScorer | None, importance: dict[str, float] | None, model: RiskClassifier[Any]
) -> Scorer:
    """Try a model at both ends of its inputs' ranges, which shows any array of the wrong shape."""
    if stored is None or stored.__struct_config__.tag != model.method:
        raise ValueError("it holds no model of its method")
    scorer = stored.restored(model.columns_)
    ends = np.reshape(input_ranges(model.columns_), (-1, 2))
    with np.errstate(all="ignore"):
        scores = scorer.scores(ends)
    if scores.shape != (2,) or not np.isfinite(scores).all():
        raise ValueError("it gives no score")
    if set(importance or {}) != model.columns_read(scorer):
        raise ValueError("its model and its list of columns disagree")
    return scorer
