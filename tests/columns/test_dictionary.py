"""The dictionary that `audit` writes, and that the commands take back."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk import InputError

QUICK = {"target": "Class", "folds": 0, "settings": {"generations": 0}}


@pytest.fixture(scope="module")
def table(exams):
    rows = exams[:800]
    coded = pl.when(pl.int_range(800) % 9 == 0).then(-9).otherwise("TG")
    return rows.select(
        "Date of birth",
        "Date of physical examination",
        "Waistline",
        "GLU",
        "Class",
        pl.format("P{}", pl.int_range(800) // 2).alias("Patient ID"),
        (pl.col("Sex") == "Male").cast(int).add(1).alias("Sex"),
        coded.alias("=x1"),
    )


def written(tmp_path, text):
    (path := tmp_path / "own.csv").write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize("name", ["d.csv", "d.xlsx"])
def test_an_unedited_dictionary_changes_nothing(table, tmp_path, name):
    evorisk.audit(table, target="Class", out=tmp_path / name)
    plain, described = (evorisk.fit(table, dictionary=d, **QUICK) for d in (None, tmp_path / name))
    assert described.model.text_ == plain.model.text_
    assert described.study.grouping == plain.study.grouping
    found = evorisk.predict(plain.model, table, dictionary=tmp_path / name)
    assert found.table.equals(evorisk.predict(plain.model, table).table)
    assert found.steps == []


def test_an_unedited_dictionary_answers_no_question(table, tmp_path):
    leaky = table.with_columns(treated="Class")
    evorisk.audit(leaky, target="Class", out=tmp_path / "d.csv")
    with pytest.raises(InputError, match="treated"):
        evorisk.fit(leaky, dictionary=tmp_path / "d.csv", **QUICK)


def test_labels_units_and_codes_reach_the_text_the_report_and_the_exports(table, tmp_path):
    path = written(
        tmp_path,
        "Column;Label;Measurement;Unit;Codes;Use;Asked\n"
        "'=x1;Fats <b>;triglycerides;mmol/l;;\nsex;;;;1 = Woman, 2 = Man;\nGLU;;;;;no\n",
    )
    settings = {"generations": 0, "force_in": ["=x1", "Sex"]}
    model = evorisk.fit(
        table, dictionary=path, out=tmp_path / "run", **QUICK | {"settings": settings}
    ).model
    assert "GLU" not in model.required_columns_
    assert 'labelled "Fats <b>"' in model.text_
    assert '1 is "Woman", 2 is "Man"' in model.text_
    assert "Fats &lt;b&gt;, mmol/L" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    for language in ("python", "r", "sql", "html", "latex"):
        text = evorisk.export(model, language)
        assert "Fats" in text
        assert "mmol/L" in text
    in_words = table.with_columns(pl.col("Sex").replace_strict({1: "Woman", 2: "Man"}))
    assert np.array_equal(model.risks(in_words), model.risks(table))


def test_clearing_a_measurement_undoes_the_match(table, tmp_path):
    path = written(tmp_path, "column,kind,measurement\nWaistline,number,\n")
    assert evorisk.audit(table, dictionary=path).columns[2].measurement is None
    path = written(tmp_path, "column,kind,measurement\nWaistline,,\n")
    assert evorisk.audit(table, dictionary=path).columns[2].measurement == "waist"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("column,units\nSex,cm", 'but not "units"'),
        ("column,unit\nSex,\nWaistlin,cm", 'Did you mean "Waistline"'),
        ("column,unit\nSex,\nSEX,", 'two rows for "Sex"'),
        ("column,codes\nSex,1 = male; 2 =", 'say what "2" means'),
        ("column,codes\nSex,male", "write the codes as in"),
        ("column,measurement\nSex,sx", 'no measurement "sx"'),
        ("column,measurement,unit\nWaistline,waist,kg", 'its units are "cm"'),
        ("column,measurement,unit\nWaistline,waist,m", "in m, but its values fit cm"),
        ("column,unit\nWaistline,m", "in m, but its values fit cm"),
        ("column,measurement,unit\nWaistline,potassium,mmol/L", "not ones that a person can have"),
        ("column,use\nSex,perhaps", "must be yes, no or blank"),
    ],
)
def test_a_faulty_dictionary_is_refused_by_its_row(table, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        evorisk.audit(table, dictionary=written(tmp_path, text))


@pytest.mark.parametrize(
    ("header", "ends", "row", "message"),
    [
        ("Glucose (mmol/L)", (3.1, 7.6), "glucose,mg/dL", "in mg/dL, but its values fit mmol/L"),
        ("Glucose (mg/dL)", (3.1, 7.6), "glucose,", "in mg/dL, but its values fit mmol/L"),
        ("X1", (58, 75), "height,cm", "in cm, but its values fit in"),
        ("Glucose", (3.1, 7.6), "glucose,mmol/L", None),
        ("Bilirubin", (5, 13), "bilirubin,mg/dL", None),  # jaundice, though it is health in µmol/L
    ],
)
def test_a_unit_that_the_values_belie_stops_the_audit(tmp_path, header, ends, row, message):
    values = np.random.default_rng(0).uniform(*ends, 200).round(1)
    table = pl.DataFrame({header: values})
    path = written(tmp_path, f"column,measurement,unit\n{header},{row}")
    stops = evorisk.audit(table, dictionary=path).leaks
    assert [message in stop.message for stop in stops] == ([True] if message else [])
    assert not evorisk.audit(table, dictionary=path, keep=[header]).leaks


def test_the_audit_replaces_no_file_unasked_and_never_its_dictionary(cli, table):
    table.write_csv("t.csv")
    assert "waist" in cli("audit", "t.csv", "--out", "d.csv").out
    before = Path("d.csv").read_bytes()
    assert cli("audit", "t.csv", "--out", "d.csv").code == 2
    assert cli("audit", "t.csv", "--out", "d.csv", "--dictionary", "d.csv", "--force").code == 2
    assert Path("d.csv").read_bytes() == before
