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
from evorisk.errors import InputError
from evorisk.evolution.run import Run
from evorisk.models.borrowed import borrow
from evorisk.models.network.classifier import CNNClassifier
from evorisk.models.sample import Learner
from evorisk.models.selection.selector import GeneticSelector
from evorisk.models.stacking.classifier import GAStackingClassifier
from evorisk.models.svm.classifier import SVMClassifier
from evorisk.scoring.groups import count_repeats
from evorisk.scoring.metrics import Metrics, measure
from evorisk.scoring.odds import risks_of
from evorisk.scoring.unseen import Unseen
from evorisk.studies.cohort import Cohort
from evorisk.studies.jobs import run_jobs
from evorisk.studies.results import Study
from evorisk.studies.stacking_preparation import prepared
from evorisk.tables.spelling import folded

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
    "KNN": partial(borrow, KNeighborsClassifier()),
    "SVM": partial(borrow, SVC()),
    "LR": partial(borrow, LogisticRegression(max_iter=1_000)),
    "NB": partial(borrow, GaussianNB()),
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
    is_uci = (study.rows, study.positives, cohort.table.width) == (520, 320, 16) and {
        "polyuria",
        "partial paresis",
    } <= set(map(folded, cohort.table.columns))
    runs = 30 * is_uci if runs is None else runs
    # The paper splits rows as if all were different people. A named patient is never split.
    visits = any(finding.topic == "repeated patients" for finding in study.audit.findings)
    as_published = cohort if visits else replace(cohort, groups=np.arange(study.rows))
    has_twins = not visits and count_repeats(cohort.groups) > 0
    jobs = [(as_published, 0, [*TABLE_1, DEFAULT])]
    for rows in (as_published, *[cohort] * has_twins):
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
    test = next(splitter.split(cohort.cases, groups=cohort.groups))[1]
    return np.isin(np.arange(len(cohort.cases)), test)


def run_split(cohort: Cohort, held: Flags, names: Collection[str], run: Run) -> list[Row]:
    """Fit the named rows of Table 1, and perhaps `DEFAULT`, without the `held` rows."""
    train, test = prepared(cohort, held)
    if len(np.unique(train.cases)) < 2 or len(np.unique(test.cases)) < 2:
        raise InputError("A 70/30 split of this table leaves one side with only one class.")
    quiet, chosen, rows = run.silent(), None, []
    for done, name in enumerate(names):
        run.report(done / len(names))
        if name == DEFAULT:
            start, risks = perf_counter(), _default_risks(cohort, held, run)
        else:
            learn, selected = TABLE_1[name]
            fitting, testing = train, test
            if selected:
                chosen = chosen or paper_selector().select(train, quiet).names
                fitting, testing = train.narrowed(chosen), test.narrowed(chosen)
            start, risks = perf_counter(), risks_of(learn(fitting, quiet).scores(testing.inputs))
        rows.append(_row(name, perf_counter() - start, test.cases, risks))
    run.raise_if_stopped()
    return rows


def _default_risks(cohort: Cohort, held: Flags, run: Run) -> Floats:
    model = GAStackingClassifier(random_state=run.seed, **vars(cohort.hints))
    cohort.apart_from(held).fit(model, run.silent())
    return model.risks(cohort.table.filter(held))


def _row(name: str, seconds: float, cases: Flags, risks: Floats) -> Row:
    flagged = risks > 0.5
    return Row(
        name,
        seconds,
        measure(Unseen.of(cases, 1), risks),
        measure(Unseen.of(~cases, 1), (~flagged).astype(float)),
    )
