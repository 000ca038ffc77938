"""The methods that `compare` can set side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from evorisk.evolution.run import Run
from evorisk.models.borrowed import borrow
from evorisk.models.methods import CLASSIFIERS
from evorisk.models.sample import Learner, Sample
from evorisk.studies.baseline import learn_logistic


@dataclass(frozen=True)
class Contender:
    title: str
    learn: Learner


def contenders(cost_ratio: float) -> dict[str, Contender]:
    """Return our methods with their defaults, and then the usual others."""
    titles = {"stacking": "Stacking"}  # Selection is a step of its own here.
    ours = {
        name: Contender(titles.get(name, kind.title), kind(cost_ratio=cost_ratio).learn)
        for name, kind in CLASSIFIERS.items()
    }
    return ours | {
        "logistic": Contender("Logistic regression", learn_logistic),
        "knn": _borrowed("KNN", _neighbours),
        "bayes": _borrowed("Naive Bayes", _calibrated(GaussianNB())),
        "tree": _borrowed("Decision tree", _tree),
        "forest": _borrowed("Random forest", _forest),
        "adaboost": _borrowed("AdaBoost", _calibrated(ensemble.AdaBoostClassifier())),
        "boosting": _borrowed("Gradient boosting", _boosting),
    }


def _borrowed(title: str, make: Callable[[Sample, Run], Any]) -> Contender:
    return Contender(title, lambda sample, run: borrow(make(sample, run), sample, run))


def _calibrated(estimator: Any) -> Callable[[Sample, Run], Any]:
    """A threshold on risks would be unfair to a method whose raw outputs are no risks."""
    return lambda sample, run: CalibratedClassifierCV(estimator, cv=sample.splits(3, run.seed))


def _neighbours(sample: Sample, run: Run) -> Any:
    return KNeighborsClassifier(round(len(sample.cases) ** 0.5), weights="distance")


def _tree(sample: Sample, run: Run) -> Any:
    return DecisionTreeClassifier(max_depth=6, min_samples_leaf=0.01)


def _forest(sample: Sample, run: Run) -> Any:
    return ensemble.RandomForestClassifier(n_jobs=run.threads)


def _boosting(sample: Sample, run: Run) -> Any:
    """Its own early stopping would split a patient's rows, so it is held back in other ways."""
    return ensemble.HistGradientBoostingClassifier(
        learning_rate=0.05, max_iter=150, max_leaf_nodes=15, max_features=0.5, early_stopping=False
    )
