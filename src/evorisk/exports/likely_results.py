"""The results that a test which was not done might have, and how likely each is.

A model keeps no patients, only each measurement's median and the ends of its usual range, which
leave out half a percent each. Each side of the median is taken as half of a normal distribution
through those figures, on a log scale if the values are positive. That is rough, and it only ranks
the blanks. How far they could move the risk depends on the values alone, which include every cut.
"""

import math
from collections.abc import Iterable
from itertools import pairwise, product
from statistics import NormalDist

from evorisk.columns.cells import grade_names
from evorisk.columns.column import Column, Quantity, all_inputs
from evorisk.columns.reading import key
from evorisk.columns.rounding import significant
from evorisk.exports.fields import cell_text
from evorisk.exports.form import NO_LEVEL, two_values
from evorisk.exports.recipe import Recipe
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import inputs_of
from evorisk.prediction.statuses import pools_rare_levels
from evorisk.tables.spelling import spelled

Results = list[tuple[str, float]]  # each cell, or age, with its share of people

_NORMAL = NormalDist()
_END = _NORMAL.inv_cdf(0.995)
_STEPS = (0.2, 0.45, 0.7)  # of the way from the median to each end


def usual_result(column: Column) -> str:
    if column.kind == "category":
        return key(column.fill_level or "")
    return cell_text(column, (quantity.fill for quantity in column.quantities))


def likely_results(column: Column, recipe: Recipe) -> Results:
    if column.kind == "category":
        shares = column.level_shares or [1 / len(column.levels)] * len(column.levels)
        rare = [(NO_LEVEL, column.pooled_share)] if pools_rare_levels(column) else []
        return [*zip(map(key, column.levels), shares, strict=True), *rare]
    quantity = column.quantities[0]
    if (codes := two_values(column)) and quantity.moments:
        share = quantity.moments[0] - codes[0]
        return [(spelled(codes[0]), 1 - share), (spelled(codes[1]), share)]
    if grades := grade_names(column.scale):
        seen = (grade for grade in grades if quantity.clamp[0] <= grade <= quantity.clamp[1])
        return [(grades[grade], share) for grade, share in _with_shares(seen, quantity)]
    each = [_with_shares(_values(q, recipe, column), q) for q in column.quantities]
    return [
        ("/".join(spelled(value) for value, _ in pairs), math.prod(share for _, share in pairs))
        for pairs in product(*each)
    ]


def _values(quantity: Quantity, recipe: Recipe, column: Column) -> set[float]:
    index = [entry.quantity for entry in all_inputs(recipe.model.columns_)].index(quantity)
    programs = (t.program for t in recipe.additive.terms if index in inputs_of(t.program))
    cuts = {
        cut
        for program in programs
        for before, (op, cut) in pairwise(program)
        if before == (Op.INPUT, index) and op is Op.CONSTANT
    }
    (low, high), median = quantity.clamp, quantity.fill
    between = {
        significant(median * (end / median) ** s if low > 0 else median + (end - median) * s, 3)
        for end in (low, high)
        for s in _STEPS
    }
    values = {value for value in (low, median, high, *cuts, *between) if low <= value <= high}
    return {float(round(value)) for value in values} if column.kind == "date" else values


def _with_shares(values: Iterable[float], quantity: Quantity) -> list[tuple[float, float]]:
    """Give each value the share of people who are nearer to it than to any other."""
    (low, high), median = quantity.clamp, quantity.fill
    scaled = math.log if low > 0 else float

    def share_below(value: float) -> float:
        reach = abs(scaled(high if value > median else low) - scaled(median))
        return _NORMAL.cdf(_END * (scaled(value) - scaled(median)) / (reach or 1.0))

    ordered = sorted(values)
    edges = [0.0, *(share_below((a + b) / 2) for a, b in pairwise(ordered)), 1.0]
    return [(value, round(edges[i + 1] - edges[i], 4)) for i, value in enumerate(ordered)]
