"""A calculator in one page, which works offline and sends nothing.

Its arithmetic is the recipe's. Its other scripts turn what a person types into the plain cells
that the recipe reads, try results for the blanks, and show the answer.
"""

import math
import re
from dataclasses import asdict
from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from evorisk.columns import cells, dates
from evorisk.columns.column import all_inputs
from evorisk.exports.fields import NO_DEVICE
from evorisk.exports.form import Control, controls_of
from evorisk.exports.formats import ExportOptions
from evorisk.exports.language import Language, render
from evorisk.exports.likely_results import likely_results, usual_result
from evorisk.exports.paper import paper_of
from evorisk.exports.recipe import Recipe, expression_of
from evorisk.exports.steps import Cell
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import inputs_of
from evorisk.models.provenance import Provenance
from evorisk.prediction.assessment import blank_marks
from evorisk.prediction.reasons import LEAST_EFFECT
from evorisk.prediction.scales import ratio_name
from evorisk.prediction.statuses import possible_range
from evorisk.tables.spelling import BLANKS
from evorisk.templating import script_digest

JAVASCRIPT = Language(
    functions={
        "text": "textOf({})",
        "date_text": "textOf({})",
        "value": "numberOf({1})",
        "number": "numberOf({})",
        "known": "{} !== null",
        "otherwise": "({} ?? {})",
        "floor": "Math.floor({})",
        "exp": "Math.exp({})",
        Op.LOG: "Math.log({})",
        Op.SQRT: "Math.sqrt({})",
        Op.MAX: "Math.max({}, {})",
        Op.MIN: "Math.min({}, {})",
        "equal": "{} === {}",
        "pick": "{1}[{0}]",
        "among": "{1}.includes({0})",
        "contains": "{}.includes({})",
        "before": "{}.split({})[0].trim()",
        "after": "{0}.split({1}).slice(1).join({1}).trim()",
        "mid": "{0}.slice({1} - 1).slice(0, {2})",
        "plain": "true",  # A category is chosen from a list.
        "when": "({} ? {} : {})",
        "all": "({each})",
        "any": "({each})",
        "not": "!({})",
    },
    joints={"all": " && ", "any": " || "},
    nothing="null",
    false="false",
    array="[{}]",
    string=lambda text: str(htmlsafe_json_dumps(text)),
    cell="cells[{}]".format,
)


# How `predict` reads a cell, as far as that can be handed to a script as data.
_READING = {
    "blanks": sorted(BLANKS),
    "dashes": sorted(cells.DASHES),
    "countless": cells.COUNTLESS,
    "flags": cells.FLAGS.pattern,
    "dates": [spelling.pattern.replace("(?P<", "(?<") for spelling in dates.SPELLINGS],
}
_WORDS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {word: str(count) for count, word in enumerate(_WORDS.split(), start=1)}
_COUNTS |= {"a": "1", "fifteen": "15", "twenty": "20", "thirty": "30"}


def write(recipe: Recipe, options: ExportOptions) -> str:
    controls = controls_of(recipe)
    script = render(
        "calculator/model.js",
        recipe,
        language=JAVASCRIPT,
        controls=[_described(control, recipe) for control in controls],
        indices={place: _index(c) for place, c in enumerate(controls) if c.index},
        reading=_READING,
        least_effect=LEAST_EFFECT,
        ratio=ratio_name(recipe.model),
    )
    return render(
        "calculator/page.html",
        recipe,
        script=script,
        digest=script_digest(script),
        no_device=NO_DEVICE,
        controls=controls,
        paper=paper_of(recipe),
        beside_title=_beside_title(recipe.model.provenance_),
    )


def _beside_title(facts: Provenance) -> str:
    """Give the subheading, less a horizon that the title has, as in "Ten-year risk"."""
    if not (timing := facts.outcome.timing):
        return facts.subheading
    count, _, unit = timing.span.partition(" ")
    counts = "|".join([re.escape(count), *(word for word, n in _COUNTS.items() if n == count)])
    horizon = rf"(?<![\w.-])({counts})[ -]{re.escape(unit.removesuffix('s'))}"
    if not re.search(horizon, facts.heading, re.IGNORECASE):
        return facts.subheading
    rest = facts.subheading.removesuffix(f" within {timing.span}")
    return "" if rest == "Risk" else rest


def _index(control: Control) -> str:
    parts = {place: Cell(place) for place in range(len(control.parts))}
    return JAVASCRIPT.spell(expression_of(control.index, parts))


def _described(control: Control, recipe: Recipe) -> dict[str, Any]:
    """Add to a control what the script needs to know of its column."""
    described = {name: value for name, value in asdict(control).items() if name != "index"}
    described["units"] = [unit.pop("unit") | unit for unit in described["units"]]
    if control.column is None:
        return described
    model, names = recipe.model, [field.name for field in recipe.fields]
    column = next(column for column in model.columns_ if column.name == control.column)
    entries = all_inputs(model.columns_)
    in_terms = {entries[i].column for t in recipe.additive.terms for i in inputs_of(t.program)}
    possible = possible_range(column)
    return described | {
        "possible": possible if math.isfinite(possible[1]) else None,
        "only_estimates": column.name not in in_terms,
        "cell": names.index(column.name),
        "visit": names.index(column.partner) if column.kind == "date" and column.partner else None,
        "importance": model.importance_[column.name],
        "checks_unit": column.known_unit is not None,
        "blank_counts": column in blank_marks(model),
        "usual_result": usual_result(column),
        "results": likely_results(column, recipe),
    }
