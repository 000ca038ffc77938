"""`evorisk scores`, and what `fit` and `evaluate` do with scores and with each row's risks."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Integers
from evorisk.catalogue.lookup import Catalogue
from evorisk.catalogue.scores import published_scores
from evorisk.errors import Option
from evorisk.files import Contents
from evorisk.matching.finding import Finder
from evorisk.matching.scores import named_scores, score_values
from evorisk.outcomes.target import Target
from evorisk.outputs import Outputs, output_file
from evorisk.tables.layout import distinct_names
from evorisk.tables.writing import require_table_suffix, table_bytes
from evorisk.validation.against import ScoreRisks, score_risks
from evorisk.validation.cross_validation import Validation
from evorisk.workflows.intake.preparation import Prepared
from evorisk.workflows.prediction import key_of


def scores() -> pl.DataFrame:
    """List the published scores that `against` takes, with their inputs and sources.

    Examples
    --------
    >>> import evorisk
    >>> evorisk.scores().row(0, named=True)["inputs"]
    'triglycerides (mg/dL), bmi (kg/m2), ggt (U/L), waist (cm)'
    """
    catalogue = Catalogue()

    def with_unit(key: str) -> str:
        return f"{key} ({units[0].name})" if (units := catalogue[key].units) else key

    return pl.DataFrame(
        {
            "name": name,
            "title": score.title,
            "predicts": score.predicts,
            "gives": "a risk" if score.is_risk else "points",
            "inputs": ", ".join(map(with_unit, score.inputs)),
            "source": score.source,
        }
        for name, score in published_scores().items()
    )


def risks_of_scores(
    against: Sequence[str],
    finder: Finder,
    target: Target,
    plan: Integers,
    prevalence: float | None,
) -> list[ScoreRisks]:
    return [
        score_risks(score_values(name, score, finder), target, plan, prevalence)
        for name, score in named_scores(against).items()
    ]


class SavedPredictions:
    """The file for each row's validated risks, if one is asked for. It is checked at once."""

    def __init__(
        self, path: str | PathLike[str] | None, force: bool, inputs: dict[str, object]
    ) -> None:
        option = Option("save_predictions")
        self._suffix = None if path is None else require_table_suffix(Path(path), option)
        self._output: Outputs[Contents] = output_file(path, force, inputs=inputs, option=option)

    def write(
        self, prepared: Prepared, keys: Sequence[str], validation: Validation, **more: Floats
    ) -> None:
        if self._suffix is None:
            return
        assert prepared.labels is not None
        sheet, rows = prepared.contents.sheet, validation.rows
        places = np.flatnonzero(prepared.labels.known)[validation.tested]
        columns: list[tuple[str, Floats | Integers]] = [
            ("fold", rows.folds + 1),
            ("outcome", rows.cases.astype(np.int64)),
            ("risk", validation.risks),
            ("high_risk", (validation.risks > rows.thresholds).astype(np.int64)),
            *more.items(),
            *validation.baselines.items(),
        ]
        for score in validation.scores:
            if score.published is not None:
                columns.append((score.name, score.published))
            columns.append((f"{score.name}_recalibrated", score.recalibrated))
        key = key_of(sheet, keys, sheet.table.height).gather(places)
        *names, heading = distinct_names([*(n for n, _ in columns), key.name], len(columns) + 1)
        series = (
            pl.Series(n, v, nan_to_null=True) for n, (_, v) in zip(names, columns, strict=True)
        )
        table = pl.DataFrame([key.alias(heading), *series])
        self._output.write(table_bytes(table, self._suffix))
