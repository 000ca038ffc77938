"""Start-up, prediction, growth with the rows, and threads: each as a ratio within one run."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
from cohorts import COHORTS, DATA
from harness import EVORISK, THREADS, one_hot, process, run_peer, show, timed
from shapes import SHAPES, widened

import evorisk
from evorisk.cohorts.cohort import Cohort
from evorisk.columns.hints import Hints
from evorisk.outcomes.target import Target
from evorisk.runtime.run import Run
from evorisk.runtime.threads import one_blas_thread

READABLE = (evorisk.FormulaClassifier, evorisk.CSGPClassifier, evorisk.CSGAClassifier)
PREDICT = (*EVORISK, "predict", "run/model.evorisk")


WORKBOOK = ("--to", "excel", "--out", "risk.xlsx", "--force")


def start(folder):
    table = evorisk.simulate(3_000)
    evorisk.fit(table, target="Class", folds=0, out=folder / "run", force=True)
    table.head(1).write_csv(folder / "one.csv")
    arrays = "import numpy, polars"
    for name, ours, bare in (
        ("--help", (*EVORISK, "--help"), "import typer, rich.console, rich.markdown"),
        ("predict, one patient", (*PREDICT, "one.csv"), arrays),
        ("show", (*EVORISK, "show", "run/model.evorisk"), arrays),
        ("export --to sql", (*EVORISK, "export", "run/model.evorisk", "--to", "sql"), arrays),
        ("export --to html", (*EVORISK, "export", "run/model.evorisk", "--to", "html"), arrays),
        ("export --to excel", (*EVORISK, "export", "run/model.evorisk", *WORKBOOK), arrays),
    ):
        turns = [
            [process(c, folder).seconds for c in (ours, (sys.executable, "-c", bare))]
            for _ in range(7)
        ]
        own, other = map(median, zip(*turns, strict=True))
        yield {"command": name, "seconds": own, "bare imports": other, "ratio": own / other}


def whole(folder):
    """A default `fit` on every core, against one LightGBM recipe on the standard training rows."""
    cohort = COHORTS["nhanes_hypertension"]
    train, test, cases, _ = next(cohort.splits(DATA))
    fit = (*EVORISK, "fit", DATA / cohort.file, "--target", cohort.outcome, "--force")
    recipe = one_hot(train, test) | {"cases": cases, "threads": 1}
    turns = [
        (process(fit, folder).seconds, run_peer("boosting.lightgbm_risks", **recipe)["seconds"])
        for _ in range(3)
    ]
    own, other = map(median, zip(*turns, strict=True))
    yield {"fit": own, "LightGBM": other, "ratio": own / other}


def prediction(folder):
    train, test = SHAPES["usual"](), widened(100_000, 63, seed=9).drop("Class")
    X, y = train.drop("Class"), train["Class"]
    peer = run_peer("boosting.lightgbm_risks", **one_hot(X, test), cases=y, threads=THREADS)
    for kind in READABLE:
        model = kind(cost_ratio=9, random_state=0).fit(X, y)
        seconds = min(timed(model.predict_proba, test)[1] for _ in range(3))
        yield {
            "model": kind.title,
            "rows a second": len(test) / seconds,
            "over LightGBM": peer["predicting"] / seconds,
        }


def growth(folder):
    table = SHAPES["large"]()
    for rows in (100_000, 1_000_000):
        table.head(rows).write_csv(folder / "table.csv")
        fit = ("fit", "table.csv", "--target", "Class", "--folds", "0", "--out", "run", "--force")
        run = process((*EVORISK, *fit), folder)
        yield {"job": "fit --folds 0", "rows": rows, "seconds": run.seconds, "MiB": run.mebibytes}
    for copies in (1, 10):
        many = pl.concat([table.lazy()] * copies)
        for name, write in (("table.csv", many.sink_csv), ("table.parquet", many.sink_parquet)):
            write(folder / name)
            run = process((*PREDICT, name, "--out", "risks.csv", "--force"), folder)
            yield {
                "job": f"predict {name}",
                "rows": copies * len(table),
                "seconds": run.seconds,
                "MiB": run.mebibytes,
            }


def threads(folder):
    table = SHAPES["usual"]()
    X, y = table.drop("Class"), table["Class"]
    sample = Cohort(X, Target.of(y.to_numpy() == 1, np.arange(len(y))), Hints()).sample(1).encoded()

    def fit(kind, n):
        kind(random_state=0, n_jobs=n).fit(X, y)

    def search(kind, n):
        with one_blas_thread():
            (kind().learn if kind in READABLE else kind().select)(sample, Run(0, n))

    for kind in (*READABLE, evorisk.GeneticSelector):
        kind(generations=1).fit(X[:500], y[:500])
        for job in (fit, search):
            turns = [[timed(job, kind, n)[1] for n in (1, 2)] for _ in range(3)]
            one, two = map(min, zip(*turns, strict=True))
            yield {"job": f"{kind.__name__}, {job.__name__}", "one thread": one, "ratio": one / two}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, whole, prediction, growth, threads)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as scratch:
            show(list(parts[name](Path(scratch))))
