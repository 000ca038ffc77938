"""A fitted tree, with its columns."""

from evorisk.expressions.drawing import Branch
from evorisk.models.csgp.tree import Tree
from evorisk.models.readable import ReadableModel


class TreeModel(ReadableModel[Tree]):
    method, title = "csgp", "CSGP"

    @property
    def formula_(self) -> str:
        return self.text_

    @property
    def tree_(self) -> Branch:
        return self.model_.drawing(self.columns_)

    @property
    def n_symbols_(self) -> int:
        return len(self.model_.program)
