"""Accuracy, time and memory of one default fit, beside LightGBM's, on the standard cohorts."""

import argparse
import json
import multiprocessing
import re
import subprocess
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
from cohorts import COHORTS, DATA
from sklearn.metrics import roc_auc_score

import evorisk

HERE = Path(__file__).resolve().parent
THREADS = 2


def peak_mebibytes():
    """Read Linux's own figure: `ru_maxrss` starts from the parent's peak."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def ours(train, cases, test, cost_ratio):
    """Runs in a process of its own, so that its peak memory is its own."""
    warm_up = evorisk.simulate(200)  # loads the compiled code, or compiles it
    evorisk.FormulaClassifier(generations=1).fit(warm_up.drop("Class"), warm_up["Class"])
    model = evorisk.FormulaClassifier(cost_ratio=cost_ratio, random_state=0, n_jobs=THREADS)
    start = time.perf_counter()
    model.fit(train, cases)
    seconds = time.perf_counter() - start
    with warnings.catch_warnings(action="ignore", category=evorisk.UnreliableRiskWarning):
        risks = model.predict_proba(test)[:, 1]
    return risks, {
        "terms": model.n_terms_,
        "given a risk": (model.assess(test)["status"] == "ok").mean(),
        "seconds": seconds,
        "peak MiB": peak_mebibytes(),
    }


def peers(train, cases, test):
    both = pl.concat([train, test])
    texts = [series.name for series in both if series.dtype == pl.String]
    numbers = (both.to_dummies(texts) if texts else both).cast(pl.Float64).to_numpy()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "split.npz")
        np.savez(path, train=numbers[: len(train)], cases=cases, test=numbers[len(train) :])
        command = [HERE.parent / ".peers/bin/python", HERE / "peers.py", path, str(THREADS)]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def measure(cohort, data):
    for train, test, cases, outcomes in cohort.splits(data):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            risks, figures = process.submit(ours, train, cases, test, cohort.cost_ratio).result()
        theirs = peers(train, cases, test)
        yield {
            "AUC": roc_auc_score(outcomes, risks),
            "logistic AUC": roc_auc_score(outcomes, theirs["logistic"]),
            "LightGBM AUC": roc_auc_score(outcomes, theirs["lightgbm"]),
            **figures,
            "LightGBM seconds": theirs["seconds"],
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", nargs="*", default=list(COHORTS), help=", ".join(COHORTS))
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the cohorts' files")
    arguments = parser.parse_args()
    table = pl.concat(
        pl.DataFrame(measure(COHORTS[name], arguments.data))
        .mean()
        .select(pl.lit(name).alias("cohort"), pl.all())
        for name in arguments.cohorts
    )
    table = pl.concat([table, table.mean().with_columns(cohort=pl.lit("mean"))])
    table = table.with_columns(
        (pl.col("LightGBM seconds") / pl.col("seconds")).alias("speed ratio")
    )
    with pl.Config(tbl_formatting="MARKDOWN", tbl_cols=-1, tbl_width_chars=200, float_precision=4):
        print(table)


if __name__ == "__main__":
    main()
