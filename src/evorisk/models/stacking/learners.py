"""The stack's primary learners, and how they are fitted without one fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from sklearn.base import is_classifier

from evorisk.errors import InputError, choice
from evorisk.expressions.programs import Program
from evorisk.learning.sample import Sample, Scorer
from evorisk.learning.sklearn_models import fit_sklearn
from evorisk.models.classifier import RiskClassifier
from evorisk.models.cnn.classifier import CNNClassifier
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.models.formula.formula import Formula
from evorisk.models.mlp.training import trained_perceptron
from evorisk.models.stacking.stack import Fold, with_terms
from evorisk.models.svm.classifier import SVMClassifier
from evorisk.runtime.run import Run

DEFAULT_LEARNERS = ("formula", "trees", "mlp")  # None needs JAX, which some machines lack.
# Rows of the rarer class. With more, a formula's teacher model is slow and adds nothing to a stack.
_MOST_FOR_TEACHER = 2_500
_MARGIN = 1e-3  # A forest and nearest neighbours give risks of 0 and 1.


@dataclass(frozen=True)
class FoldLearner:
    """A learner that exists only in a stack.

    `learn` is given the training rows, and then the fold that is held out of them.
    """

    title: str
    learn: Callable[[Sample, Sample, Run], Scorer]


def _trees(train: Sample, held: Sample, run: Run) -> Scorer:
    from evorisk.models.boosting.growing import boosted_trees  # Only fitting loads Numba.

    return boosted_trees(train, held, run)


_NAMED: dict[str, Callable[[], Any]] = {
    "formula": partial(FormulaClassifier, informative_blanks=True),  # The others see blanks too.
    "cnn": CNNClassifier,
    "svm": SVMClassifier,
    "trees": partial(FoldLearner, "Trees", _trees),
    "mlp": partial(FoldLearner, "MLP", lambda train, _, run: trained_perceptron(train, run)),
}


def checked_learners(setting: Sequence[Any]) -> list[Any]:
    given = [setting] if isinstance(setting, str) else setting
    if not len(given) or not all(
        isinstance(x, str) or (hasattr(x, "fit") and is_classifier(x)) for x in given
    ):
        raise InputError(f"learners must be a list of classifiers, not {setting}.")
    return [choice("learners", x, _NAMED)() if isinstance(x, str) else x for x in given]


def fitted_fold(
    learners: list[Any], train: Sample, held: Sample, run: Run, *, evolved_terms: bool
) -> Fold:
    """Fit the formulas first, since other learners may need the terms."""
    count, teacher = len(learners), train.target.rarer_rows <= _MOST_FOR_TEACHER
    stages = (run.stage(i / count, (i + 1) / count) for i in range(count))
    formulas = {
        i: learner.learn(train, next(stages), teacher=teacher)
        for i, learner in enumerate(learners)
        if isinstance(learner, FormulaClassifier)
    }
    terms: tuple[Program, ...] = ()
    if evolved_terms and len(formulas) < count:
        first = next(iter(formulas.values()), None)
        terms = _terms(first or _NAMED["formula"]().learn(train, run.stage(0, 0), teacher=teacher))
    train, held = (replace(rows, inputs=with_terms(rows.inputs, terms)) for rows in (train, held))

    def fitted(learner: Any, stage: Run) -> Scorer:
        if isinstance(learner, FoldLearner):
            return learner.learn(train, held, stage)
        if isinstance(learner, SVMClassifier):
            return learner.learn(train, stage, calibrated=False)
        if isinstance(learner, RiskClassifier):
            return cast("Scorer", learner.learn(train, stage))
        return fit_sklearn(learner, train, stage, _MARGIN)

    models = (formulas.get(i) or fitted(x, next(stages)) for i, x in enumerate(learners))
    return Fold(terms, tuple(models))


def _terms(formula: Formula) -> tuple[Program, ...]:
    """Leave out those that only repeat an input."""
    return tuple(t.program for t in formula.terms if t.kind != "category" and len(t.program) > 1)
