import csv
import io
import json
import os
import subprocess
import sys
from copy import copy
from dataclasses import replace

import polars as pl
import pytest

import evorisk

DRIVER = """
import json, sys, risk
for patient in json.load(sys.stdin):
    print(json.dumps([risk.risk(patient), *list(risk.assess(patient).values())[1:]]))
"""
R_DRIVER = """
source("risk.R")
patients <- read.csv("rows.csv", check.names = FALSE, {options}, encoding = "UTF-8")
found <- risk(patients)
stopifnot(identical(risk(as.list(patients[1, ])), found[1, ]), nrow(risk(patients[0, ])) == 0)
cat(sprintf("%.17g,%d,%s", found$risk, found$high_risk, found$status), sep = "\\n")
"""


def test_the_rows_meet_every_status_and_both_decisions(trials):
    found = trials["formula15"].model.assess(trials["formula15"].rows)
    assert found.filter(status="outside_range")["high_risk"].unique().sort().to_list() == [None, 1]
    assert (found["status"].n_unique(), found["high_risk"].drop_nulls().n_unique()) == (4, 2)


def test_python_needs_only_its_standard_library(trial, tmp_path):
    evorisk.export(trial.model, "python", tmp_path / "risk.py")
    given = json.dumps(trial.rows.to_dicts())
    command = [sys.executable, "-S", "-W", "error", "-c", DRIVER]
    output = subprocess.check_output(command, input=given, text=True, cwd=tmp_path)
    trial.check(map(json.loads, output.splitlines()))


def test_python_takes_numbers_dates_and_any_case_but_no_missing_column(trials):
    trial, module = trials["formula15"], {}
    exec(evorisk.export(trial.model, "python"), module)
    patients = [{name.upper(): cell for name, cell in row.items()} for row in trial.typed()]
    trial.check(module["assess"](patient).values() for patient in patients)
    with pytest.raises(KeyError, match="'BP' more than once"):
        module["risk"](patients[0] | {"bp": "180/100"})
    del patients[0]["BP"]
    with pytest.raises(KeyError, match="lacks 'BP'"):
        module["risk"](patients[0])


@pytest.mark.parametrize("unit", ["µmol/L", "μmol/L", "umol/L"])
def test_a_unit_may_be_spelt_with_any_micro_sign(unit):
    values, module = list(range(50, 150)) * 3, {}
    table = pl.DataFrame({f"Creatinine ({unit})": values})
    model = evorisk.CSGAClassifier(generations=2, random_state=0)
    exec(evorisk.export(model.fit(table, [value > 100 for value in values]), "python"), module)
    for cell in ("80 umol/L", "120 µmol/l", "120μmol/L H"):
        patient = {table.columns[0]: cell}
        assert module["risk"](patient) == model.risks(pl.DataFrame(patient))[0]


def run_r(program, trial, rows, folder, options, locale):
    evorisk.export(trial.model, "r", folder / "risk.R")
    trial.rows[rows].write_csv(folder / "rows.csv")
    (folder / "driver.R").write_text(R_DRIVER.format(options=options))
    command, environment = [program("Rscript"), "driver.R"], os.environ | {"LC_ALL": locale}
    done = subprocess.run(command, cwd=folder, env=environment, text=True, capture_output=True)
    assert (done.returncode, done.stderr) == (0, "")
    answers = csv.reader(io.StringIO(done.stdout))
    numbers = [[None if x == "NA" else float(x) for x in row[:2]] + row[2:] for row in answers]
    trial.check(numbers, rows)


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_r(trial, program, tmp_path, locale):
    run_r(program, trial, slice(None), tmp_path, 'colClasses = "character"', locale)


def test_r_takes_numbers_and_factors(trials, program, tmp_path):
    run_r(program, trials["formula15"], slice(58), tmp_path, "stringsAsFactors = TRUE", "C.UTF-8")


def test_latex_compiles_and_shows_names_as_they_are(trial, program, tmp_path):
    text = evorisk.export(trial.model, "latex")
    for chinese in ("尿糖", "内科"):  # pdfLaTeX has no font for them.
        text = text.replace(chinese, "Chinese")
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{start}\n{text}\\end{{document}}", encoding="utf-8")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1_000:]
    if any("$x_1$" in name for name in trial.model.importance_):
        assert r"=TG\textbackslash{}n\textbackslash{} \{0\} \{\{ 7{*}7 \}\} \%s \$x\_1\$" in text


def test_the_command_writes_or_prints_and_refuses_what_it_cannot_do(cli, model, stack):
    evorisk.save(model, "model.evorisk")
    evorisk.save(stack, "stack.evorisk")
    printed = cli(
        "export", "model.evorisk", "--to", "SQL", "--table", "lab.exams", "--id", "No"
    ).out
    assert 'FROM "lab"."exams"' in printed
    assert 'SELECT id_1 AS "No", risk' in printed
    assert cli("export", "model.evorisk", "--to", "r", "--out", "risk.R").code == 0
    for arguments, message in (
        (("stack.evorisk", "--to", "r"), "`evorisk predict`, or fit again with --method formula"),
        (("model.evorisk", "--to", "r", "--out", "risk.R"), "--force"),
        (
            ("model.evorisk", "--to", "r", "--out", "model.evorisk", "--force"),
            "model.evorisk itself",
        ),
        (("model.evorisk", "--to", "excel"), "needs --out"),
        (("model.evorisk", "--to", "excel", "--out", "a.xlsx", "--rows", 10**6), "use SQL"),
    ):
        run = cli("export", *arguments)
        assert (run.code, message in run.err) == (2, True), arguments


def test_a_model_of_very_many_terms_is_exported(trials):
    model, rows, _ = trials["formula15"]
    formula, long = model.formulas_[-1], copy(model)
    terms = tuple(replace(term, weight=term.weight / 12) for term in formula.terms) * 12
    long._adopt((replace(formula, terms=terms),))
    assert len(terms) > 600
    module = {}
    exec(evorisk.export(long, "python"), module)
    answers = (module["assess"](patient).values() for patient in rows.head(40).to_dicts())
    trials["formula15"].check(answers, slice(40))
    for language in ("r", "sql", "html"):
        assert f"term_{len(terms)}" in evorisk.export(long, language)
    assert evorisk.export(long, "excel", rows=1).startswith(b"PK")
