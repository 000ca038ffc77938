from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import train_test_split

import evorisk
from evorisk.cohorts.cohort import Cohort
from evorisk.columns.hints import Hints
from evorisk.experiments.stacking_paper import _row, held_rows
from evorisk.experiments.stacking_preparation import prepared
from evorisk.outcomes.target import Target


def cohort_of(table):
    return Cohort(
        table, Target.of(np.arange(table.height) % 2 == 0, np.arange(table.height)), Hints()
    )


def test_the_split_is_scikit_learns():
    test = train_test_split(np.arange(520), test_size=0.3, random_state=0)[1]
    held = held_rows(cohort_of(pl.DataFrame({"a": range(520)})), seed=0)
    np.testing.assert_array_equal(np.flatnonzero(held), np.sort(test))


def test_preparation_follows_the_paper_and_learns_only_from_training_rows():
    rng = np.random.default_rng(0)
    tests = rng.normal(size=(100, 11)).round(3)
    tests[[0, 99]] = np.nan  # eleven blanks, in a training row and in a test row
    ages, pulses = rng.integers(30, 80, 100), np.tile([60.0, 60, 75, 80, 90, np.nan, 70], 15)[:100]
    pulses[70:] = 200
    table = pl.DataFrame({"Age (years)": ages, "pulse": pulses, "sex": ["f", "m"] * 50})
    train, test = prepared(cohort_of(table.hstack(pl.DataFrame(tests))), np.arange(100) >= 70)
    expected = np.array([ages // 10, np.nan_to_num(pulses, nan=60), np.arange(100) % 2]).T
    expected = (expected - expected[1:70].mean(axis=0)) / expected[1:70].std(axis=0)
    assert (train.inputs.shape, test.inputs.shape) == ((14, 69), (14, 30))
    np.testing.assert_allclose(np.hstack([train.inputs, test.inputs])[:3].T, expected[1:])


def test_any_table_gets_the_twelve_rows(cli, exams):
    exams[:400]["BMI", "TG", "GLU", "Class"].write_csv("t.csv")
    run = cli("reproduce", "ga-stacking", "t.csv")
    rows = pl.read_csv("evorisk-reproduction/reproduction.csv")
    assert (run.code, "Table 2" in run.out) == (0, False)
    assert rows["model"][8:12].to_list() == ["CNN", "GA-CNN", "Stacking", "GA-stacking"]
    assert rows["accuracy"].min() > 0.6
    assert "85.88" in Path("evorisk-reproduction/reproduction.html").read_text(encoding="utf-8")


def test_a_large_table_is_studied_on_a_draw_and_the_page_says_so(exams, monkeypatch, tmp_path):
    for package in ("experiments", "reports.experiments"):
        monkeypatch.setattr(f"evorisk.{package}.stacking_paper.MOST_ROWS", 300)
    tested = []

    def record(cohort, held, names, run):
        tested.append((len(held), held.sum()))
        return [_row(name, 0, cohort.target.cases, held * 0.9) for name in names]

    monkeypatch.setattr("evorisk.experiments.stacking_paper.run_split", record)
    evorisk.reproduce("ga-stacking", exams["BMI", "TG", "GLU", "Class"], out=tmp_path)
    assert tested == [(300, 90)]
    assert "draw of 300 rows" in (tmp_path / "reproduction.html").read_text(encoding="utf-8")


def test_a_table_that_the_papers_cleaning_would_empty_is_refused():
    values = np.random.default_rng(0).normal(size=(200, 40))
    table = pl.DataFrame(np.where(values > 0, values, np.nan)).with_columns(y=pl.int_range(200) % 2)
    with pytest.raises(evorisk.InputError, match="over 10 blanks"):
        evorisk.reproduce("ga-stacking", table, target="y")
