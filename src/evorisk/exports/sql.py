"""One query, for SQLite, PostgreSQL or DuckDB.

Each layer of steps is a materialised subquery. Inlined, each use of a step would repeat its work,
and the query would grow exponentially.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from evorisk.errors import InputError
from evorisk.exports.formats import ExportOptions
from evorisk.exports.language import NUMBER, Language, render
from evorisk.exports.nesting import shallow
from evorisk.exports.recipe import Recipe
from evorisk.exports.steps import Cell, Step, leaves
from evorisk.expressions.operators import Op
from evorisk.tables.layout import distinct_names

_MOST_COLUMNS = 1_600  # PostgreSQL's limit, and under SQLite's
_SHARED: dict[str | Op, str] = {
    "known": "{} IS NOT NULL",
    "otherwise": "COALESCE({}, {})",
    "floor": "FLOOR({})",
    "exp": "EXP({})",
    Op.LOG: "LN({})",
    Op.SQRT: "SQRT({})",
    "equal": "{} = {}",
    "among": "{} IN ({})",
    "mid": "SUBSTR({}, {}, {})",
    "when": "CASE WHEN {} THEN {} ELSE {} END",
    "all": "({each})",
    "any": "({each})",
    "not": "NOT ({})",
}


def _string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _postgres_string(text: str) -> str:
    """An E string means the same whatever `standard_conforming_strings` is."""
    return "E" + _string(text.replace("\\", "\\\\")) if "\\" in text else _string(text)


def _exponential(number: float) -> str:
    """With an exponent a literal is a double, and neither an integer nor a decimal."""
    return repr(number) if "e" in repr(number) else f"{number!r}".removesuffix(".0") + "e0"


def _dialect(
    text: str,
    number: str,
    position: str,
    own: dict[str | Op, str],
    double: Callable[[float], str],
    string: Callable[[str], str] = _string,
) -> Language:
    place = f"{position}({{0}} || {{1}}, {{1}})"
    functions: dict[str | Op, str] = {
        "text": text,
        "date_text": text,
        "number": number,
        "value": number.replace("{0}", "{1}"),
        "contains": f"{position}({{}}, {{}}) > 0",
        "before": f"TRIM(SUBSTR({{0}}, 1, {place} - 1))",
        "after": f"TRIM(SUBSTR({{0}}, {place} + LENGTH({{1}})))",
    }
    return Language(
        functions=_SHARED | functions | own,
        joints={"all": " AND ", "any": " OR "},
        nothing="NULL",
        false="FALSE",
        array="{}",
        string=string,
        cell=lambda index: f"cell_{index + 1}",
        double=double,
        words=lambda words: words.name and f"SELECT word FROM evorisk_{words.name}",
    )


def _server(double: Callable[[float], str], string: Callable[[str], str], matches: str) -> Language:
    """Cells go through their text, which suits any type, and gives 1.1 for a float of 1.1."""
    spaces = "'[ ' || CHR(9) || CHR(10) || CHR(13) || CHR(160) || ']+'"
    pattern = f"'^{NUMBER}$'".replace("{", "{{").replace("}", "}}")
    own: dict[str | Op, str] = {
        Op.MAX: "GREATEST({}, {})",
        Op.MIN: "LEAST({}, {})",
        "pick": "(ARRAY[{1}])[CAST({0} AS INTEGER) + 1]",
        "plain": f"{matches}({{}}, '^[ -~一-鿿]*$')",
    }
    return _dialect(
        text=f"LOWER(TRIM(REGEXP_REPLACE(COALESCE(CAST({{}} AS TEXT), ''), {spaces}, ' ', 'g')))",
        number=f"CASE WHEN {matches}({{0}}, {pattern}) THEN CAST({{0}} AS DOUBLE PRECISION) END",
        position="STRPOS",
        own=own,
        double=double,
        string=string,
    )


def _sqlite() -> Language:
    text = "COALESCE(CAST({} AS TEXT), '')"
    for space in (9, 10, 13, 160):
        text = f"REPLACE({text}, CHAR({space}), ' ')"
    for old, new in (("' '", "CHAR(1, 2)"), ("CHAR(2, 1)", "''"), ("CHAR(1, 2)", "' '")):
        text = f"REPLACE({text}, {old}, {new})"  # Together these make one space of many.
    faults = ("'*[^0-9.+-]*'", "'*.*.*'", "'?*[+-]*'")
    checks = " AND ".join(["{0} GLOB '*[0-9]*'", *(f"{{0}} NOT GLOB {fault}" for fault in faults)])
    number = f"CASE WHEN {checks} THEN CAST({{0}} AS REAL) END"
    stored = "CASE WHEN TYPEOF({0}) IN ('integer', 'real') THEN CAST({0} AS REAL) ELSE "
    own: dict[str | Op, str] = {
        "value": stored + number.replace("{0}", "{1}") + " END",
        "pick": "JSON_EXTRACT('[{1}]', '$[' || CAST({0} AS INTEGER) || ']')",
        "plain": "{} NOT GLOB '*[^ -~一-鿿]*'",
    }
    return _dialect(f"LOWER(TRIM({text}))", number, "INSTR", own, _exponential)


DIALECTS = {
    "sqlite": ("SQLite 3.38 or later, with its mathematical functions", _sqlite()),
    "postgres": (
        "PostgreSQL 12 or later, in UTF-8",
        _server("{!r}::float8".format, _postgres_string, "TEXTREGEXEQ"),
    ),
    "duckdb": ("DuckDB", _server(_exponential, _string, "REGEXP_MATCHES")),
}


def write(recipe: Recipe, options: ExportOptions) -> str:
    """The table may be SCHEMA.TABLE. The IDs come first in the result."""
    table, dialect, ids = options.table, options.dialect, options.ids
    needs, language = DIALECTS[dialect]
    answers = [step.name for step in recipe.answers]
    return render(
        "query.sql",
        recipe,
        language=language,
        needs=needs,
        table=".".join(map(_name, table.split("."))),
        ids=[_name(name) for name in ids],
        headings=[_name(name) for name in distinct_names([*answers, *ids], 3 + len(ids))[3:]],
        columns=[_name(field.name) for field in recipe.fields],
        layers=list(_layers(recipe, language, len(ids))),
    )


@dataclass(frozen=True)
class _Layer:
    """Steps that need only earlier layers, and what is `kept` of the last layer's columns."""

    kept: list[str]
    steps: list[Step]


def _layers(recipe: Recipe, language: Language, id_count: int) -> Iterator[_Layer]:
    """Keep every column until there would be too many, and then only those still needed."""
    steps = sorted(shallow(recipe.steps()), key=lambda step: step.depth)
    ids = [f"id_{number + 1}" for number in range(id_count)]
    last_use: dict[str, float] = {
        language.spell(leaf): step.depth
        for step in steps
        for leaf in leaves(step.expression)
        if isinstance(leaf, Step | Cell)
    }
    last_use |= dict.fromkeys([*ids, *(step.name for step in recipe.answers)], math.inf)
    columns = ids + [language.cell(index) for index in range(len(recipe.fields))]
    for depth, layer in groupby(steps, lambda step: step.depth):
        kept, added = ["*"], list(layer)
        if len(columns) + len(added) > _MOST_COLUMNS:
            kept = columns = [name for name in columns if last_use.get(name, 0) > depth]
        columns = columns + [step.name for step in added]
        if len(columns) > _MOST_COLUMNS:
            raise InputError("This model is too large for one SQL query. Fit one of fewer columns.")
        yield _Layer(kept, added)


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
