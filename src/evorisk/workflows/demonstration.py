"""`evorisk demo`."""

import io
import tempfile
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any

from evorisk.cohorts.simulator import TARGET
from evorisk.outputs import Outputs
from evorisk.runtime.run import Progress, Run, Stop
from evorisk.tables.writing import to_csv
from evorisk.validation.results import Results
from evorisk.workflows.fitting import OUTPUTS, Interrupted, fit
from evorisk.workflows.prediction import Predictions, predict
from evorisk.workflows.simulation import numbered_exams

TABLE, RISKS = "simulated.csv", "risks.csv"
OPTIONS: dict[str, Any] = {
    "target": TARGET,
    "id": "ID",
    "cost": 9,
    "title": "Diabetes in simulated check-ups",
    "simulated": True,
}


def demo(
    out: str | PathLike[str] = "evorisk-demo",
    *,
    seed: int = 0,
    threads: int | None = None,
    force: bool = False,
    progress: Progress = lambda stage, share: None,
    cancel: Event | None = None,
) -> tuple[Results, Predictions]:
    """Run the whole job on 8,787 simulated examinations, at a cost of 9.

    `out` gets the table, all that `fit` writes, and each person's risk. Ctrl-C and `cancel` act
    as in `fit`.
    """
    saved = to_csv(numbered_exams(seed=seed))
    with tempfile.TemporaryDirectory() as temporary:
        path, run = Path(temporary, TABLE), Run(seed, threads=1, stop=Stop(cancel))
        path.write_bytes(saved)

        def risks(results: Results) -> bytes:
            predict(results.model, path, out=(stream := io.BytesIO()))
            return stream.getvalue()

        outputs = Outputs(out, OUTPUTS | {TABLE: lambda _: saved, RISKS: risks}, force, inputs={})
        try:
            results = fit(
                path, seed=seed, threads=threads, progress=progress, cancel=cancel, **OPTIONS
            )
        except Interrupted as interrupt:
            results = interrupt.results
            run.stop.set()
        predictions = run.finish(lambda: predict(results.model, path))
        folder = run.finish(lambda: outputs.write(results, interrupted=run.stop.is_set()))
    if run.stop.is_set():
        raise Interrupted(results, folder)
    return results, predictions
