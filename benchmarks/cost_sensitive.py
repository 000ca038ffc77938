"""Test cost of CSGP, the scorecard and their peers on one thread, over logistic regression's."""

from functools import partial

import joblib
import numpy as np
import polars as pl
from cohorts import arguments_parser, tabulate
from harness import HERE, one_hot, run_peer, show, timed

import evorisk

SECONDS = 30
# These peers run for a fixed time, so their answers are kept. Delete the folder to run them anew.
run_kept = joblib.Memory(HERE.parent / ".peers/answers", verbose=0).cache(run_peer)


def trees(cost_of, split, fit, ratio):
    risks, seconds = fit(evorisk.CSGPClassifier(n_jobs=1))
    row = {"CSGP": cost_of(risks), "seconds": seconds}
    for peer in ("operon", "gplearn", "profsr"):
        answer = run_kept(f"symbolic.{peer}", **split, cost_ratio=ratio, seconds=SECONDS)
        row |= {f"{peer} {kind}": cost_of(values) for kind, values in answer.items()}
    return row


def scorecards(cost_of, split, fit, ratio):
    risks, seconds = fit(evorisk.CSGAClassifier(n_jobs=1))
    peer = run_peer("risk_score.ten_items", "fasterrisk", **split, threads=1)
    return {
        "CSGA": cost_of(risks),
        "seconds": seconds,
        "FasterRisk": cost_of(peer["risks"]),
        "FasterRisk seconds": peer["seconds"],
    }


def measure(contest, cohort, train, test, cases, outcomes):
    ratio, split = cohort.cost_ratio, {**one_hot(train, test), "cases": cases}

    def cost_of(risks):
        flagged = np.array(risks) > 1 / (1 + ratio)
        return (ratio * (outcomes & ~flagged).sum() + (flagged > outcomes).sum()) / len(outcomes)

    def fit(model):
        _, seconds = timed(model.set_params(cost_ratio=ratio, random_state=0).fit, train, cases)
        return model.risks(test), seconds

    logistic = cost_of(run_peer("boosting.logistic_risks", **split)["risks"])
    return {"logistic": logistic, **contest(cost_of, split, fit, ratio)}


def as_ratios(table):
    """Divide each cohort's mean cost by logistic regression's, and then average the cohorts."""
    costs = pl.exclude("cohort", "logistic", "^.*seconds$")
    ratios = table.head(-1).with_columns(costs / pl.col("logistic"))
    return pl.concat([ratios, ratios.mean().with_columns(cohort=pl.lit("mean"))])


if __name__ == "__main__":
    contests = {"csgp": trees, "csga": scorecards}
    parser = arguments_parser(__doc__)
    parser.add_argument("--only", choices=contests)
    arguments = parser.parse_args()
    warm_up = evorisk.simulate(200)  # loads the compiled code, or compiles it
    for kind in (evorisk.CSGPClassifier, evorisk.CSGAClassifier):
        kind(generations=1).fit(warm_up.drop("Class"), warm_up["Class"])
    for name in [arguments.only] if arguments.only else contests:
        show(as_ratios(tabulate(partial(measure, contests[name]), arguments)))
