from copy import copy
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.special import logit

import evorisk
from evorisk.models.additive import Hazard


def test_a_formulas_terms_add_up_to_the_patients_risk(model, exams):
    for patient in exams.head(5).iter_rows(named=True):
        found = evorisk.explain(model, patient)
        assert found.risk == pytest.approx(model.risks(pl.DataFrame([patient])).item())
        assert found.terms["effect"].sum() == pytest.approx(
            logit(found.risk) - logit(found.usual_risk)
        )
        assert found.terms["share"].abs().sum() == pytest.approx(1)
        assert all(f" {term}" in model.formula_ for term in found.terms["term"])


def test_a_cards_lines_add_up_to_its_total(exams):
    card = evorisk.CSGAClassifier(cost_ratio=5, generations=5, random_state=0)
    found = evorisk.explain(card.fit(exams.drop("Class"), exams["Class"]), exams[3])
    assert (
        card.model_.table[int((found.terms["weight"] * found.terms["value"]).sum())] == found.risk
    )


@pytest.mark.parametrize("method", ["model", "stack"])
def test_a_reason_is_the_change_from_the_columns_usual_value(method, request, exams):
    model, patient = request.getfixturevalue(method), exams[0].with_columns(GLU=pl.lit("+++"))
    odds = logit(model.risks(patient)) - logit(model.risks(patient.with_columns(GLU=pl.lit("-"))))
    assert evorisk.explain(model, patient).columns.row(0)[:3] == (
        "GLU",
        "GLU +++",
        pytest.approx(odds.item()),
    )
    table = pl.concat([patient, patient.with_columns(Waistline=pl.lit(900.0))])
    first, second = evorisk.predict(model, table, explain=True).table["reasons"]
    assert (first.startswith("GLU +++ (odds x"), first.count(";"), second) == (True, 2, None)


def test_a_patient_with_no_risk_gets_no_explanation(model, exams):
    with pytest.raises(evorisk.InputError, match=r"outside_range.*Waistline 900"):
        evorisk.explain(model, exams.row(0, named=True) | {"Waistline": 900})
    with pytest.raises(evorisk.InputError, match="one patient, not 2"):
        evorisk.explain(model, exams[:2])


@pytest.mark.parametrize("intercept", [-3.0, 8.0])
def test_a_hazard_formula_gives_hazard_ratios_however_high_the_risk(intercept):
    rng = np.random.default_rng(0)
    table = pl.DataFrame({"marker": rng.choice(["yes", "no"], 600, p=[0.3, 0.7])})
    ill = rng.random(600) < np.where(table["marker"] == "yes", 0.6, 0.2)
    model = copy(evorisk.FormulaClassifier(generations=0, random_state=0).fit(table, ill))
    model._adopt((replace(model.model_, intercept=intercept, link=Hazard()),))
    (term,), patient = model.model_.terms, pl.DataFrame({"marker": ["yes"]})
    assert evorisk.explain(model, patient).columns["effect"][0] == pytest.approx(abs(term.weight))
    reason = evorisk.predict(model, patient, explain=True).table["reasons"][0]
    assert reason == f"marker yes (hazard x{np.exp(abs(term.weight)):.2g})"
