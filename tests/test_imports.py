"""A command loads only the libraries that it needs."""

import subprocess
import sys
from pathlib import Path

import pytest

import evorisk

OLD = Path(__file__).parent / "storage" / "models"
SLOW = {
    *("sklearn", "scipy", "numba", "jax", "joblib", "matplotlib", "pandas"),
    *("lxml", "xlsxwriter", "chardet", "pyreadstat"),
}
SCRIPT = """
import shlex, sys
from evorisk.cli.commands import app
for line in sys.argv[1:]:
    assert not app(shlex.split(line), standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


def loaded_by(commands, folder):
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT, *commands], cwd=folder, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return set(run.stderr.splitlines()[-1].split())


def test_a_readable_model_is_used_without_the_libraries_that_fitted_it(tmp_path):
    table = evorisk.simulate(400)
    table.head(1).write_csv(tmp_path / "one.csv")
    commands = []
    for kind in (evorisk.FormulaClassifier, evorisk.CSGPClassifier, evorisk.CSGAClassifier):
        model = kind(generations=2, random_state=0).fit(table.drop("Class"), table["Class"])
        evorisk.save(model, tmp_path / kind.method)
        old = f"'{OLD / kind.method}.evorisk'"
        commands += [f"predict {kind.method} one.csv --explain", f"show {old}"]
        commands += [f"show {kind.method}", f"export {old} --to sql"]
        commands += [f"export {kind.method} --to {to}" for to in ("python", "r", "html", "latex")]
    loaded = loaded_by([*commands, "show formula --size 2"], tmp_path)
    assert "polars" in loaded
    assert not loaded & SLOW


@pytest.mark.parametrize("method", ["formula", "csgp", "csga"])
def test_a_model_without_its_estimator_says_and_predicts_the_same(method):
    path, table = OLD / f"{method}.evorisk", evorisk.simulate(50, seed=3)
    estimator = evorisk.load(path)
    assert evorisk.show(path).formula == estimator.text_
    assert evorisk.export(path, "sql") == evorisk.export(estimator, "sql")
    assert evorisk.predict(path, table).table.equals(evorisk.predict(estimator, table).table)


def test_an_audit_needs_no_library_of_models(tmp_path):
    evorisk.simulate(300).write_csv(tmp_path / "exams.csv")
    loaded = loaded_by(["audit exams.csv --target Class"], tmp_path)
    assert "polars" in loaded
    assert not loaded & (SLOW - {"chardet"})
