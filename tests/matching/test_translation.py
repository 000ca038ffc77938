"""Another hospital's table, under other names and in other units."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evorisk
from evorisk import InputError

# Each column's other headers, with the factor from the simulator's unit. None is the catalogue's.
FORMS = {
    "TG": [("Triglycerides (mg/dL)", 88.57), ("甘油三酯", 1), ("trig", 88.57), ("TG", 88.57)],
    "HDLC": [("HDL cholesterol, mg/dl", 38.67), ("hdl_mmol_l", 1), ("HDLC", 38.67)],
    "Waistline": [("Waist (in)", 1 / 2.54), ("腰围", 1), ("WC", 1 / 2.54)],
    "HGB": [("Haemoglobin", 0.1), ("hb_g_dl", 0.1), ("hgb", 1)],
    "SCR": [("Serum creatinine", 1 / 88.4), ("Creatinine (umol/L)", 1)],
    "BMI": [("Body mass index", 1), ("bmi", 1)],
}
DATES = ["Date of birth", "Date of physical examination"]


@pytest.fixture(scope="module")
def home(exams):
    return exams[:1_500].select(*FORMS, *DATES, "Sex", "Class", "Weight", "Height")


@pytest.fixture(scope="module")
def model(home):
    used = [*FORMS, "Sex", DATES[0]]
    settings = {"generations": 0, "force_in": used}
    return evorisk.fit(
        home, target="Class", drop=["Weight", "Height"], folds=0, settings=settings
    ).model


def risks(model, table, **options):
    return evorisk.predict(model, table, **options).table["risk"].to_numpy()


@settings(max_examples=25)
@given(
    forms=st.fixed_dictionaries({name: st.sampled_from(forms) for name, forms in FORMS.items()}),
    sexes=st.sampled_from([("Sex", "F", "M"), ("Gender", "woman", "man"), ("性别", "女", "男")]),
)
def test_other_names_and_units_give_the_same_risks(model, home, forms, sexes):
    header, female, male = sexes
    other = home[:300].select(
        *((pl.col(name) * factor).round(5).alias(new) for name, (new, factor) in forms.items()),
        pl.col("Sex").replace({"Female": female, "Male": male}).alias(header),
        *DATES,
    )
    expected = risks(model, home[:300])
    np.testing.assert_allclose(risks(model, other), expected, atol=1e-4)
    np.testing.assert_allclose(
        model.assess(pd.DataFrame(other.to_dict(as_series=False)))["risk"], expected, atol=1e-4
    )


def test_what_is_lacking_is_worked_out_and_every_step_is_listed(model, home):
    born, seen = (pl.col(name).dt.strftime("%Y%m%d").cast(int) for name in DATES)
    other = home.with_columns(Age=(seen - born) // 10_000, pounds=pl.col("Weight") / 0.45359237)
    other = other.drop(*DATES, "BMI", "Weight").rename({"pounds": "Weight (lb)"})
    found = evorisk.predict(model, other)
    np.testing.assert_allclose(found.table["risk"], risks(model, home), atol=0.01)
    assert found.steps == [
        '"BMI" is worked out from "Weight (lb)", "Height".',
        'The age, in place of "Date of birth", is from "Age".',
    ]


def test_a_few_bare_values_are_asked_about_and_a_stated_unit_is_converted(model, home):
    few, expected = home[:3], risks(model, home[:3])
    in_mg = few.with_columns(pl.col("TG") * 88.57)
    assert evorisk.predict(model, in_mg).counts["check_unit"] == 3
    assert evorisk.predict(model, in_mg.rename({"TG": "trig"})).counts["check_unit"] == 3
    assert risks(model, in_mg.rename({"TG": "TG, mg/dL"})) == pytest.approx(expected)
    assert risks(model, in_mg.with_columns(pl.format("{} mg/dL", "TG"))) == pytest.approx(expected)
    with pytest.raises(InputError, match='Write the unit of "Weight"'):
        evorisk.predict(model, few.drop("BMI").with_columns(Weight=130))


def test_what_could_be_a_sick_cohort_is_converted_only_beside_other_conversions():
    rng = np.random.default_rng(0)
    medians = {"Bilirubin": 0.6, "Glucose": 100, "Urea": 30, "CRP": 2}
    table = pl.DataFrame({n: np.exp(rng.normal(np.log(m), 0.2, 400)) for n, m in medians.items()})
    model = evorisk.FormulaClassifier(force_in=list(medians), generations=0, random_state=0)
    model.fit(table, rng.random(400) < table["Bilirubin"].to_numpy() / 2)
    in_moles = table.with_columns(pl.col("Bilirubin") * 17.1)
    with pytest.raises(InputError, match='Write the unit of "Bilirubin"'):
        model.assess(in_moles)
    in_moles = in_moles.with_columns(pl.col("Glucose") / 18.016)
    np.testing.assert_allclose(risks(model, in_moles), risks(model, table), atol=1e-3)
    with pytest.raises(InputError, match='Write the unit of "Urea"'):
        model.assess(in_moles.with_columns(pl.col("Urea") * 0.7))
    with pytest.raises(InputError, match="does not know its own unit"):
        model.assess(table[0].with_columns(CRP=pl.lit("0.5 mg/dL")))
    with pytest.raises(InputError, match="may be glucose, but its values are not usual"):
        model.assess(table.rename({"Glucose": "Glucose (mmol/L)"}))


def test_a_converted_column_keeps_its_faults(model, home):
    cells = (home["TG"][:100].fill_null(1) * 88.57).round().cast(pl.String)
    other = home[:100].with_columns(
        cells.scatter([0, 1], ["clotted", "0"]).scatter(range(2, 12), "9999")
    )
    found = evorisk.predict(model, other).table
    assert found["status"][0] == "unreadable"
    assert "TG 0 is not possible, taken as" in found["notes"][1]
    assert found["notes"][2:12].str.contains("TG 9999 means blank, taken as").all()


def test_uncertain_codes_stop_with_a_dictionary_to_complete(cli, model, home):
    evorisk.save(model, "model.evorisk")
    home.with_columns((pl.col("Sex") == "Male").cast(int)).rename({"Sex": "Gender"}).write_csv(
        "t.csv"
    )
    Path("dictionary.csv").write_text("mine")
    stop = cli("predict", "model.evorisk", "t.csv", "--out", "risks.csv")
    assert (stop.code, Path("dictionary.csv").read_text()) == (2, "mine")
    assert '--dictionary "dictionary-2.csv"' in stop.err
    assert not Path("risks.csv").exists()
    draft = Path("dictionary-2.csv")
    draft.write_text(draft.read_text("utf-8").replace("0 =; 1 =", "0 = female; 1 = M"), "utf-8")
    assert (
        cli("predict", "model.evorisk", "t.csv", "--out", "risks.csv", "--dictionary", draft).code
        == 0
    )
    np.testing.assert_allclose(pl.read_csv("risks.csv")["risk"], risks(model, home))
    assert cli("evaluate", "model.evorisk", "t.csv", "--dictionary", draft, "--out", "e").code == 0
    (step,) = json.loads(Path("e/results.json").read_text("utf-8"))["transfer"]["steps"]
    assert step == '"Sex" is taken from "Gender", and read with "0" as "Female", "1" as "Male".'


def test_two_candidates_stop_unless_they_are_one_test(model, home):
    twice = home.rename({"TG": "TG (mmol/L)"}).with_columns(trig=pl.col("TG (mmol/L)") * 88.5)
    np.testing.assert_array_equal(risks(model, twice), risks(model, home))
    with pytest.raises(InputError, match="could each be triglycerides"):
        evorisk.predict(model, twice.with_columns(pl.col("trig").reverse()))


def test_a_dictionary_names_a_column_that_the_catalogue_does_not_know(home, tmp_path):
    table = home.select("Class", marker="Waistline")
    model = evorisk.fit(table, target="Class", folds=0).model
    (path := tmp_path / "d.csv").write_text("column,measurement\nM2,marker\n")
    other = table.rename({"marker": "M2"})
    np.testing.assert_array_equal(risks(model, other, dictionary=path), risks(model, table))


def test_available_in_keeps_to_what_both_tables_have(home):
    other = home.select(
        Gender=pl.col("Sex") == "Male", trig=pl.col("TG") * 88.57, Weight="Weight", Height="Height"
    )
    other = other.with_columns(pl.col("Gender").cast(int))
    results = evorisk.fit(home, target="Class", available_in=other, folds=0)
    used = {c.name for c in results.study.audit.columns if c.kind != "ignored"}
    assert used == {"Sex", "TG", "Weight", "Height", "BMI"}


def test_a_model_from_nhanes_beats_the_fatty_liver_index_in_japan(data, tmp_path):
    nagala = data / "nagala.csv"
    (codes := tmp_path / "codes.csv").write_text(
        'column,codes\n"Sex, 1:Men, 2:Women",0 = female; 1 = male\n'
    )
    home = evorisk.fit(
        data / "nhanes_fatty_liver.csv", target="fatty_liver", available_in=nagala, against="fli"
    )
    away = evorisk.evaluate(
        home.model, nagala, target="Baseline Fatty liver 0/1", against="fli", dictionary=codes
    )
    for results, by_hand in ((home, 0.824), (away, 0.885)):
        score = results.validation.against["fli"]
        assert score.published.metrics.auc == pytest.approx(by_hand, abs=0.002)
        assert score.published_differences["auc"].low > 0


@pytest.mark.parametrize("codes", ["", "H = male"])
def test_an_m_beside_an_h_for_hombre_is_not_taken_for_a_man(tmp_path, exams, codes):
    table = exams.select("Sex", "Waistline", "Class")
    model = evorisk.fit(table, target="Class", folds=0, settings={"force_in": ["Sex"]}).model
    other = table.with_columns(pl.col("Sex").replace({"Male": "H", "Female": "M"}))
    (dictionary := tmp_path / "d.csv").write_text(f"column,measurement,codes\nSexo,Sex,{codes}\n")
    with pytest.raises(evorisk.InputError, match='"Sexo" is coded "H", "M"'):
        evorisk.predict(model, other.rename({"Sex": "Sexo"}), dictionary=dictionary)


def test_a_wrong_age_is_named_as_it_was_typed(model, home):
    ages = ["1958", "220", "19580829", "1958-08-29", *map(str, range(50, 80))]
    found = evorisk.predict(model, home[:34].drop(DATES).with_columns(Age=pl.Series(ages))).table
    assert found["status"][:4].to_list() == ["outside_range"] * 2 + ["unreadable"] * 2
    assert found["high_risk"][:4].null_count() == 4
    assert all(age in note for age, note in zip(ages[:4], found["notes"], strict=False))
    assert "is not possible" in found["notes"][0]


@pytest.mark.parametrize("rows", [3, 100])
def test_one_cell_with_a_unit_does_not_convert_its_column(model, home, rows):
    plain = home[:rows].with_columns(home["Waistline"][:rows].scatter(0, 85))
    cells = plain["Waistline"].cast(pl.String).scatter(0, "0.85 m")
    found = evorisk.predict(model, plain.with_columns(cells))
    assert found.steps == ['"Waistline" is converted to cm where a cell says m.']
    np.testing.assert_allclose(found.table["risk"], risks(model, plain))
