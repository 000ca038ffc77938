"""Everything but training the CNN runs where JAX cannot be installed."""

import subprocess
import sys
import tomllib
from pathlib import Path

import polars as pl
import pytest
from packaging.requirements import Requirement

import evorisk
from evorisk.experiments.methods import compared_methods, installed

TESTS = Path(__file__).parent


@pytest.fixture
def table(exams, monkeypatch):
    for name in ("jax", "jaxlib", "optax", "evorisk.models.cnn.training"):
        monkeypatch.setitem(sys.modules, name, None)
    return exams[:400]["Waistline", "TG", "Class"]


@pytest.mark.parametrize(
    "ask",
    [
        lambda table: evorisk.CNNClassifier().fit(table.drop("Class"), table["Class"]),
        lambda table: evorisk.fit(
            table, target="Class", method="stacking", settings={"learners": ["cnn", "svm"]}
        ),
        lambda table: evorisk.compare(table, target="Class", methods=["cnn"], folds=2),
        lambda table: evorisk.sweep(table, target="Class", method="cnn"),
        lambda table: evorisk.reproduce("ga-stacking", table, target="Class"),
    ],
)
def test_asking_for_the_cnn_says_what_it_needs(table, ask):
    with pytest.raises(evorisk.InputError, match="Training the CNN needs JAX"):
        ask(table)


def test_a_default_comparison_leaves_the_cnn_out_and_says_so(table, caplog):
    every = compared_methods(1)
    assert set(every) - set(installed(every)) == {"cnn"}
    assert "The CNN is left out" in caplog.text


def test_the_default_stack_fits_and_names_its_learners(table):
    model = evorisk.GAStackingClassifier(cv=2, random_state=0)
    model.fit(table.drop("Class"), table["Class"])
    assert "CNN" not in model.model_.names
    assert all(name in model.text_ for name in model.model_.names)


def test_every_module_but_the_cnns_training_loads_and_a_saved_cnn_predicts():
    script = """
import importlib, pkgutil, sys
sys.modules.update(jax=None, jaxlib=None, optax=None)
import evorisk
for module in pkgutil.walk_packages(evorisk.__path__, "evorisk."):
    if not module.name.endswith(("cnn.training", "runtime.cluster", "__main__")):
        importlib.import_module(module.name)
for name in ("cnn", "stacking"):
    print(evorisk.load(f"{name}.evorisk").risks(evorisk.read_table("risks.csv"))[0])
"""
    folder = TESTS / "storage" / "models"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=folder, text=True)
    saved = pl.read_csv(folder / "risks.csv")["cnn", "stacking"].row(0)
    assert tuple(map(float, printed.split())) == pytest.approx(saved, rel=1e-5)


@pytest.mark.parametrize(
    ("system", "machine", "has_wheels"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
        ("darwin", "x86_64", False),
        ("win32", "ARM64", False),
    ],
)
def test_jax_is_installed_wherever_it_has_wheels(system, machine, has_wheels):
    project = tomllib.loads((TESTS.parent / "pyproject.toml").read_text("utf-8"))["project"]
    platform = {"sys_platform": system, "platform_machine": machine}
    needs = map(Requirement, project["dependencies"])
    names = {need.name for need in needs if not need.marker or need.marker.evaluate(platform)}
    assert ("jax" in names, "optax" in names) == (has_wheels, has_wheels)
