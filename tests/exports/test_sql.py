import csv
import io
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import evorisk
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import variable
from evorisk.models.additive import Term
from evorisk.models.formula.formula import Formula

TABLE = 'the "exams"; --'


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def creation(names, types):
    columns = ", ".join(f"{quoted(name)} {types.get(name, types[None])}" for name in names)
    return f"CREATE TABLE {quoted(TABLE)} (n INTEGER, {columns})"


def query(trial, dialect):
    return evorisk.export(trial.model, "sql", table=TABLE, dialect=dialect, id="n")


def native_types(trial):
    """Types that the first 58 rows fit: floats of single precision, integers and dates."""
    names = trial.rows.columns
    return {
        None: "TEXT",
        names[0]: "DATE",
        names[1]: "TIMESTAMP",
        names[3]: "REAL",
        names[7]: "INTEGER",
    }


def run_in_process(connection, trial, dialect, rows, types):
    with closing(connection):
        connection.execute(creation(trial.rows.columns, types))
        marks = ", ".join("?" * (1 + trial.rows.width))
        values = [(n, *row) for n, row in enumerate(rows)]
        connection.executemany(f"INSERT INTO {quoted(TABLE)} VALUES ({marks})", values)
        return [row[1:] for row in sorted(connection.execute(query(trial, dialect)).fetchall())]


def old_sqlite():
    """Connect with the limits of SQLite 3.38, and PostgreSQL's where those are lower."""
    connection = sqlite3.connect(":memory:")
    connection.setlimit(sqlite3.SQLITE_LIMIT_FUNCTION_ARG, 100)
    connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 1_600)
    connection.setlimit(sqlite3.SQLITE_LIMIT_EXPR_DEPTH, 100)  # the depth of its parser's stack
    connection.setlimit(sqlite3.SQLITE_LIMIT_COMPOUND_SELECT, 2)
    return connection


def test_sqlite_with_text_and_with_numbers(trial):
    typed = [[str(c) if hasattr(c, "year") else c for c in row.values()] for row in trial.typed()]
    for rows, kind in ((trial.rows.rows(), "TEXT"), (typed, ""), (typed, "NUMERIC")):
        trial.check(run_in_process(old_sqlite(), trial, "sqlite", rows, {None: kind}))


def test_sqlite_does_not_take_a_missing_column_for_a_string(trials):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(creation(trials["formula15"].rows.columns[:-1], {None: "TEXT"}))
        with pytest.raises(sqlite3.OperationalError, match="no such column"):
            connection.execute(query(trials["formula15"], "sqlite"))


def test_duckdb_with_text_and_with_its_own_types(trial):
    for rows, types in ((slice(None), {None: "TEXT"}), (slice(58), native_types(trial))):
        cells = trial.rows[rows].rows()
        trial.check(run_in_process(duckdb.connect(), trial, "duckdb", cells, types), rows)


@pytest.fixture(scope="module")
def postgres(program):
    """Run a server that listens only on a socket in its own folder. It refuses to run as root."""
    debian = os.pathsep.join(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    initdb, control, psql = (program(name, debian) for name in ("initdb", "pg_ctl", "psql"))
    owner = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, "nobody")

        def run(*command):
            subprocess.run(
                [*command, "-D", "data"], cwd=folder, check=True, stdout=subprocess.DEVNULL, **owner
            )

        def execute(script):
            command = [
                psql,
                "-h",
                folder,
                "-U",
                "tester",
                "-Xqt",
                "--csv",
                "-v",
                "ON_ERROR_STOP=1",
                "postgres",
            ]
            environment = os.environ | {"PGCLIENTENCODING": "UTF8"}
            return subprocess.check_output(command, input=script, encoding="utf-8", env=environment)

        run(initdb, "-A", "trust", "-U", "tester", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
        run(control, "start", "-w", "-l", "log", "-o", f"-k {folder} -c listen_addresses=''")
        try:
            yield execute
        finally:
            run(control, "stop", "-m", "immediate")


def test_postgres_with_text_and_with_its_own_types(trial, postgres):
    for rows, types in ((slice(None), {None: "TEXT"}), (slice(58), native_types(trial))):
        cells = trial.rows[rows].with_row_index().write_csv(include_header=False)
        output = postgres(
            f"BEGIN; {creation(trial.rows.columns, types)};\n"
            f"COPY {quoted(TABLE)} FROM STDIN CSV;\n{cells}\\.\n"
            f"SET standard_conforming_strings = {'off' if len(types) > 1 else 'on'};\n"
            f"{query(trial, 'postgres')}"
        )
        answers = sorted(csv.reader(io.StringIO(output)), key=lambda row: int(row[0]))
        numbers = [[float(x) if x else None for x in row[1:3]] + row[3:] for row in answers]
        trial.check(numbers, rows)


def test_sqlite_reads_its_own_booleans(exams):
    table = exams.select("Waistline", smokes=pl.col("Class").shuffle(seed=0) + pl.col("Class") > 0)
    model = evorisk.FormulaClassifier(generations=0).fit(table, exams["Class"])
    with closing(sqlite3.connect(":memory:")) as connection:
        pd.DataFrame(table.to_dict(as_series=False)).to_sql("patients", connection)
        risks = [risk for risk, _, _ in connection.execute(evorisk.export(model, "sql"))]
    assert risks == pytest.approx(model.assess(table)["risk"].to_list())


def wide_formula(count):
    """Give each of `count` columns two terms, and add one that is nested sixty deep."""
    rng = np.random.default_rng(0)
    table = pl.DataFrame(rng.normal(size=(100, count)).round(2))
    model = evorisk.FormulaClassifier(generations=0, random_state=0).fit(table, np.arange(100) % 2)
    deep = variable(0)
    for index in range(1, 60):
        deep = (*variable(index), *deep, (Op.MAX if index % 2 else Op.MIN, 0))
    programs = [deep, *map(variable, list(range(count)) * 2)]
    terms = tuple(map(Term, rng.normal(0, 0.03, len(programs)).round(3).tolist(), programs))
    model._adopt((Formula(-1.0, terms, dict.fromkeys(table.columns, 1 / count), 0.5),))
    return model, table.head(5)


def long_card(exams):
    table = exams["Waistline", "TG", "BMI", "Right systolic"].drop_nulls()
    ill = exams.drop_nulls(table.columns)["Class"]
    card = evorisk.CSGAClassifier(
        cost_ratio=9, max_items=4, max_points=63, generations=3, random_state=0
    )
    assert len(card.fit(table, ill).additive_.link.risks) > 127
    return card, table.head(20)


@pytest.mark.parametrize("kind", ["wide formula", "long card"])
def test_a_large_model_keeps_within_each_databases_limits(kind, exams, postgres):
    model, table = wide_formula(160) if kind == "wide formula" else long_card(exams)
    expected = pytest.approx(model.risks(table), abs=1e-9)
    create = creation(table.columns, {None: "DOUBLE PRECISION"})
    rows = ", ".join(map(str, table.with_row_index().rows()))
    filling = f"{create}; INSERT INTO {quoted(TABLE)} VALUES {rows};"

    def exported(dialect):
        return evorisk.export(model, "sql", table=TABLE, dialect=dialect, id="n")

    with closing(old_sqlite()) as connection:
        connection.executescript(filling)
        assert [row[1] for row in sorted(connection.execute(exported("sqlite")))] == expected
    output = postgres(f"BEGIN; SET jit = off; {filling} {exported('postgres')}")
    assert [float(row[1]) for row in csv.reader(io.StringIO(output))] == expected
