"""Seeded random models on columns of every kind with awkward names, and rows to try them on."""

from copy import copy
from datetime import date
from random import Random
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk.columns.column import all_inputs
from evorisk.columns.encoding import encode_table
from evorisk.expressions import grammar, variation
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import evaluate, inputs_of, variable
from evorisk.learning.vocabulary import vocabulary_of
from evorisk.models.additive import Hazard, Logit, Term
from evorisk.models.formula.formula import Formula

WAIST, TG = 'it\'s "waist"; DROP TABLE t; --', "=TG\\n\\ {0} {{ 7*7 }} %s $x_1$"
COUNT, GRADE, WARD, CODE = "</script><b>cells", "尿糖", "ward\nof stay", "<r><t>code</t></r>"
WARDS = ["=1+1", 'it\'s "A"; --', "back\\slash\\", "two\nlines", "</script>", "内科", "Ärzte", "*"]
ODD_CELLS = {
    WAIST: [
        "900",
        "-3",
        "999",
        "999 H",
        ">999",
        "999.00",
        " 85 ",
        "+85",
        "N/A",
        "-",
        "refused",
        "tall",
        "8.5.1",
    ],
    TG: [
        "1.5mmol/l H",
        "2 MMOL/L",
        "0",
        "5000",
        "-1.1",
        "452",
        ">452",
        "<0.0113",
        "120",
        "120 mmol/L",
        ">5000",
        "<0.001",
        "1.5 H",
        "1.5H",
        "1.5*",
        "5000↑",
        "?",
        "#N/A",
        "1-",
        ".",
    ],
    COUNT: ["TNTC", "loaded", "5000"],
    GRADE: ["Trace", "2+", "(+)", "1.0", "NEG.", "--", "purple"],
    WARD: ["unseen", "其他", "TWO   LINES", "ärzte", " </SCRIPT> ", "NA", "-", "back", "内科 b"],
    CODE: ["1.0", "2.00", "7", "9"],
    "BP": ["120 / 80", "500/80", "120", "120/", "/", "1/2/3", "high"],
    "Date of birth": ["1800-01-01", "1950-02-29", "1952-02-29", "1950-13-01", "1950-04-03 10:30"],
}
# evorisk reads these, and an export need not.
RAW_FORMS = {
    WAIST: ["<80", "80-90", "85%", "８５"],
    TG: ["1.5e0", "1.5 (1-2)", "1.5 mM"],
    WARD: ["ÄRZTE", "＊", "1", "true"],
    CODE: ["01", "１"],
    "BP": ["120/80 mmHg"],
    "Date of birth": ["3 Apr 1950", "1950/04/03"],
}


class Trial(NamedTuple):
    """`rows` holds text. Its last `raw` rows have forms that an export may refuse."""

    model: object
    rows: pl.DataFrame
    raw: int

    def typed(self):
        """The same rows, with numbers and dates wherever the text is plainly one."""

        def cell(text):
            for read in (float, date.fromisoformat)[
                : 1 if text == "1800-01-01" else 2
            ]:  # before Excel
                try:
                    return value if str(value := read(text)).removesuffix(".0") == text else text
                except (TypeError, ValueError):
                    continue
            return text

        return [{name: cell(text) for name, text in row.items()} for row in self.rows.to_dicts()]

    def check(self, answers, rows=slice(None)):
        """Hold each (risk, high_risk, status) against `predict`."""
        expected = self.model.assess(self.rows, trust=self.rows.columns).with_row_index()[rows]
        for (risk, flag, status), (row, true, *rest) in zip(answers, expected.rows(), strict=True):
            if row >= len(self.rows) - self.raw and risk is None:
                assert (flag, status) in ((None, "unreadable"), tuple(rest[:2]))
            else:
                wanted = (pytest.approx(true, abs=1e-9), *rest[:2])
                assert (risk, flag, status) == wanted, self.rows.row(row, named=True)


@pytest.fixture(scope="session")
def clinic():
    table, rng = evorisk.simulate(1_500, seed=3), np.random.default_rng(3)
    ill = table["Class"].to_numpy()
    text = table.select(pl.all().cast(pl.String).str.strip_suffix(".0"))

    def sometimes(cells, word, share):
        return cells.scatter(np.flatnonzero(rng.random(1_500) < share * (1 + ill)), word)

    wards = np.where(ill & (rng.random(1_500) < 0.4), WARDS[0], rng.choice(WARDS, 1_500))
    rare = np.flatnonzero(np.arange(1_500) % 50 == 49)  # These are pooled, and no code is.
    inputs = {
        WAIST: sometimes(sometimes(text["Waistline"], "refused", 0.02), "999", 0.01),
        TG: table["TG"].fill_null(1.3).cast(pl.String).scatter(range(1_490, 1_500), "1.3 mmol/L"),
        COUNT: sometimes(pl.Series(rng.poisson(3 + 2 * ill)).cast(pl.String), "TNTC", 0.02),
        GRADE: text["GLU"],
        WARD: pl.Series(wards).scatter(rare, [f"annex {'abcdefghij'[i % 10]}" for i in range(30)]),
        CODE: np.where(ill & (rng.random(1_500) < 0.4), "2", rng.choice([*"1239"], 1_500)),
        "BP": text["Right systolic"] + "/" + text["Right diastolic"],
    }
    dates = text["Date of birth", "Date of physical examination"]
    return dates.with_columns(pl.Series(name, cells) for name, cells in inputs.items()), ill


@pytest.fixture(scope="session")
def fitted(clinic):
    def fit(kind, **settings):
        hints = {"kinds": {CODE: "category"}, "missing": {WAIST: 999, CODE: 9}}
        return kind(cost_ratio=4, random_state=0, **hints, **settings).fit(*clinic)

    return {
        "formula": fit(evorisk.FormulaClassifier, generations=1),
        "tree": fit(evorisk.CSGPClassifier, generations=6, parsimony=0),
        "card": fit(evorisk.CSGAClassifier, generations=10, max_items=12),
    }


def random_formula(model, table, rng, size):
    """Use every input once, and add random terms until every operator is there too."""
    entries, inputs = all_inputs(model.columns_), encode_table(model.columns_, table)
    vocabulary = vocabulary_of(entries, inputs, inputs[:, :200], informative_blanks=True)
    programs = [variable(index) for index in range(len(entries))] if size else []
    while size and (
        len(programs) < len(entries) + size
        or len({op for p in programs for op, _ in p}) < len(Op) - 1
    ):
        program = grammar.settle(variation.grow(vocabulary, rng, 2), vocabulary, rng)
        if program and evaluate(program, inputs).std():
            programs.append(program)
    values = [evaluate(program, inputs) for program in programs]
    weights = [float(f"{rng.gauss(0, 0.2) / (v.std() or 1):.3g}") for v in values]
    intercept = round(-1.3 - sum(w * v.mean() for w, v in zip(weights, values, strict=True)), 3)
    used = list(dict.fromkeys(entries[i].column for p in programs for i in inputs_of(p)))
    shares = (
        dict(
            zip(
                used,
                np.random.default_rng(size).dirichlet([1] * len(used)).round(2).tolist(),
                strict=True,
            )
        )
        if used
        else {}
    )
    other = copy(model)
    terms, link = tuple(map(Term, weights, programs)), Hazard() if size else Logit()
    other._adopt((Formula(float(intercept), terms, shares, 0.5, link=link),))
    return other


def rows_for(model, table, rng):
    """Ordinary rows, then ones with blanks, with values at each cut and end, and with odd cells."""
    usual, entries = table.head(40).to_dicts(), all_inputs(model.columns_)
    changes = [dict.fromkeys(rng.sample(table.columns, count)) for count in [*range(1, 10)] * 2]
    edges = [(e, end) for e in entries if e.quantity for end in (*e.range, *e.quantity.accepted)]
    for part in model.additive_.terms:
        for (op, index), (following, cut) in zip(part.program, part.program[1:], strict=False):
            if (op, following) == (Op.INPUT, Op.CONSTANT):
                edges.append((entries[index], cut))
    changes += [{e.column: f"{value:g}"} for e, value in edges if e.column in (WAIST, TG, COUNT)]
    changes += [
        {TG: repr(float(np.float32(v)))}
        for e, v in edges[::-1]
        if e.column == TG and v not in e.quantity.accepted
    ]
    changes += [{"BP": f"{v:g}/80"} for e, v in edges if e.name == "systolic of BP" and v >= 10]
    changes += [{"Date of birth": "1950-06-15", table.columns[1]: f"2020-06-{d}"} for d in (14, 15)]
    odd, raw = (
        [{name: cell} for name, cells in forms.items() for cell in cells]
        for forms in (ODD_CELLS, RAW_FORMS)
    )
    rows = usual + [rng.choice(usual) | change for change in changes + odd + raw]
    return pl.DataFrame(rows, table.schema), len(raw)


@pytest.fixture(scope="session")
def trials(fitted, clinic):
    table, rng = clinic[0], Random(0)
    models = {f"formula{n}": random_formula(fitted["formula"], table, rng, n) for n in (0, 15)}
    models |= {name: fitted[name] for name in ("formula", "tree", "card")}
    return {name: Trial(model, *rows_for(model, table, rng)) for name, model in models.items()}


@pytest.fixture(params=["formula0", "formula15", "formula", "tree", "card"])
def trial(request, trials):
    return trials[request.param]
