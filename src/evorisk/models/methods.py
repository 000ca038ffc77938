"""The classifiers, by the names that the command line and the model file use."""

from evorisk.models.base import RiskClassifier
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.models.network.classifier import CNNClassifier
from evorisk.models.stacking.classifier import GAStackingClassifier
from evorisk.models.svm.classifier import SVMClassifier

_METHODS: tuple[type[RiskClassifier], ...] = (FormulaClassifier, GAStackingClassifier)
METHODS = {kind.method: kind for kind in _METHODS}  # those that `fit` offers
CLASSIFIERS = METHODS | {kind.method: kind for kind in (CNNClassifier, SVMClassifier)}
