"""A fitted model that is a sum of terms."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar

from evorisk.arrays import Floats, Inputs
from evorisk.columns.column import Column, all_inputs, input_spans
from evorisk.columns.reading import Reading
from evorisk.learning.fills import Fills, filled
from evorisk.models.additive import AdditiveModel
from evorisk.models.risk_model import Rescalable, RiskModel


class Readable(Rescalable, Protocol):
    """A model that reads only some inputs, and can be written out."""

    @property
    def inputs(self) -> list[int]: ...

    @property
    def fills(self) -> Fills: ...

    def log_odds(self, inputs: Floats | Inputs, rows: int) -> Floats: ...

    def risks(self, inputs: Floats | Inputs, rows: int) -> Floats: ...

    def additive(self, columns: Sequence[Column]) -> AdditiveModel: ...

    def lines(self, columns: Sequence[Column], threshold: float) -> list[str]: ...


Model = TypeVar("Model", bound=Readable)


class ReadableModel(RiskModel[Model]):
    """A model that can be explained term by term, and exported."""

    @property
    def additive_(self) -> AdditiveModel:
        return self.model_.additive(self.columns_)

    @property
    def fills_(self) -> Fills:
        return self.model_.fills

    @staticmethod
    def columns_read(model: Model, columns: Sequence[Column]) -> set[str]:
        entries = all_inputs(columns)
        return {entries[index].column for index in model.inputs}

    def encoded(self, readings: Mapping[Column, Reading]) -> dict[int, Floats]:
        """Return those columns' inputs, clamped and with neutral blanks, under their numbers."""
        blanks = {
            index: readings[column].blank
            for column, span in input_spans(self.columns_)
            if column in readings
            for index in range(span.start, span.stop)
        }
        return filled(self.fills_, super().encoded(readings), blanks)

    def risks_from(self, inputs: Inputs, rows: int) -> Floats:
        return self.model_.risks(inputs, rows)

    def _lines(self) -> list[str]:
        return self.model_.lines(self.columns_, self.threshold_)
