"""A fitted scorecard, with its columns."""

from evorisk.models.csga.card import Scorecard
from evorisk.models.readable import ReadableModel


class CardModel(ReadableModel[Scorecard]):
    method, title = "csga", "CSGA"

    @property
    def scorecard_(self) -> str:
        return self.text_

    @property
    def n_items_(self) -> int:
        return len(self.model_.items)

    @property
    def referral_total_(self) -> int | None:
        return self.model_.point_table(self.columns_).referral(self.threshold_)
