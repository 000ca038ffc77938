import io
import re
import subprocess
from typing import NamedTuple

import numpy as np
import openpyxl
import polars as pl
import pytest
from openpyxl.formula.translate import Translator
from python_calamine import CalamineWorkbook

import evorisk


def put(sheet, row, column, value):
    cell = sheet.cell(row, column, value)
    if isinstance(value, str):
        cell.data_type = "s"
    return cell


class Shares(NamedTuple):
    model: object
    table: pl.DataFrame


@pytest.fixture(scope="module")
def shares():
    """Percentages that are never small, that are often small, and that state no unit."""
    rng = np.random.default_rng(0)
    table = pl.DataFrame(
        {
            "HbA1c": rng.normal(5.8, 0.6, 3_000).round(1),
            "Neutrophils (%)": rng.normal(58, 9, 3_000).round(1),
            "Eosinophils (%)": rng.gamma(1.5, 2, 3_000).round(1),
            "narrowing": rng.uniform(0, 60, 3_000).round(),
        }
    )
    values = table.to_numpy()
    ill = ((values - values.mean(axis=0)) / values.std(axis=0)).sum(axis=1) > rng.logistic(
        size=3_000
    )
    model = evorisk.FormulaClassifier(generations=0, random_state=0).fit(table, ill)
    assert set(model.required_columns_) == set(table.columns)
    return Shares(model, table.filter(pl.min_horizontal(pl.all()) > 1).head(40))


def percent_tables(table):
    """Each cell as a spreadsheet holds it: typed `5.6%` is text, and pasted `5.6%` is 0.056."""
    rows = table.to_dicts()

    def pasted(row, *names):
        return row | {name: row[name] / 100 for name in names}

    return {
        "typed": [{name: f"{value:g}%" for name, value in row.items()} for row in rows[:3]],
        "pasted": [pasted(row, "HbA1c", "Neutrophils (%)") for row in rows],
        "strays": rows[:6] + [pasted(rows[0], name) for name in table.columns],
        # The last is 70%, which is beyond the accepted range. As 0.7 it would be ordinary.
        "small": [
            *(pasted(row, "Eosinophils (%)") for row in rows[:3]),
            rows[0] | {"Eosinophils (%)": 0.7},
        ],
    }


@pytest.fixture(scope="module")
def calculated(trials, shares, program, tmp_path_factory):
    """Fill in every model's workbook as a user would, and let LibreOffice calculate them all."""
    soffice, folder = program("soffice"), tmp_path_factory.mktemp("workbooks")
    for name, rows in percent_tables(shares.table).items():
        content = evorisk.export(shares.model, "excel", rows=len(rows))
        book = openpyxl.load_workbook(io.BytesIO(content))
        for place, heading in enumerate(shares.model.required_columns_):
            put(book["Patient"], 8 + place, 2, rows[-1][heading])
            for row, cells in enumerate(rows, start=2):
                put(book["Table"], row, 4 + place, cells[heading])
        book.save(folder / f"{name}.xlsx")
    for name, trial in trials.items():
        rows = trial.rows.to_dicts() if name == "formula15" else trial.typed()
        content = evorisk.export(trial.model, "excel", rows=len(rows) + 2)
        book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
        table, patient = book["Table"], book["Patient"]
        headings = ["n", *reversed(trial.rows.columns)]
        for column, heading in enumerate(headings, start=4):
            put(table, 1, column, heading.lower() if heading == "BP" else heading)
            for row, cells in enumerate(rows, start=2):
                put(table, row, column, cells.get(heading, row))
        for row, heading in enumerate(trial.model.required_columns_, start=8):
            assert str(patient.cell(row, 1).value) in (heading, f"{heading}, mmol/L")
            put(patient, row, 2, rows[0][heading])
        book.save(folder / f"{name}.xlsx")
    (folder / "empty.xlsx").write_bytes(evorisk.export(trials["card"].model, "excel", rows=2))
    book = openpyxl.load_workbook(folder / "empty.xlsx", rich_text=True)
    for heading in book["Table"][1][3:-1]:  # A narrower table leaves the last heading standing.
        put(book["Table"], 2, heading.column, trials["card"].rows[str(heading.value)][0])
    book.save(folder / "lacking.xlsx")
    last = book["Table"].cell(1, 3 + len(trials["card"].model.required_columns_))
    for column in (last.column, last.column + 1):
        put(book["Table"], 1, column, str(last.value))
        put(book["Table"], 2, column, trials["card"].rows[str(last.value)][0])
    book.save(folder / "twice.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True)

    def cells(name, sheet):
        book = CalamineWorkbook.from_path(folder / "out" / f"{name}.xlsx")
        rows = book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        return [[None if cell == "" else cell for cell in row] for row in rows]

    return cells


def test_a_pasted_table_and_one_patient_get_predicts_answers(trial, trials, calculated):
    name = next(name for name in trials if trials[name] is trial)
    table, count = calculated(name, "Table"), len(trial.rows)
    assert table[0][:3] == ["risk", "high_risk", "status"]
    trial.check(row[:3] for row in table[1 : count + 1])
    assert table[count + 1][:3] == [None] * 3
    risk, decision, status = (row[1] for row in calculated(name, "Patient")[2:5])
    trial.check([(risk, {"High risk": 1, "Not high risk": 0}[decision], status)], slice(1))


def test_a_workbook_that_lacks_values_or_columns_gives_no_risk(calculated):
    assert [row[1] for row in calculated("empty", "Patient")[2:5]] == [None, None, "missing_inputs"]
    assert calculated("lacking", "Table")[1][:3] == [None, None, "a column is lacking"]
    assert calculated("twice", "Table")[1][:3] == [None, None, "a column is there twice"]


def test_a_percentage_gets_its_own_risk_where_it_can_be_nothing_else(shares, calculated):
    risks = shares.model.risks(shares.table)
    for name, count in (("typed", 3), ("pasted", 40), ("strays", 6)):
        found = [row[0] for row in calculated(name, "Table")[1 : count + 1]]
        assert found == pytest.approx(risks[:count])
    assert calculated("typed", "Patient")[2][1] == pytest.approx(risks[2])
    assert calculated("strays", "Table")[7][0] == pytest.approx(risks[0])  # HbA1c is never 0.056.


def test_a_number_that_may_be_a_percentage_gets_no_risk_and_is_named(shares, calculated):
    asked = [[None, None, f"check % in {name}"] for name in shares.table.columns]
    assert [row[:3] for row in calculated("strays", "Table")[8:11]] == asked[1:]
    assert [row[:3] for row in calculated("small", "Table")[1:5]] == [asked[2]] * 4
    patient = calculated("strays", "Patient")
    assert [row[1] for row in patient[2:5]] == asked[3]
    assert [row[0] for row in patient[7:] if "percentage" in (row[3] or "")] == ["narrowing"]


def test_numbers_are_typed_as_text_and_no_formula_is_volatile(shares, trials):
    volatile = re.compile(r"\b(CELL|INDIRECT|INFO|NOW|OFFSET|RAND\w*|TODAY)\(")
    for model in (trials["formula15"].model, shares.model):
        book = openpyxl.load_workbook(io.BytesIO(evorisk.export(model, "excel", rows=1)))
        cells = [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
        assert len(cells) > 100
        assert not [c for c in cells if volatile.search(getattr(c.value, "text", c.value))]
    assert {cell.number_format for (cell,) in book["Patient"]["B8:B11"]} == {"@"}
    assert book["Table"].column_dimensions["D"].number_format == "@"


def test_levels_are_text_in_drop_down_lists(trials):
    model = trials["formula15"].model
    book = openpyxl.load_workbook(io.BytesIO(evorisk.export(model, "excel", rows=1)))
    lists = [
        [(cell.value, cell.data_type) for (cell,) in book["Lists"][rule.formula1.split("!")[1]]]
        for rule in book["Patient"].data_validations.dataValidation
        if ":" in rule.formula1
    ]
    ward = next(column for column in model.columns_ if column.name.startswith("ward"))
    assert [(level, "s") for level in ward.levels] in lists


@pytest.mark.parametrize("rows", [3, 4, 5, 17])
def test_each_row_has_the_first_rows_formulas_as_if_filled_down(shares, rows):
    book = openpyxl.load_workbook(io.BytesIO(evorisk.export(shares.model, "excel", rows=rows)))
    facts = len(shares.model.required_columns_)
    for columns in (
        book["Table"].iter_cols(max_col=3, min_row=2, max_row=rows + 1),
        book["TableSteps"].iter_cols(min_col=facts + 1, min_row=2),
    ):
        for first, *others in columns:
            filled = Translator(first.value, first.coordinate).translate_formula
            assert len(others) == rows - 1
            assert [(cell.value, cell.style_id) for cell in others] == [
                (filled(cell.coordinate), first.style_id) for cell in others
            ]
    assert book["Table"].cell(rows + 2, 1).value.startswith("The formulas end here")
