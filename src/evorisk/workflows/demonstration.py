"""`evorisk demo`."""

import tempfile
from os import PathLike
from pathlib import Path

from evorisk.files import check_writable, write_files
from evorisk.studies.results import Results
from evorisk.studies.simulator import TARGET, simulate
from evorisk.workflows.enrolment import Progress
from evorisk.workflows.fitting import fit
from evorisk.workflows.prediction import Predictions, predict

TABLE, RISKS = "simulated.csv", "risks.csv"


def demo(
    out: str | PathLike[str] = "evorisk-demo",
    *,
    seed: int = 0,
    threads: int | None = None,
    force: bool = False,
    progress: Progress = lambda stage, share: None,
) -> tuple[Results, Predictions]:
    """Run the whole job on 8,787 simulated examinations, at a cost of 9.

    `out` gets the table, all that `fit` writes, and each person's risk.
    """
    check_writable([Path(out, TABLE), Path(out, RISKS)], force=force)
    table = simulate(seed=abs(seed)).with_row_index("ID", offset=1)
    saved = table.write_csv().encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, TABLE)
        path.write_bytes(saved)
        results = fit(
            path,
            target=TARGET,
            id="ID",
            cost=9,
            seed=seed,
            threads=threads,
            out=out,
            force=force,
            simulated=True,
            progress=progress,
        )
        predictions = predict(results.model, path, out=Path(out, RISKS), force=force)
    write_files({Path(out, TABLE): saved}, force=force)
    return results, predictions
