"""The classifiers, by the names that the command line and the model file use."""

from typing import Any

from evorisk.models.base import RiskClassifier
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.models.network.classifier import CNNClassifier
from evorisk.models.scorecard.classifier import CSGAClassifier
from evorisk.models.stacking.classifier import GAStackingClassifier
from evorisk.models.svm.classifier import SVMClassifier
from evorisk.models.tree.classifier import CSGPClassifier

_METHODS: tuple[type[RiskClassifier[Any]], ...] = (
    FormulaClassifier,
    GAStackingClassifier,
    CSGPClassifier,
    CSGAClassifier,
)
METHODS = {kind.method: kind for kind in _METHODS}  # those that `fit` offers
CLASSIFIERS: dict[str, type[RiskClassifier[Any]]] = METHODS | {
    kind.method: kind for kind in (CNNClassifier, SVMClassifier)
}
