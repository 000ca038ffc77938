"""The bare models as the model file holds them, each under a tag."""

from collections.abc import Sequence
from dataclasses import astuple

from msgspec import Struct

from evorisk.columns.column import Column, all_inputs
from evorisk.errors import InputError
from evorisk.models.borrowed import Borrowed
from evorisk.models.calibration import Calibration
from evorisk.models.formula.formula import Formula
from evorisk.models.network.layers import Network
from evorisk.models.sample import Scorer
from evorisk.models.scorecard.card import Scorecard
from evorisk.models.softmax import Softmax
from evorisk.models.stacking.stack import Fold, Stack
from evorisk.models.svm.machine import Machine
from evorisk.models.tree.tree import Tree
from evorisk.storage.programs import StoredFormula, StoredProgram, restore_program, store_program


class StoredNetwork(Struct, tag="cnn"):
    network: Network

    def restored(self, columns: Sequence[Column]) -> Network:
        return self.network


class StoredMachine(Struct, tag="svm"):
    machine: Machine

    def restored(self, columns: Sequence[Column]) -> Machine:
        return self.machine


class StoredTree(Struct, tag="csgp"):
    program: StoredProgram
    calibration: Calibration

    def restored(self, columns: Sequence[Column]) -> Tree:
        if any(list(values) != sorted(values) for values in astuple(self.calibration)):
            raise ValueError("its risks do not rise with the tree's value")
        return Tree(restore_program(self.program, columns), self.calibration)


class StoredScorecard(Struct, tag="csga"):
    card: Scorecard

    def restored(self, columns: Sequence[Column]) -> Scorecard:
        items, table, inputs = self.card.items, self.card.table, range(len(all_inputs(columns)))
        if not (
            all(line.input in inputs and line.points > 0 for line in items)
            and len(table) == sum(line.points for line in items) + 1
            and [0, *table, 1] == sorted([0, *table, 1])
        ):
            raise ValueError("its scorecard does not add up")
        return self.card


class StoredFold(Struct):
    terms: list[StoredProgram]
    models: list["StoredScorer"]

    def restored(self, columns: Sequence[Column]) -> Fold:
        terms = tuple(restore_program(term, columns) for term in self.terms)
        return Fold(terms, tuple(model.restored(columns) for model in self.models))


class StoredStack(Struct, tag="stacking"):
    names: tuple[str, ...]
    folds: list[StoredFold]
    layer: Softmax

    def restored(self, columns: Sequence[Column]) -> Stack:
        if not self.folds or len(self.names) != len(self.layer.weights):
            raise ValueError("its stack is incomplete")
        return Stack(self.names, tuple(fold.restored(columns) for fold in self.folds), self.layer)


StoredScorer = (
    StoredFormula | StoredNetwork | StoredMachine | StoredTree | StoredScorecard | StoredStack
)


def store_scorer(scorer: Scorer) -> StoredScorer:
    match scorer:
        case Formula():
            return StoredFormula.of(scorer)
        case Tree():
            return StoredTree(store_program(scorer.program), scorer.calibration)
        case Scorecard():
            return StoredScorecard(scorer)
        case Network():
            return StoredNetwork(scorer)
        case Machine(exact=False):
            return StoredMachine(scorer)
        case Machine():
            raise InputError(
                "An exact SVM cannot be saved: its support vectors are patients' rows. "
                "Fit it with exact=False."
            )
        case Stack():
            folds = [
                StoredFold([*map(store_program, fold.terms)], [*map(store_scorer, fold.models)])
                for fold in scorer.folds
            ]
            return StoredStack(scorer.names, folds, scorer.layer)
    name = type(scorer.estimator if isinstance(scorer, Borrowed) else scorer).__name__
    raise InputError(
        f"The learner {name} cannot be saved: it would need a pickle, and may hold patients' rows. "
        'Use "formula", "cnn" and "svm".'
    )
