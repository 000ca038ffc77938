"""A calculator in one page, which works offline and sends nothing."""

from jinja2.utils import htmlsafe_json_dumps

from evorisk.columns.column import all_inputs, usual_inputs
from evorisk.exports.fields import NO_DEVICE
from evorisk.exports.language import Language, render
from evorisk.exports.recipe import Recipe
from evorisk.expressions.operators import Op
from evorisk.models.reasons import LEAST_EFFECT
from evorisk.models.scorecard.card import Scorecard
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


def to_html(recipe: Recipe) -> str:
    script = render("calculator.js", recipe, language=JAVASCRIPT, least_effect=LEAST_EFFECT)
    card = recipe.model.model_ if isinstance(recipe.model.model_, Scorecard) else None
    return render(
        "calculator.html",
        recipe,
        script=script,
        digest=script_digest(script),
        no_device=NO_DEVICE,
        card=card,
        lines=_paper_lines(recipe, card) if card else [],
    )


def _paper_lines(recipe: Recipe, card: Scorecard) -> list[tuple[str, int, bool, str]]:
    """Give each line's words and points, whether it holds for a blank, and its accepted range."""
    columns = recipe.model.columns_
    usual = usual_inputs(columns)
    accepted, entries = {field.name: field.accepted for field in recipe.fields}, all_inputs(columns)
    return [
        (
            line.condition(columns, str),
            line.points,
            (usual[line.input] > line.cut) == line.above,
            accepted[entries[line.input].column],
        )
        for line in card.items
    ]
