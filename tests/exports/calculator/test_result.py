"""What the result says, on a laptop and on a phone."""

import html
import re
from copy import copy
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest

import evorisk

NO_TESTS = {"Date of birth": "1958-08-29", "Systolic": "132", "Diastolic": "78", "BMI": "24.5"}
NO_TESTS |= {"Date of examination": "2026-06-15", "Creatinine (µmol/L)": "83", "Sex": "1"}
NO_TESTS |= {"Current smoker": "1"}
TESTS = ("CRP (mg/L)", "Urine protein")
IS_ON_SCREEN = """const box = document.querySelector(argument).getBoundingClientRect();
    return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth"""


def test_the_result_names_the_disease_the_horizon_and_whom_it_is_for(calculator, kidney):
    page = calculator(kidney)
    page.type("\t67\n132\n78\n24.5\n83\n2\nn\n1\n-\n")
    result = page.text("#result")
    for words in ("adults on ward 7", "Risk of Kidney failure within 5 years", "Systolic > 70"):
        assert words in result
    assert page.text("#decision") == "Not high risk"


def test_with_blanks_it_is_provisional_and_spans_what_their_results_could_give(calculator, kidney):
    page = calculator(kidney)
    page.type("\t67\n132\n78\n24.5\n83\n\ny\n1\n\n")
    (low, high) = next(c for c in kidney.columns_ if "CRP" in c.name).quantities[0].clamp
    values = [f"{low + (high - low) * step / 50:.3f} mg/L" for step in range(51)]
    tried = [
        NO_TESTS | {"CRP (mg/L)": value, "Urine protein": grade}
        for value, grade in product(values, ["-", "±", "+", "++", "+++"])
    ]
    risks = kidney.risks(pl.DataFrame(tried))
    assert page.text("#decision").startswith("Provisional")
    assert page.text("#range") == f"It could be {risks.min():.1%} to {risks.max():.1%}."
    assert risks.min() < 0.1 < risks.max()
    assert "could change the decision" in page.text("#details")


def test_the_test_most_worth_doing_is_the_one_that_can_change_the_decision(calculator, ward):
    """The BMI weighs more than the CRP, but only beside a high pressure."""
    table = ward.select("CRP (mg/L)", "BMI", "Systolic")
    ill = (table["CRP (mg/L)"] > 8) | ((table["BMI"] > 27) & (table["Systolic"] > 135))
    seldom = pl.when(pl.int_range(pl.len()) % 20 > 0).then(pl.col("CRP (mg/L)", "BMI"))
    model = evorisk.FormulaClassifier(random_state=0).fit(table.with_columns(seldom), ill)
    assert model.importance_["BMI"] > model.importance_["CRP (mg/L)"]
    page = calculator(model)
    for pressure, test in (("105", "C-reactive protein"), ("160", "BMI")):
        page.enter("Systolic blood pressure", f"{pressure}\n")
        assert page.text("#next") == f"Most worth finding out: {test}"


def test_a_refusal_names_its_field_on_a_phone_and_is_no_low_risk(calculator, kidney):
    page = calculator(kidney, (360, 640))
    page.type("\t67\n132\n78\n24.5\n83\n2\nn\n1\n-\n")
    page.enter("Systolic blood pressure", "30 mmHg\n")
    assert page.answer == (None, None, "outside_range")
    verdict = page.text("#verdict")
    assert "does not mean that the risk is low" in verdict
    assert "Check Systolic blood pressure" in verdict
    assert not re.search(r"no risk|not high|%", verdict, re.I)
    assert page.run(IS_ON_SCREEN, "#verdict")
    assert page.run("return document.documentElement.scrollWidth <= innerWidth")
    page.enter("Systolic blood pressure", "170\n\n\n2000\n")
    assert (page.answer, page.text("#risk")) == ((None, 1, "outside_range"), "High risk")
    page.enter("Age", "\b\n\b\n\b\n\b\n\b\n")
    assert (page.answer[2], page.text("#risk")) == ("missing_inputs", "More values are needed")
    assert page.text("#next").startswith("Fill in ")


@pytest.mark.parametrize("cost", [9, 5, 1_999])
def test_no_risk_prints_alike_on_both_sides_of_the_threshold(calculator, kidney, cost):
    model = kidney.with_cost(cost)
    page, limit = calculator(model), 1 / (1 + cost)
    risks = [limit * (1 + side * 10.0**-power) for side in (-1, 0, 1) for power in range(1, 12)]
    shown = page.run("return argument.map((r) => [percent(r), thresholdWords(r)])", risks)
    below, above = (
        {text for risk, (text, _) in zip(risks, shown, strict=True) if (risk > limit) == side}
        for side in (False, True)
    )
    assert below.isdisjoint(above)
    for risk, (text, threshold) in zip(risks, shown, strict=True):
        if not text.startswith("just"):
            assert (float(text[:-1]) > float(threshold[:-1])) == (risk > limit), (text, threshold)


def test_it_works_in_a_sandboxed_frame(visit, kidney, tmp_path):
    source = html.escape(evorisk.export(kidney, "html"))
    allowed = "allow-scripts allow-modals allow-forms"
    frame = f'<meta charset="utf-8"><iframe sandbox="{allowed}" srcdoc="{source}"></iframe>'
    (tmp_path / "app.html").write_text(frame, encoding="utf-8")
    page = visit(tmp_path / "app.html")
    inner = page.frame_locator("iframe")
    inner.get_by_label("Age").press_sequentially("67\n132\n78\n24.5\n83\n2\nn\n1\n-\n")
    assert inner.locator("#decision").inner_text() == "Not high risk"


def test_a_clamped_value_is_noted_beside_it_and_in_the_result(calculator, kidney):
    low = next(c for c in kidney.columns_ if c.name == "Systolic").quantities[0].clamp[0]
    page = calculator(kidney)
    page.type(f"\t67\n{low - 1:g}\n78\n24.5\n83\n2\nn\n1\n-\n")
    assert f"the model takes it as {low:g} mmHg" in page.note("Systolic blood pressure")
    assert "See the note beside Systolic blood pressure" in page.text("#details")


def test_a_hazard_formula_gives_hazard_ratios_however_high_the_risk(calculator, kidney):
    smokers = pl.DataFrame([NO_TESTS | {"Current smoker": code} for code in "01"])
    hazards = -np.log1p(-kidney.risks(smokers.with_columns(**{n: pl.lit("") for n in TESTS})))
    usual = next(c for c in kidney.columns_ if c.name == "Current smoker").quantities[0].fill
    verb, ratio = (
        ("lowers", hazards[0] / hazards[1]) if usual else ("raises", hazards[1] / hazards[0])
    )
    page = calculator(kidney)
    page.type(f"\t80\n165\n95\n34\n130\n9\n{'n' if usual else 'y'}\n2\n+++\n")
    assert page.answer[0] > 0.99
    script = """const cells = Array(CELL_COUNT).fill("");
        const all = CONTROLS.filter((c) => c.column).reduce(
            (so, c, place) => withResult(so, c, read(c, entries[place]).cell), cells);
        return driversOf(all, CONTROLS.filter((c) => c.column === argument))[0].effect"""
    assert np.exp(page.run(script, "Current smoker")) == pytest.approx(ratio)
    assert f"{verb} the hazard ×" in page.text("#drivers")
    assert "odds" not in page.text("#drivers")


def test_a_value_that_no_one_can_have_is_not_high_risk(calculator, kidney):
    page = calculator(kidney)
    page.type("\t80\n165\n95\n34\n130\n9\ny\n2\n+++\n")
    for age, flag in (("120", 1), ("220", None)):
        page.enter("Age", f"{age}\n")
        assert page.answer == (None, flag, "outside_range")
    assert page.note("Age") == "No one has this value. Check it."
    assert "If that is right" not in page.text("#details")
    page.enter("Age", "3o\n")
    assert page.note("Age").startswith("“3o” cannot be read. Type an age")


@pytest.mark.parametrize(
    ("title", "beside"),
    [("Five-year risk", ""), ("Kidneys in 5 years", ""), ("At 15 years", " within 5 years")],
)
def test_the_result_says_the_horizon_once(kidney, title, beside):
    model = copy(kidney)
    model.provenance_ = replace(kidney.provenance_, title=title)
    heading = f"<h2>{title} <span>Risk of Kidney failure{beside}</span></h2>"
    assert heading in evorisk.export(model, "html")
