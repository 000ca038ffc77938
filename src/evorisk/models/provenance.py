"""Where a model came from."""

from dataclasses import dataclass

from evorisk.columns.outcome import Outcome
from evorisk.scoring.metrics import Metrics


@dataclass(frozen=True)
class Provenance:
    """Facts of a fit that travel with the model.

    Attributes
    ----------
    version : of evorisk.
    seed : of the search.
    id_column, validation : known only where the whole `fit` workflow made the model.
    """

    version: str
    seed: int
    rows: int
    positives: int
    outcome: Outcome
    interrupted: bool = False
    id_column: str | None = None
    validation: Metrics | None = None
