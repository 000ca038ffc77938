"""The methods that `compare` can set side by side."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from evorisk.learning.sample import Learner, Sample
from evorisk.learning.sklearn_models import fit_sklearn
from evorisk.models.cnn.classifier import has_jax
from evorisk.models.methods import CLASSIFIERS
from evorisk.runtime.run import Run
from evorisk.validation.baselines import learn_logistic


@dataclass(frozen=True)
class Method:
    title: str
    learn: Learner
    needs_plain_cases: bool = True


def compared_methods(cost_ratio: float, *, has_follow_up: bool = False) -> dict[str, Method]:
    """Return our methods with their defaults, and then the usual others."""
    titles = {"stacking": "Stacking"}  # Selection is a step of its own here.
    ours = {
        name: Method(
            titles.get(name, kind.title), kind(cost_ratio=cost_ratio).learn, kind.needs_plain_cases
        )
        for name, kind in CLASSIFIERS.items()
    }
    return ours | {
        "logistic": Method(
            "Cox" if has_follow_up else "Logistic regression", learn_logistic, False
        ),
        "knn": _from_sklearn("KNN", _neighbours),
        "bayes": _from_sklearn("Naive Bayes", _calibrated(GaussianNB())),
        "tree": _from_sklearn("Decision tree", _tree),
        "forest": _from_sklearn("Random forest", _forest),
        "adaboost": _from_sklearn("AdaBoost", _calibrated(ensemble.AdaBoostClassifier())),
        "boosting": _from_sklearn("Gradient boosting", _boosting),
    }


def installed(names: Iterable[str]) -> list[str]:
    """Keep the methods that can be fitted on this machine."""
    if has_jax():
        return list(names)
    logging.getLogger("evorisk").warning("The CNN is left out, since JAX is not installed.")
    return [name for name in names if name != "cnn"]


def _from_sklearn(title: str, make: Callable[[Sample, Run], Any]) -> Method:
    return Method(title, lambda sample, run: fit_sklearn(make(sample, run), sample, run))


def _calibrated(estimator: Any) -> Callable[[Sample, Run], Any]:
    """A threshold on risks would be unfair to a method whose raw outputs are no risks."""
    return lambda sample, run: CalibratedClassifierCV(estimator, cv=sample.splits(3, run.seed))


def _neighbours(sample: Sample, run: Run) -> Any:
    return KNeighborsClassifier(round(len(sample.target) ** 0.5), weights="distance")


def _tree(sample: Sample, run: Run) -> Any:
    return DecisionTreeClassifier(max_depth=6, min_samples_leaf=0.01)


def _forest(sample: Sample, run: Run) -> Any:
    return ensemble.RandomForestClassifier(n_jobs=run.threads)


def _boosting(sample: Sample, run: Run) -> Any:
    """Its own early stopping would split a patient's rows, so it is held back in other ways."""
    return ensemble.HistGradientBoostingClassifier(
        learning_rate=0.05, max_iter=150, max_leaf_nodes=15, max_features=0.5, early_stopping=False
    )
