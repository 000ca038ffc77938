"""`--save-predictions`: each row's validated risks, with its fold."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Integers
from evorisk.errors import Option
from evorisk.files import Contents
from evorisk.outputs import Outputs, output_file
from evorisk.tables.layout import distinct_names
from evorisk.tables.writing import require_table_suffix, table_bytes
from evorisk.validation.cross_validation import Validation
from evorisk.workflows.intake.preparation import Prepared
from evorisk.workflows.prediction import key_of


class SavedPredictions:
    """The file for each row's validated risks, if one is asked for. It is checked at once."""

    def __init__(
        self, path: str | PathLike[str] | None, force: bool, inputs: dict[str, object]
    ) -> None:
        option = Option("save_predictions")
        self._suffix = None if path is None else require_table_suffix(Path(path), option)
        self._output: Outputs[Contents] = output_file(path, force, inputs=inputs, option=option)

    def write(self, prepared: Prepared, keys: Sequence[str], validation: Validation) -> None:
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
