"""The calculator of every kind of model gives what `predict` gives."""

import re
from pathlib import Path

import polars as pl
import pytest

import evorisk
from evorisk.columns.reading import key

OLD_MODELS = Path(__file__).parents[2] / "storage" / "models"
BIRTH, VISIT = "Date of birth", "Date of physical examination"
# Typing every row would be slow. A question on how to read a text gets its last answer: as typed.
FILL = """return argument.map(([today, texts]) => {
  Date = class extends (globalThis.RealDate ??= Date) {
    constructor(...parts) { super(...(parts.length ? parts : [today + "T12:00"])); }
  };
  texts.forEach((text, place) => enter(place, text));
  update();
  if (document.getElementById("result").dataset.status === "unreadable") {
    document.querySelector(".answers button:last-child")?.click();
  }
  return {...document.getElementById("result").dataset};
})"""


def typed(model, row):
    """Give a row's cells as a nurse would type them, in the order of the controls."""
    by_name = {column.name: column for column in model.columns_}

    def text(column):
        cell = " ".join((row[column.name] or "").split())
        if column.kind != "category":
            return cell
        return {"unseen": "none", "7": "none", "9": ""}.get(cell, cell)  # 9 is a code for blank

    return [text(by_name[name]) for name in model.required_columns_ if name in model.importance_]


def can_be_typed(model, row):
    """The calculator knows today's date, and offers only a category's own levels."""
    categories = [c for c in model.columns_ if c.kind == "category" and c.name in model.importance_]
    return row[VISIT] and all(
        row[c.name] in (None, "unseen", "7", "9") or key(row[c.name]) in map(key, c.levels)
        for c in categories
    )


def test_it_reads_whatever_predict_reads_and_gives_its_answers(trial, calculator):
    rows = {i: r for i, r in enumerate(trial.rows.to_dicts()) if can_be_typed(trial.model, r)}
    assert len(rows) > len(trial.rows) - 30
    page, expected = (
        calculator(trial.model),
        trial.model.assess(trial.rows, trust=trial.rows.columns),
    )
    shown = page.run(FILL, [[row[VISIT], typed(trial.model, row)] for row in rows.values()])
    for (place, row), answer in zip(rows.items(), map(page.answer_in, shown), strict=True):
        risk, *rest = expected.row(place)[:3]
        assert answer == (pytest.approx(risk, abs=1e-9), *rest), row


@pytest.mark.parametrize("trial", ["formula15", "card"], indirect=True)
def test_the_keyboard_alone_gives_a_risk_and_what_drives_it(trial, calculator):
    row = next(i for i, r in enumerate(trial.rows.to_dicts()) if all(r.values()) and i > 5)
    cells, page = trial.rows.row(row, named=True), calculator(trial.model)
    age = (int(cells[VISIT].replace("-", "")) - int(cells[BIRTH].replace("-", ""))) // 1_0000
    texts = typed(trial.model, cells | {BIRTH: str(age)})
    page.type("\t" + "".join(f"{text}\n" for text in texts))
    trial.check([page.answer], [row])
    assert page.text("#risk") == f"{page.answer[0]:.1%}"
    effects = evorisk.explain(trial.model, trial.rows[row]).columns["effect"].exp().head(5)
    odds = [float(x) for x in re.findall(r"(?:odds|hazard) ×([\d.]+)", page.text("#drivers"))]
    assert odds == pytest.approx([x for x in effects if not 0.9512 < x < 1.0513], rel=0.05)


@pytest.mark.parametrize("method", ["formula", "csgp", "csga"])
def test_a_model_of_the_first_format_gives_its_old_risks(calculator, method):
    model = evorisk.load(OLD_MODELS / f"{method}.evorisk")
    rows = pl.read_csv(OLD_MODELS / "risks.csv", infer_schema=False).drop_nulls([method, VISIT])
    page = calculator(model)
    shown = page.run(FILL, [[row[VISIT], typed(model, row)] for row in rows.to_dicts()])
    assert [page.answer_in(each)[0] for each in shown] == pytest.approx(rows[method].cast(float))


def test_a_model_that_records_no_unit_asks_about_a_typed_one(calculator):
    page = calculator(evorisk.load(OLD_MODELS / "formula.evorisk"))
    page.type("\t64\n90 cm\n")
    assert "It usually sees 60 to 112. Is that in cm?" in page.note("Waistline")
    page.type("\t\n\n167.8\n0.68\n1.32\n-\n")
    assert page.answer[0] == pytest.approx(0.07932814199722091, abs=1e-9)
