"""The contents of `model.json`, and the checks that its types cannot express."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from evorisk.columns.column import Column
from evorisk.models.formula.formula import Step
from evorisk.models.lineage import History
from evorisk.models.provenance import Provenance
from evorisk.models.scorecard.classifier import Offer
from evorisk.models.selection.selection import Selection
from evorisk.storage.programs import StoredFormula
from evorisk.storage.scorers import StoredScorer

FORMAT = 1
Label = bool | int | float | str

_QUANTITIES = {"number": (1,), "grade": (1,), "pressure": (2,), "date": (0, 1)}


class Envelope(Struct):
    """What every format, past or future, has."""

    format: int
    version: str


class StoredModel(Envelope, omit_defaults=True):
    """The formula method fills `formulas`, and every other `model` and `importance`."""

    method: str
    settings: dict[str, Any]
    provenance: Provenance
    classes: tuple[Label, Label]
    positive: Label
    cost_ratio: Annotated[float, Meta(gt=0)]
    named_columns: bool
    columns: tuple[Column, ...]
    formulas: tuple[StoredFormula, ...] = ()
    course: tuple[Step, ...] = ()
    model: StoredScorer | None = None
    importance: dict[str, float] | None = None
    selection: Selection | None = None
    history: History | None = None
    offers: tuple[Offer, ...] = ()


def check_columns(columns: tuple[Column, ...]) -> None:
    by_name = {column.name: column for column in columns}
    for column in columns:
        partner = by_name.get(column.partner or "")
        sound = (
            by_name[column.name] is column
            and len(column.quantities) in _QUANTITIES.get(column.kind, (0,))
            and all(q.clamp[0] <= q.fill <= q.clamp[1] for q in column.quantities)
            and (column.kind == "grade") == (column.scale is not None)
            and (column.partner is None or partner is not None)
            and (column.kind != "date" or partner is None or partner.kind == "date")
            and len(column.level_shares) in (0, len(column.levels))
            and column.fill_level in (None, *column.levels)
        )
        if not sound:
            raise ValueError(f'its column "{column.name}" is inconsistent')
