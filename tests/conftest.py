import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

import evorisk
from evorisk.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real cohorts are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def exams():
    return evorisk.simulate(3_000, seed=1)


@pytest.fixture(scope="session")
def model(exams):
    estimator = evorisk.FormulaClassifier(cost_ratio=9, random_state=0)
    return estimator.fit(exams.drop("Class"), exams["Class"])


@pytest.fixture(scope="session")
def stack(exams):
    estimator = evorisk.GAStackingClassifier(cost_ratio=9, random_state=0)
    return estimator.fit(exams.drop("Class"), exams["Class"])


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["evorisk", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Run(stop.value.code, *capsys.readouterr())

    return run
