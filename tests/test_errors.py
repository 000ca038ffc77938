import ast
import pickle
import re
from inspect import signature
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from typer.main import get_command

import evorisk
from evorisk.app.server import serve
from evorisk.cli.commands import app
from evorisk.errors import Command, InputError, NotFoundError, Option, in_python, on_command_line
from evorisk.workflows.specs.table import TableOptions

PACKAGE = Path(evorisk.__file__).parent
COMMANDS = get_command(app).commands
FLAG = re.compile(r"(?<![\w!<-])--[a-z][a-z-]*|`evorisk \w+")
# Pages and exports are worded for the command line. Dask's guard tells both front ends at once.
BY_HAND = {
    "auditing/shapes.py": {"--out"},
    "reports/sections/effects.py": {"--bootstrap"},
    "reports/sections/model.py": {"--drop"},
    "exports/excel.py": {"--rows"},
    "reports/figures/canvas.py": {"--across", "--down"},  # properties in CSS
    "reports/sections/tripod.py": {
        "--folds",
        "--subgroup",
        "--split-by",
        "--bootstrap",
        "--recalibrate",
    },
    "runtime/cluster.py": {"--host", "--allow-unencrypted"},
}


def nodes_below_the_command_line():
    for path in PACKAGE.rglob("*.py"):
        if (name := path.relative_to(PACKAGE)).parts[0] != "cli":
            nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            yield from ((name.as_posix(), node) for node in nodes if node not in docstrings)


def named(kind):
    return {
        node.args[0].value
        for _, node in nodes_below_the_command_line()
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) == kind
        and isinstance(node.args[0], ast.Constant)
    }


def test_no_message_spells_a_flag_by_hand():
    found = {
        (file, flag)
        for file, node in nodes_below_the_command_line()
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        for flag in FLAG.findall(node.value)
        if flag not in BY_HAND.get(file, ()) and file != "errors.py"
    }
    assert not found


def test_whatever_a_message_names_is_in_both_front_ends():
    flags = {flag for command in COMMANDS.values() for p in command.params for flag in p.opts}
    functions = [serve if name == "app" else getattr(evorisk, name) for name in COMMANDS]
    keywords = {key for function in functions for key in signature(function).parameters}
    options = named("Option")
    assert {"keep", "kinds", "split_by"} <= options <= {*keywords, *TableOptions.__annotations__}
    assert {on_command_line(Option(name)) for name in options} <= flags
    assert {"audit"} <= named("Command") <= {*COMMANDS} & {*evorisk.__all__}


@pytest.mark.parametrize(
    ("part", "python", "terminal"),
    [
        (Option("split_by"), "`split_by`", "--split-by"),
        (Option("subgroups"), "`subgroups`", "--subgroup"),
        (Option("folds", 0), "folds=0", "--folds 0"),
        (Option("force", True), "force=True", "--force"),
        (Option("header", False), "header=False", "--no-header"),
        (Option("id", "病历号"), 'id="病历号"', '--id "病历号"'),
        (Option("encoding", "cp1252"), 'encoding="cp1252"', "--encoding cp1252"),
        (Option("drop", ["a", "b"]), 'drop=["a", "b"]', '--drop "a" --drop "b"'),
        (Option("kinds", {"x": "category"}), 'kinds={"x": "category"}', '--kind "x=category"'),
        (Command("audit"), "`evorisk.audit`", "`evorisk audit`"),
    ],
)
def test_each_front_end_has_its_spelling(part, python, terminal):
    assert (in_python(part), on_command_line(part)) == (python, terminal)


@pytest.mark.parametrize("name", ["--keep", "{0} {keep}", 'a "b" `keep` \\ c', "keep=[1]"])
def test_a_columns_name_stays_text(cli, exams, name):
    table = exams[:500].with_columns(exams["Class"][:500].alias(name))
    with pytest.raises(InputError) as caught:
        evorisk.fit(table, target="Class")
    error = caught.value
    assert (error.column, error.options) == (name, (Option("drop", [name]), Option("keep")))
    assert str(error).startswith(f'"{name}" is a leak')
    assert ast.literal_eval(re.search(r"Pass drop=(.*)\. For", str(error))[1]) == [name]
    table.write_parquet("exams.parquet")
    printed = cli("fit", "exams.parquet", "--target", "Class").err
    assert f'Error: "{name}" is a leak' in printed
    assert (
        f'Pass --drop "{name}". For a true measurement that is known beforehand, pass --keep.'
        in printed
    )


def test_an_error_crosses_to_another_process_whole():
    error = NotFoundError("Pass ", Option("keep", ["x"]), ".", column="x")
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.column) == (NotFoundError, 'Pass keep=["x"].', "x")
    assert copy.parts == error.parts


def test_a_files_name_is_put_before_the_options_and_the_column(tmp_path):
    (path := tmp_path / "t.csv").write_text("a;b\n1.234;x\n2.345;y\n")
    with pytest.raises(InputError, match=r"^Cannot read") as caught:
        evorisk.read_table(path)
    assert caught.value.column == "a"
    assert caught.value.options == (Option("decimal", "."), Option("decimal", ","))


def test_assess_names_its_own_keyword(model, exams):
    table = exams.with_columns(pl.col("Waistline") * 10)
    with pytest.raises(InputError, match=r'pass trust=\["Waistline"\]'):
        model.assess(table)
    with pytest.raises(InputError, match=r'pass keep=\["Waistline"\]') as caught:
        evorisk.predict(model, table)
    assert caught.value.column == "Waistline"


def test_a_finding_speaks_python_and_is_written_with_flags(exams, tmp_path):
    waist = np.where(np.arange(600) % 10, exams["Waistline"][:600].to_numpy(), 0)
    table = exams[:600].select("TG", "Class", girth=waist)
    results = evorisk.fit(
        table, target="Class", method="csgp", settings={"generations": 2}, folds=0, out=tmp_path
    )
    (finding,) = (finding for finding in results.findings if finding.topic == "zeros")
    assert finding.options == (Option("missing", {"girth": "0"}),)
    assert finding.message.endswith('pass missing={"girth": "0"}.')
    for name in ("results.json", "report.html"):
        assert "pass --missing" in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"settings": {"max_seconds": -1}}, "max_seconds"),
        ({"settings": {"operators": "foo"}}, "operators"),
        ({"settings": {"monotone": {"BMI": "up"}}}, "monotone"),
        ({"kinds": {"BMI": "foo"}}, "kinds"),
        ({"prices": {"BMI": -1}}, "prices"),
        ({"cost": -1}, "cost"),
        ({"folds": 2.5}, "folds"),
        ({"bootstrap": "3"}, "bootstrap"),
        ({"seed": None}, "seed"),
    ],
)
def test_a_bad_value_is_named_before_the_table_is_looked_for(options, named):
    with pytest.raises(evorisk.InputError) as caught:
        evorisk.fit("absent.csv", target="Class", **options)
    assert [option.name for option in caught.value.options] == [named]


def test_the_terminal_names_a_setting_by_its_flag(cli):
    assert "--time-limit must be" in cli("fit", "a.csv", "--target", "y", "--time-limit", "-1").err
