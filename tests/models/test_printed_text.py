"""Reads the printed formula with Python's own parser, and nothing of evorisk's."""

import ast
import json
import math
import re

import numpy as np
import polars as pl
import pytest

import evorisk

NAME = r"`(?:[^`]|``)*`"
pytestmark = pytest.mark.filterwarnings("ignore::evorisk.UnreliableRiskWarning")


def unquoted(name):
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def risks_by_text(text, rows):
    formula, _, where = text.partition("\n\nwhere\n")
    risk, *score, _ = formula.splitlines()
    if score[0].startswith("score = interp(tree"):
        score = [score[0].replace("tree", " ".join(score[1:]).removeprefix("tree = "))]
    names = {}
    source = re.sub(NAME, lambda m: names.setdefault(m[0], f"v{len(names)}"), " ".join(score))
    source = re.sub(r"blank\((\w+)\)", r"is_blank['\1']", source.removeprefix("score = "))
    rules = re.findall(
        rf'^    ({NAME}|\w+): blank counts as (".*"|[^;\n]+)(?:; clamped to (\[.*?\]))?(.*)$',
        where,
        re.M,
    )
    for row in rows:
        scope = {"log": math.log, "sqrt": math.sqrt, "exp": math.exp, "is_blank": {}}
        scope["interp"] = np.interp
        for name, fill, clamp, rest in rules:
            cell = row[unquoted(name)]
            scope["is_blank"][names.get(name, name)] = cell is None
            value = json.loads(fill) if cell is None else cell
            value = dict(re.findall(r'"(.+?)" = ([\d.]+)', rest)).get(value, value)
            if clamp:
                low, high = json.loads(clamp)
                value = min(max(float(value), low), high)
            scope[names.get(name, name)] = value
        scope["score"] = eval(compile(ast.parse(source, mode="eval"), "", "eval"), scope)
        yield eval(risk.removeprefix("risk = "), scope)


def check_text(model, table):
    by_text = list(risks_by_text(model.formula_, table.iter_rows(named=True)))
    np.testing.assert_allclose(by_text, model.predict_proba(table)[:, 1], rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_printed_formula_gives_the_models_risks_on_new_rows(seed):
    awkward = {"Waistline": "腰围 (cm)", "TG": "log", "HDLC": "it`s HDL", "BMI": "and", "ALT": "*"}
    train, test = (
        pl.DataFrame(
            [
                s.alias(awkward.get(s.name, s.name))
                for s in evorisk.simulate(rows, seed=seed + rows)
                if s.dtype != pl.Date
            ]
        )
        for rows in (6_000, 1_000)
    )
    model = evorisk.FormulaClassifier(random_state=seed).fit(train.drop("Class"), train["Class"])
    assert model.n_symbols_ > model.n_terms_ > 5
    check_text(model, test)
    check_text(model.with_size(2), test)


@pytest.mark.parametrize("cut", ["best", "zero"])
def test_printed_tree_gives_the_models_risks_on_new_rows(exams, cut):
    table = exams.drop("Class", "Date of birth").rename({"TG": "tree", "BMI": "腰围 (cm)"})
    model = evorisk.CSGPClassifier(
        cost_ratio=4, cut=cut, parsimony=0, generations=20, random_state=0
    )
    assert model.fit(table[:2_000], exams["Class"][:2_000]).n_symbols_ > 20
    check_text(model, table[2_000:])


def test_printed_nhanes_formula_gives_the_models_risks(data):
    table = evorisk.read_table(data / "nhanes_diabetes.csv")
    inputs = table.drop("SEQN", "diabetes")
    check_text(
        evorisk.FormulaClassifier(random_state=0).fit(inputs, table["diabetes"]), inputs[::7]
    )
