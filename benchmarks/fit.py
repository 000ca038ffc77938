"""Accuracy, time and memory of one default fit, beside LightGBM's, on the standard cohorts."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import polars as pl
from cohorts import arguments_parser, tabulate
from harness import THREADS, one_hot, run_peer, show, timed
from sklearn.metrics import roc_auc_score

import evorisk


def peak_mebibytes():
    """Read Linux's own figure: `ru_maxrss` starts from the parent's peak."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def ours(train, cases, test, cost_ratio):
    """Runs in a process of its own, so that its peak memory is its own."""
    warm_up = evorisk.simulate(200)  # loads the compiled code, or compiles it
    evorisk.FormulaClassifier(generations=1).fit(warm_up.drop("Class"), warm_up["Class"])
    model = evorisk.FormulaClassifier(cost_ratio=cost_ratio, random_state=0, n_jobs=THREADS)
    _, seconds = timed(model.fit, train, cases)
    return model.risks(test), {
        "terms": model.n_terms_,
        "given a risk": (model.assess(test)["status"] == "ok").mean(),
        "seconds": seconds,
        "peak MiB": peak_mebibytes(),
    }


def measure(cohort, train, test, cases, outcomes):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        risks, figures = process.submit(ours, train, cases, test, cohort.cost_ratio).result()
    split = {**one_hot(train, test), "cases": cases}
    boosted = run_peer("boosting.lightgbm_risks", **split, threads=THREADS)
    return {
        "AUC": roc_auc_score(outcomes, risks),
        "logistic AUC": roc_auc_score(outcomes, run_peer("boosting.logistic_risks", **split)),
        "LightGBM AUC": roc_auc_score(outcomes, boosted["risks"]),
        **figures,
        "LightGBM seconds": boosted["seconds"],
    }


if __name__ == "__main__":
    table = tabulate(measure, arguments_parser(__doc__).parse_args())
    show(table.with_columns((pl.col("LightGBM seconds") / pl.col("seconds")).alias("speed ratio")))
