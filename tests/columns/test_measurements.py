"""Recognition at fitting: measurements, units, impossible values, mixtures and headers' codes."""

import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk import InputError

RNG = np.random.default_rng(0)
ROWS = 600
GLUCOSE = np.exp(RNG.normal(np.log(5.6), 0.18, ROWS)).round(1)
WEIGHT = np.exp(RNG.normal(np.log(72), 0.16, ROWS)).round(1)
ILL = RNG.random(ROWS) < 1 / (1 + np.exp(7 - GLUCOSE))
QUICK = {"target": "y", "folds": 0, "settings": {"generations": 0}}


def note(**columns):
    return evorisk.audit(pl.DataFrame(columns)).columns[0]


def fitted(**columns):
    return evorisk.fit(pl.DataFrame(columns | {"y": ILL}), **QUICK)


@pytest.mark.parametrize(
    ("name", "cells", "measurement", "unit"),
    [
        ("GLU", GLUCOSE, "glucose", "mmol/L"),
        ("GLU", (GLUCOSE * 18).round(), "glucose", "mg/dL"),
        ("GLU", RNG.choice(["-", "+", "++"], ROWS), "urine_glucose", None),
        ("GLU", RNG.normal(0, 1, ROWS), None, None),
        ("Glucose (mg/dL)", GLUCOSE, None, None),
        ("Creatinine", RNG.normal(0.4, 1, ROWS), None, None),
        ("Age", RNG.integers(1, 14, ROWS), None, None),
        ("Age", RNG.integers(40, 65, ROWS) * 365 + RNG.integers(0, 365, ROWS), "age", "days"),
        ("Weight", WEIGHT * 2.2, "weight", "lb"),
        ("Weight", WEIGHT * 1.6, "weight", None),
        ("Lymphocytes", RNG.normal(30, 6, ROWS), "lymphocytes_pct", "%"),
        ("Lymphocytes", RNG.normal(2, 0.4, ROWS), "lymphocytes", "10^9/L"),
        ("ca", RNG.integers(0, 4, ROWS), None, None),
        ("Protein", np.exp(RNG.normal(4.3, 0.45, ROWS)), None, None),
        ("BUN (mmol/L)", RNG.normal(18, 4, ROWS), "bun", "mmol/L"),
        ("Sexo", ["M"] * 400 + ["H"] * 200, None, None),
        ("male", RNG.integers(0, 2, ROWS), "sex", None),
        ("Smoking", RNG.integers(0, 3, ROWS), "smoking", None),
        ("Sex", RNG.choice(["a", "b"], ROWS), None, None),
    ],
)
def test_the_header_and_the_cells_must_agree(name, cells, measurement, unit):
    column = note(**{name: cells})
    assert (column.measurement, column.unit) == (measurement, unit)


def test_a_bmi_tells_a_heavy_cohort_from_one_in_pounds():
    heavy = WEIGHT * 1.7
    assert note(Weight=heavy, BMI=heavy / RNG.normal(1.7, 0.08, ROWS) ** 2).unit == "kg"
    assert note(Weight=heavy, BMI=heavy / 2.2 / RNG.normal(1.6, 0.08, ROWS) ** 2).unit == "lb"


def test_a_unit_that_goes_against_the_tables_other_tests_is_left_open():
    urea, cholesterol = RNG.normal(24, 5, ROWS), RNG.normal(5, 0.8, ROWS)
    assert note(Urea=urea, Glucose=GLUCOSE * 18, Cholesterol=cholesterol * 39).unit == "mg/dL"
    assert note(Urea=urea, Glucose=GLUCOSE, Cholesterol=cholesterol).unit is None


def test_a_row_of_units_gives_the_unit(tmp_path):
    lines = [
        "ID,Insulin,Age",
        ",pmol/L,years",
        *(f"P{i},{GLUCOSE[i] * 9:.1f},{WEIGHT[i]:.0f}" for i in range(99)),
    ]
    (path := tmp_path / "t.csv").write_text("\n".join(lines))
    assert evorisk.audit(path).columns[1].unit == "pmol/L"


def test_an_impossible_value_is_blank_in_fitting_and_gets_no_risk_unless_it_is_zero():
    odd = np.concatenate([[0] * 20, [5_000, -3], GLUCOSE[22:]])
    results = fitted(Glucose=odd, Weight=WEIGHT)
    blanked = fitted(Glucose=np.where(np.arange(ROWS) < 22, np.nan, odd), Weight=WEIGHT)
    assert results.model.text_ == blanked.model.text_
    assert any("has 22 cells that no living" in finding.message for finding in results.findings)
    rows = pl.DataFrame({"Glucose": [0, None, 5_000], "Weight": [70] * 3})
    zero, blank, impossible = results.model.assess(rows).rows()
    assert zero[:3] == blank[:3]
    assert zero[3] == blank[3].replace("is blank", "0 is not possible")
    assert (impossible[0], impossible[2]) == (None, "outside_range")
    assert len(set(results.model.risks(rows))) == 1


@pytest.mark.parametrize("share", [0.01, 0.3, 0.5, 0.8])
def test_mixed_units_are_converted_where_each_row_is_certain(share):
    in_mg = np.array([float(f"{value * 18.016:.6g}") for value in GLUCOSE])
    mixed = np.where(np.arange(ROWS) < share * ROWS, in_mg, GLUCOSE)
    results, table = fitted(Glucose=mixed), pl.DataFrame({"Glucose": mixed})
    (column,) = results.model.columns_
    one_unit = in_mg if column.unit == "mg/dL" else GLUCOSE
    expected = fitted(Glucose=one_unit).model.risks(pl.DataFrame({"Glucose": one_unit}))
    assert results.model.risks(table) == pytest.approx(expected, abs=1e-3)
    assert any(finding.topic == "mixed units" for finding in results.findings)
    exec(evorisk.export(results.model, "python"), module := {})
    assert list(map(module["risk"], table.to_dicts())) == pytest.approx(expected, abs=1e-3)


def test_units_that_overlap_stop_the_fit_unless_the_cells_state_them():
    in_pounds = np.arange(ROWS) % 3 == 0
    mixed = np.where(in_pounds, WEIGHT / 0.45359237, WEIGHT).round(2)
    with pytest.raises(InputError, match="mixes kg and lb"):
        fitted(Weight=mixed)
    cells = [
        f"{value} lb" if lb else str(value) for value, lb in zip(mixed, in_pounds, strict=True)
    ]
    assert fitted(Weight=cells).model.columns_[0].quantities == (
        fitted(Weight=WEIGHT).model.columns_[0].quantities
    )


@pytest.mark.parametrize("seed", range(10))
def test_one_skewed_heap_is_not_taken_for_two(seed):
    rng = np.random.default_rng(seed)
    medians = {"Weight": (75, 0.25), "BUN": (14, 0.4), "Insulin": (9, 0.8), "CRP": (2, 1.2)}
    table = {
        name: np.exp(rng.normal(np.log(m), s, 300)).round(1) for name, (m, s) in medians.items()
    }
    assert "mixed units" not in [f.topic for f in evorisk.audit(pl.DataFrame(table)).findings]


@pytest.mark.parametrize(
    "header",
    [
        "Smoking, 1:never, 2:past, 3:current",
        "Smoking (1=never; 2=past; 3=current)",
        "Smoking, never:1, past:2, current:3",
    ],
)
def test_a_header_that_explains_its_codes_gives_levels_if_the_cells_agree(header):
    codes = np.where(ILL, 3, RNG.integers(1, 4, ROWS))
    model = fitted(**{header: codes}).model
    assert model.columns_[0].levels == ("current", "never", "past")
    exec(evorisk.export(model, "python"), module := {})
    risks = [module["risk"]({header: cell}) for cell in (3, "3", "current", 1)]
    assert risks == pytest.approx(model.risks(pl.DataFrame({header: [3, 3, 3, 1]})))
    other = fitted(**{header: codes - 1})
    assert other.model.columns_[0].kind == "number"
    assert "header codes" in [finding.topic for finding in other.findings]


def test_a_users_own_entry_is_recognised_and_travels_with_the_model(tmp_path):
    (own := tmp_path / "own.csv").write_text(
        "measurement,unit,other units,median,ordinary,possible,names\n"
        "zork,mmol/L,mg/dL = 0.1,4 to 8,2 to 20,0.1 to 90,ZRK\n"
    )
    table = pl.DataFrame({"zork": GLUCOSE, "y": ILL})
    evorisk.save(evorisk.fit(table, catalogue=own, **QUICK).model, tmp_path / "model")
    own.write_text("measurement,median\nzork,4 to 8\n")
    model = evorisk.load(tmp_path / "model")
    found = evorisk.predict(model, pl.DataFrame({"ZRK (mg/dL)": GLUCOSE * 10}))
    assert found.table["risk"].to_list() == pytest.approx(model.risks(table))
    with pytest.raises(InputError, match='in the row of "zork": "ordinary" must be a range'):
        evorisk.audit(table, catalogue=own)


def test_the_real_tables_are_recognised_with_their_units(data):
    expected = {
        "pima.csv": {"BloodPressure": "diastolic mmHg", "Glucose": "glucose mg/dL"},
        "followup/ckd_abudhabi.csv": {"CreatinineBaseline": "creatinine µmol/L"},
        "formats/heart.sas7bdat": {"Height": "height in", "AgeAtDeath": "None None"},
        "formats/einstein_labs.xlsx": {"Creatinine": "None None", "Sodium": "None None"},
        "formats/urinalysis_tests.csv": {"Glucose": "urine_glucose None", "WBC": "None None"},
        "nhanes_fatty_liver.csv": {
            "albumin": "albumin g/dL",
            "urine_albumin": "urine_albumin mg/L",
        },
    }
    for name, columns in expected.items():
        found = {c.name: f"{c.measurement} {c.unit}" for c in evorisk.audit(data / name).columns}
        assert {column: found[column] for column in columns} == columns
