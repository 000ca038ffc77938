"""The study of Tan and others (2022), "Early Risk Prediction of Diabetes Based on GA-Stacking"."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from evorisk.arrays import Flags, Floats
from evorisk.cohorts.cohort import Cohort
from evorisk.errors import InputError
from evorisk.experiments.stacking_preparation import prepared
from evorisk.learning.sample import MOST_ROWS, Learner
from evorisk.learning.sklearn_models import fit_sklearn
from evorisk.metrics.held_out import held_out
from evorisk.metrics.measures import Metrics, measure
from evorisk.models.cnn.classifier import CNNClassifier, require_jax
from evorisk.models.selection.selector import GeneticSelector
from evorisk.models.stacking.classifier import GAStackingClassifier
from evorisk.models.svm.classifier import SVMClassifier
from evorisk.outcomes.groups import count_repeats
from evorisk.outcomes.target import Target
from evorisk.runtime.jobs import run_jobs
from evorisk.runtime.run import Run
from evorisk.tables.spelling import folded
from evorisk.validation.results import Study
from evorisk.validation.splitting import Fold, fit_and_score

TEST_SHARE = 0.3
DEFAULT = "evorisk's default"


@dataclass(frozen=True)
class Row:
    """One model on one split. `seconds` covers fitting and prediction, but not the paper's GA.

    `healthy` has the people without the disease as "positive".
    """

    name: str
    seconds: float
    metrics: Metrics
    healthy: Metrics


@dataclass(frozen=True)
class StackingStudy:
    """The paper's protocol on one table.

    Attributes
    ----------
    is_uci : whether this is the public table of the paper's Tables 2 and 3.
    table_1 : the twelve models, and our default, on the first split.
    repeats : Table 2's models, and our default, on each of several splits.
    grouped : the same with duplicates kept together, if there are any.
    """

    study: Study
    seed: int
    is_uci: bool
    table_1: list[Row]
    repeats: list[list[Row]]
    grouped: list[list[Row]]


def paper_selector() -> GeneticSelector:
    return GeneticSelector(algorithm="paper", max_depth=None)


def paper_stack(inputs: int) -> GAStackingClassifier:
    svm = SVMClassifier(exact=True, C=1.0, gamma=1 / max(inputs, 1))
    return GAStackingClassifier(learners=["cnn", svm], evolved_terms=False)


LEARNERS: dict[str, Learner] = {
    "KNN": partial(fit_sklearn, KNeighborsClassifier()),
    "SVM": partial(fit_sklearn, SVC()),
    "LR": partial(fit_sklearn, LogisticRegression(max_iter=1_000)),
    "NB": partial(fit_sklearn, GaussianNB()),
    "CNN": CNNClassifier().learn,
    "Stacking": lambda sample, run: paper_stack(len(sample.inputs)).learn(sample, run),
}
TABLE_1 = {
    (f"GA-{name.replace('Stacking', 'stacking')}" if selected else name): (learn, selected)
    for name, learn in LEARNERS.items()
    for selected in (False, True)
}


TABLE_2 = ("KNN", "SVM", "LR", "NB", "CNN", "GA-stacking")


def run_stacking_study(cohort: Cohort, study: Study, runs: int | None, run: Run) -> StackingStudy:
    """Run the protocol. `runs` splits are added: by default 30 on the UCI table, and else none."""
    require_jax()
    is_uci = (study.rows, study.positives, cohort.table.width) == (520, 320, 16) and {
        "polyuria",
        "partial paresis",
    } <= set(map(folded, cohort.table.columns))
    if runs is None:
        runs = 30 if is_uci else 0
    if study.rows > MOST_ROWS:  # The exact SVM's time is quadratic in the rows.
        drawn = np.random.default_rng(run.seed).choice(study.rows, MOST_ROWS, replace=False)
        cohort = cohort.rows(np.sort(drawn))
    # The paper splits rows as if all were different people. A named patient is never split.
    visits = any(finding.topic == "repeated patients" for finding in study.audit.findings)
    as_published = cohort if visits else replace(cohort, target=Target.of(cohort.target.cases))
    has_duplicates = not visits and count_repeats(cohort.target.groups) > 0
    jobs = [(as_published, 0, [*TABLE_1, DEFAULT])]
    for rows in (as_published, cohort) if has_duplicates else (as_published,):
        jobs += [(rows, index, [*TABLE_2, DEFAULT]) for index in range(runs)]
    done = run_jobs(partial(_job, jobs), len(jobs), run)
    return StackingStudy(study, run.seed, is_uci, done[0], done[1 : runs + 1], done[runs + 1 :])


def _job(jobs: list[tuple[Cohort, int, list[str]]], place: int, run: Run) -> list[Row]:
    cohort, index, names = jobs[place]
    own = replace(run, seed=run.seed + index)
    return run_split(cohort, held_rows(cohort, own.seed), names, own)


def held_rows(cohort: Cohort, seed: int) -> Flags:
    """Hold out 30%, unstratified. With seed 0, on the UCI table, these are the paper's rows."""
    splitter = GroupShuffleSplit(1, test_size=TEST_SHARE, random_state=seed % 2**32)
    test = next(splitter.split(cohort.target.cases, groups=cohort.target.groups))[1]
    return np.isin(np.arange(len(cohort.target)), test)


def run_split(cohort: Cohort, held: Flags, names: Collection[str], run: Run) -> list[Row]:
    """Fit the named rows of Table 1, and perhaps `DEFAULT`, without the `held` rows."""
    train, test = prepared(cohort, held)
    if not (train.target.rarer_rows and test.target.rarer_rows):
        raise InputError("A 70/30 split of this table leaves one side with only one class.")
    quiet, chosen, rows = run.silent(), None, []
    for done, name in enumerate(names):
        run.report(done / len(names))
        if name == DEFAULT:
            start = perf_counter()
            risks = _default_risks(cohort, held, run)
            seconds = perf_counter() - start
        else:
            learn, selected = TABLE_1[name]
            fitting, testing = train, test
            if selected:
                chosen = chosen or paper_selector().select(train, quiet).names
                fitting, testing = train.narrowed(chosen), test.narrowed(chosen)
            scored = fit_and_score(learn, fitting, testing, quiet)
            risks, seconds = scored.risks, scored.fit_seconds + scored.predict_seconds
        rows.append(_row(name, seconds, test.target.cases, risks))
    run.raise_if_stopped()
    return rows


def _default_risks(cohort: Cohort, held: Flags, run: Run) -> Floats:
    model = GAStackingClassifier(random_state=run.seed, **cohort.hints.parameters)
    fold = Fold.of(cohort, held, run.threads)
    fold.train.fit(model, run.silent())
    return model.risks(fold.test.table)


def _row(name: str, seconds: float, cases: Flags, risks: Floats) -> Row:
    flagged = risks > 0.5
    return Row(
        name,
        seconds,
        measure(held_out(Target.of(cases)), risks),
        measure(held_out(Target.of(~cases)), (~flagged).astype(float)),
    )
