"""The size of each method's report and the time to make it, beside the LightGBM recipe's fit."""

import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from cohorts import COHORTS, arguments_parser
from harness import THREADS, one_hot, run_peer, show, timed

import evorisk
from evorisk.models.methods import METHODS
from evorisk.workflows import fitting


def measure(path, cohort, method):
    """Time all that `fit` does after validation: statistics, descriptions, plots and files."""
    spent = []

    def clocked(function):
        def call(*arguments, **keywords):
            result, seconds = timed(partial(function, **keywords), *arguments)
            spent.append(seconds)
            return result

        return call

    with (
        tempfile.TemporaryDirectory() as folder,
        patch.multiple(
            fitting,
            summarise=clocked(fitting.summarise),
            describe_cohort=clocked(fitting.describe_cohort),
        ),
        patch.object(fitting.Outputs, "write", clocked(fitting.Outputs.write)),
    ):
        options = {"positive": cohort.positive, "drop": cohort.left_out, "cost": cohort.cost_ratio}
        evorisk.fit(
            path,
            target=cohort.outcome,
            method=method,
            folds=2,
            threads=THREADS,
            out=folder,
            **options,
        )
        size = Path(folder, "report.html").stat().st_size / 1e6
    return {"method": method, "MB": size, "report seconds": sum(spent)}


if __name__ == "__main__":
    parser = arguments_parser(__doc__)
    parser.set_defaults(cohorts=["nhanes_diabetes"])
    arguments = parser.parse_args()
    for cohort in map(COHORTS.get, arguments.cohorts):
        train, test, cases, _ = next(cohort.splits(arguments.data))
        split = {**one_hot(train, test), "cases": cases, "threads": THREADS}
        peer = {"LightGBM seconds": run_peer("boosting.lightgbm_risks", **split)["seconds"]}
        show([measure(arguments.data / cohort.file, cohort, method) | peer for method in METHODS])
