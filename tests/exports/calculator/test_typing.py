"""What a nurse types, and what the calculator asks in return."""

import polars as pl
import pytest

import evorisk

PATIENT = {
    "Date of birth": "1958-08-29",
    "Systolic": "132",
    "Diastolic": "78",
    "BMI": "24.5",
    "Creatinine (µmol/L)": "83",
    "CRP (mg/L)": "2",
    "Current smoker": "0",
    "Sex": "1",
    "Urine protein": "-",
}
KEYS = "\t29/08/1958\n132\n78\n24.5\n83\n2\nn\n1\n-\n"
CREATININE, SYSTOLIC, DIASTOLIC = (
    "Creatinine",
    "Systolic blood pressure",
    "Diastolic blood pressure",
)
CRP = "C-reactive protein"


@pytest.fixture
def page(calculator, kidney):
    page = calculator(kidney)
    page.type(KEYS)
    return page


@pytest.fixture
def expect(page, kidney, predicted):
    def check(changes=None):
        assert page.answer == predicted(kidney, PATIENT | (changes or {})), changes

    return check


def test_numbers_are_read_in_any_spelling(page, expect):
    expect()
    for text, plain in {
        "83,1": "83.1",
        "９１．５": "91.5",
        "٩٢": "92",
        "80 umol/L": "80",
        "1,2mg/dl H": "1.2 mg/dL",
        "90-100": "95",
        "n/a": None,
    }.items():
        page.enter(CREATININE, f"{text}\n")
        expect({"Creatinine (µmol/L)": plain})
    page.enter(CREATININE, "83\n<0.5\n")
    expect({"CRP (mg/L)": "<0.5"})
    assert page.note(CRP) == "Read as just under 0.5 mg/L"


def test_what_cannot_be_read_is_never_guessed(page):
    for text in ("8 3", "8,3,1", "83 kg", "2+", "1e999"):
        page.enter(CREATININE, f"{text}\n")
        assert page.answer == (None, None, "unreadable"), text
        assert page.text("#next") == "Check Creatinine"


def test_an_ambiguous_comma_is_asked_about_and_enter_alone_does_not_answer(page, expect):
    page.enter(CRP, "1,234\n\n")
    assert page.within(CRP, "button") == ["Yes: 1.234", "No: 1234"]
    assert page.answer[0] is None
    page.type("\t\n")
    expect({"CRP (mg/L)": "1.234"})


def test_an_age_or_a_date_of_birth_in_any_order(page, expect):
    for text in (
        "67",
        "67 yrs",
        "08/29/1958",
        "29.8.58",
        "29 Aug 1958",
        "1958年8月29日",
        "29081958",
    ):
        page.enter("Age", f"{text}\n")
        expect()
    assert page.note("Age") == "Born 29 August 1958: 67 years old today"
    page.enter("Age", "03/04/1958\n")  # Both birthdays have passed by the 15th of June.
    assert page.note("Age") == "68 years old today"
    page.enter("Age", "03/09/1958\t")
    assert page.within("Age", "button") == ["3 September 1958", "9 March 1958"]
    page.type("\t\n")
    expect({"Date of birth": "1958-03-09"})
    for text in ("31/02/1958", "20/06/2026", "1958"):
        page.enter("Age", f"{text}\n")
        assert (page.answer, page.text("#next")) == ((None, None, "unreadable"), "Check Age")


def test_one_reading_fills_both_pressures(page, expect):
    page.enter(SYSTOLIC, "150/95\n")
    expect({"Systolic": "150", "Diastolic": "95"})


def test_a_grade_cannot_be_mistyped(page, expect):
    grades = {"2+": "++", "+/-": "±", "trace": "±", "+": "+", "+++\b": "++", "neg": "-"}
    for text, grade in grades.items():
        page.enter("Urine protein", f"{text}\n")
        assert page.within("Urine protein", ":checked + span") == [grade]
        expect({"Urine protein": grade})
    page.enter("Urine protein", "\v")
    expect({"Urine protein": "±"})
    for text in ("+/", "5+", "t"):
        page.enter("Urine protein", f"{text}\n")
        assert (page.answer[0], page.text("#next")) == (None, "Check Urine protein")


def test_zero_and_one_are_no_and_yes_but_the_codes_of_sex_stay_codes(page, expect):
    assert page.within("Current smoker", "label") == ["Not known", "No", "Yes"]
    assert page.within("Sex", "label") == ["Not known", "1", "2"]
    page.enter("Current smoker", "yes\n2\n")
    expect({"Current smoker": "1", "Sex": "2"})


def test_a_unit_is_switched_or_asked_about_and_stays_for_the_next_patient(page, expect):
    page.enter(CREATININE, "1.1\t")
    assert page.answer[2] == "check_unit"
    assert page.within(CREATININE, "button") == ["1.1 mg/dL", "1.1 µmol/L"]
    page.type("\n")
    expect({"Creatinine (µmol/L)": "1.1 mg/dL"})
    page.enter(CRP, "2\t\v")
    expect({"Creatinine (µmol/L)": "1.1 mg/dL", "CRP (mg/L)": "20"})

    page.enter("Urine protein", "\n\t\n")
    assert page.text("#risk") == "Not worked out yet"
    page.type("67\n132\n78\n24.5\n83\n")
    assert page.within(CREATININE, "button") == ["83 µmol/L", "83 mg/dL"]


def test_tab_alone_goes_through_the_values_although_switches_lie_between(
    calculator, kidney, predicted
):
    page = calculator(kidney)
    page.type("\t67\t132\t78\t24.5\t83\t2\t\tn\t1\t-\t")
    assert page.answer == predicted(kidney, PATIENT)


def test_a_bmi_is_worked_out_from_its_parts_and_held_against_them(page, expect):
    page.enter("BMI", "\b\t\n\t81\n1,8\t")
    assert page.within("Height", "button") == ["1.8 m", "1.8 cm"]
    page.type("\n")
    expect({"BMI": "25"})
    page.enter("Weight", "180 lb\n5'10\"\n")
    expect({"BMI": "25.827"})  # 81.6466 kg and 1.778 m
    page.enter("BMI", "30\n")
    expect({"BMI": "30"})
    assert "Weight and Height give 25.83 kg/m2" in page.note("BMI")
    page.enter("Height", "17000 cm\n")
    assert (page.answer[0], page.text("#next")) == (None, "Check Height")


def test_a_model_that_counts_age_in_days_is_given_years_or_a_birth(calculator):
    days = range(12_000, 30_000, 30)
    model = evorisk.FormulaClassifier(generations=1, random_state=0)
    model.fit(pl.DataFrame({"age_days": days}), [day % 7 < day / 6_000 - 1 for day in days])
    page = calculator(model)
    for text, age in (("60", 21_915), ("15/06/1976", 18_262)):
        page.enter("Age", f"{text}\n")
        assert page.answer[0] == pytest.approx(model.risks(pl.DataFrame({"age_days": [age]}))[0])
