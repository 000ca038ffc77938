"""The bare models to and from the model file."""

from collections.abc import Sequence

import numpy as np

from evorisk.columns.column import Column, all_inputs
from evorisk.errors import InputError
from evorisk.expressions.programs import inputs_of
from evorisk.glm.monotone import Calibration
from evorisk.glm.softmax import Softmax
from evorisk.learning.sample import Scorer
from evorisk.models.boosting.trees import Trees
from evorisk.models.cnn.layers import Network
from evorisk.models.csga.card import Line, Scorecard
from evorisk.models.csgp.tree import Tree
from evorisk.models.formula.formula import Formula
from evorisk.models.mlp.perceptron import Perceptron
from evorisk.models.stacking.stack import Fold, Stack
from evorisk.models.svm.machine import Machine
from evorisk.storage import format1, format2
from evorisk.storage.conversion import ReadArray, StoreArray, restored_as, stored_as
from evorisk.storage.programs import (
    restore_fills,
    restore_formula,
    restore_program,
    store_fills,
    store_formula,
    store_program,
)


def store_scorer(scorer: Scorer, store_array: StoreArray) -> format2.Scorer:
    match scorer:
        case Formula():
            return store_formula(scorer)
        case Tree():
            calibration = stored_as(format1.Calibration, scorer.calibration)
            return format2.CSGP(
                store_program(scorer.program), calibration, store_fills(scorer.fills)
            )
        case Scorecard():
            return format2.CSGA(stored_as(format2.Scorecard, scorer))
        case Network():
            return format1.CNN(stored_as(format1.Network, scorer, store_array))
        case Trees():
            return stored_as(format2.Trees, scorer, store_array)
        case Perceptron():
            return stored_as(format2.MLP, scorer, store_array)
        case Machine(exact=False):
            return format1.SVM(stored_as(format1.Machine, scorer, store_array))
        case Machine():
            raise InputError(
                "An exact SVM cannot be saved: its support vectors are patients' rows. "
                "Fit it with exact=False."
            )
        case Stack():
            folds = [
                format2.Fold(
                    [store_program(term) for term in fold.terms],
                    [store_scorer(model, store_array) for model in fold.models],
                )
                for fold in scorer.folds
            ]
            return format2.Stack(scorer.names, folds, stored_as(format1.Softmax, scorer.layer))
    name = type(getattr(scorer, "estimator", scorer)).__name__
    raise InputError(
        f"The learner {name} cannot be saved: it would need a pickle, and may hold patients' rows. "
        'Use "formula", "svm", "trees", "mlp" or "cnn".'
    )


def restore_scorer(
    stored: format2.Scorer, columns: Sequence[Column], read_array: ReadArray
) -> Scorer:
    """Raise ValueError for a model that is not sound."""
    match stored:
        case format2.Formula():
            return restore_formula(stored, columns)
        case format2.CSGP():
            return _tree(stored, columns)
        case format2.CSGA():
            return _scorecard(stored.card, columns)
        case format1.CNN():
            return restored_as(Network, stored.network, read_array)
        case format1.SVM():
            return restored_as(Machine, stored.machine, read_array)
        case format2.Trees():
            return _boosted_trees(stored, read_array)
        case format2.MLP():
            return restored_as(Perceptron, stored, read_array)
        case format2.Stack():
            return _stack(stored, columns, read_array)


def _tree(stored: format2.CSGP, columns: Sequence[Column]) -> Tree:
    curve = restored_as(Calibration, stored.calibration)
    if any(list(values) != sorted(values) for values in (curve.knots, curve.log_odds)):
        raise ValueError("its risks do not rise with the tree's value")
    program = restore_program(stored.program, columns)
    return Tree(program, curve, restore_fills(stored.fills, inputs_of(program), columns))


def _scorecard(card: format2.Scorecard, columns: Sequence[Column]) -> Scorecard:
    inputs = range(len(all_inputs(columns)))
    if not (
        all(line.input in inputs and line.points > 0 for line in card.items)
        and len(card.table) == sum(line.points for line in card.items) + 1
        and [0, *card.table, 1] == sorted([0, *card.table, 1])
    ):
        raise ValueError("its scorecard does not add up")
    fills = restore_fills(card.fills, [line.input for line in card.items], columns)
    return Scorecard(
        restored_as(tuple[Line, ...], card.items), card.table, card.price, card.cost, fills
    )


def _boosted_trees(stored: format2.Trees, read_array: ReadArray) -> Trees:
    trees = restored_as(Trees, stored, read_array)
    levels, count = np.shape(trees.inputs)
    if (trees.cuts.shape, trees.steps.shape) != ((levels, count), (count, 2**levels)):
        raise ValueError("its trees are incomplete")
    return trees


def _stack(stored: format2.Stack, columns: Sequence[Column], read_array: ReadArray) -> Stack:
    if not stored.folds or len(stored.names) != len(stored.layer.weights):
        raise ValueError("its stack is incomplete")
    folds = tuple(
        Fold(
            tuple(restore_program(term, columns) for term in fold.terms),
            tuple(restore_scorer(model, columns, read_array) for model in fold.models),
        )
        for fold in stored.folds
    )
    return Stack(stored.names, folds, restored_as(Softmax, stored.layer))
