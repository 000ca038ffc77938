"""Whatever goes wrong, no file is left damaged and no result is wrong."""

import gzip
import io
import json
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import evorisk
from evorisk.columns.column import all_inputs
from evorisk.expressions.programs import evaluate
from evorisk.files import write_files
from evorisk.models.formula.constraints import Constraints
from evorisk.tables.writing import to_xlsx

FIXTURES = Path(__file__).parent / "storage" / "models"
NAMES = ("a", "b", "c")


def python(code, folder, **options):
    return subprocess.run(
        [sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, **options
    )


@pytest.mark.parametrize(("function", "call"), [("fsync", 2), ("replace", 1), ("replace", 2)])
def test_a_killed_process_leaves_only_whole_files_of_one_run(tmp_path, function, call):
    write_files({tmp_path / name: b"old" for name in NAMES}, force=False)
    code = f"""
import itertools, os, pathlib, evorisk.files
real, calls = os.{function}, itertools.count(1)
os.{function} = lambda *a: os.kill(os.getpid(), 9) if next(calls) == {call} else real(*a)
evorisk.files.write_files({{pathlib.Path(name): b"new" for name in {NAMES}}}, force=True)"""
    assert python(code, tmp_path).returncode == -9
    assert {path.read_bytes() for path in tmp_path.glob("[abc]")} in ({b"old"}, {b"new"})
    write_files({tmp_path / name: b"again" for name in NAMES}, force=True)  # No lock is stuck.


@pytest.mark.parametrize("force", [False, True])
def test_runs_into_one_folder_never_mix_their_files(tmp_path, force):
    def write(run):
        with suppress(evorisk.InputError):
            write_files({tmp_path / name: bytes([run]) * 9_999 for name in NAMES}, force=force)
            return True

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(write, range(40))).count(True) == (40 if force else 1)
    assert len({(tmp_path / name).read_bytes() for name in NAMES}) == 1
    assert not list(tmp_path.glob("*.part"))


def test_a_full_disk_gives_one_message_and_keeps_the_old_file(tmp_path, exams):
    exams.write_csv(tmp_path / "exams.csv")
    (tmp_path / "risks.csv").write_text("old")
    cap = (
        "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (20_000,) * 2); import evorisk.__main__"
    )
    command = [
        sys.executable,
        "-B",
        "-c",
        cap,
        "predict",
        FIXTURES / "formula.evorisk",
        "exams.csv",
    ]
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True}
    with (tmp_path / "piped").open("wb") as piped:
        for more in (["--out", "risks.csv", "--force"], []):
            done = subprocess.run([*command, *more], stdout=piped, **options)
            assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert (tmp_path / "risks.csv").read_text() == "old"
    assert not list(tmp_path.glob("*.part"))


def test_with_no_folder_to_cache_in_a_kernel_still_runs_and_says_that_it_compiles(tmp_path):
    code = """
import numpy as np, numba.core.caching as caching
def refuse(self): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
from evorisk.models.csga.fitness import sums_by_bin
print(sums_by_bin(np.array([[0, 1, 1]], np.uint8), np.ones(3), 2))"""
    done = python(code, tmp_path, env=os.environ | {"HOME": os.devnull})
    assert (done.stdout, done.stderr) == (
        "[[1. 2.]]\n",
        "Compiling the parts that this install has not used yet...\n",
    )


EDITS = st.lists(
    st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 9), st.binary(max_size=3)),
    max_size=3,
)
FUZZ = settings(max_examples=60, suppress_health_check=list(HealthCheck))


def altered(data, edits, kept):
    for place, length, new in edits:
        start = int(place * len(data))
        data = data[:start] + new + data[start + length % 4 :]
    return data[: int(kept * len(data))]


@pytest.fixture(scope="module")
def saved(exams):
    table, parquet = (
        exams[:30]["Sex", "Date of birth", "GLU", "TG"].cast({"Date of birth": str}),
        io.BytesIO(),
    )
    table.write_parquet(parquet)
    text = table.write_csv().encode()
    arff = b"@relation r\n@attribute a numeric\n@attribute b {x,y}\n@data\n1,x\n?,'y'\n"
    return {
        ".csv": text,
        ".csv.gz": gzip.compress(text, mtime=0),
        ".xlsx": to_xlsx(table),
        ".parquet": parquet.getvalue(),
        ".arff": arff,
    }


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".xlsx", ".parquet", ".arff"])
@FUZZ
@given(edits=EDITS, kept=st.just(1) | st.floats(0, 1))
def test_an_altered_table_gives_a_table_or_our_error(saved, tmp_path, suffix, edits, kept):
    (path := tmp_path / f"exams{suffix}").write_bytes(altered(saved[suffix], edits, kept))
    with suppress(evorisk.InputError):
        assert evorisk.audit(path).rows == evorisk.read_table(path).height > 0


@FUZZ
@given(
    st.lists(
        st.sampled_from(
            [
                *"()+-*/<>,`\"'. \n\\\0",
                "**",
                "<=",
                "==",
                " and ",
                "2",
                "1e999",
                "log",
                "max",
                "blank",
                "TG",
                "BMI",
                "Sex",
                '"Male"',
            ]
        ),
        max_size=4,
    ),
    st.integers(0, 60),
    st.integers(0, 9),
)
def test_an_altered_term_gives_a_finite_program_or_our_error(model, pieces, place, length):
    text = 'log(TG / `HDLC`) * (Sex == "Male" and BMI > 25) + max(ALT, 30)'
    estimator = evorisk.FormulaClassifier(
        terms=[text[:place] + "".join(pieces) + text[place + length :]]
    )
    with suppress(evorisk.InputError):
        (term,) = Constraints(estimator, model.columns_).given
        assert np.isfinite(
            evaluate(term, np.array([e.range for e in all_inputs(model.columns_)]))
        ).all()


def places_in(value):
    items = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, item in list(items)[:12] if isinstance(value, list) else items:
        yield value, key
        yield from places_in(item)


@pytest.mark.parametrize("method", ["formula", "csgp", "csga", "stacking"])
@FUZZ
@given(
    place=st.integers(0, 10**6),
    new=st.sampled_from([None, -1, 0, 1e308, 10**30, "", "TG", [], [1], {}, True, "delete"]),
)
def test_an_altered_model_gives_risks_or_our_error(tmp_path, exams, method, place, new):
    with zipfile.ZipFile(FIXTURES / f"{method}.evorisk") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    places = list(places_in(contents := json.loads(members["model.json"])))
    holder, key = places[place * 7_919 % len(places)]
    if new == "delete":
        del holder[key]
    else:
        holder[key] = new
    with zipfile.ZipFile(tmp_path / "altered", "w") as archive:
        for name, data in (members | {"model.json": json.dumps(contents)}).items():
            archive.writestr(name, data)
    with suppress(evorisk.InputError), np.errstate(all="ignore"):
        model = evorisk.load(tmp_path / "altered")
        assert str(evorisk.show(model).provenance)
        assert model.assess(exams[:4])["risk"].drop_nulls().is_between(0, 1).all()


@pytest.mark.parametrize(
    "step", ["models.readable_classifier.importance_of", "workflows.fitting.describe_cohort"]
)
def test_ctrl_c_after_the_search_loses_no_model(exams, tmp_path, monkeypatch, step):
    step, presses = f"evorisk.{step}", [KeyboardInterrupt]
    work = resolve_name(step)

    def interrupted_once(*arguments):
        if presses:
            raise presses.pop()
        return work(*arguments)

    monkeypatch.setattr(step, interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        evorisk.fit(exams[:500], target="Class", method="csgp", cost=9, folds=0, out=tmp_path)
    assert evorisk.load(tmp_path / "model.evorisk").importance_
    assert (tmp_path / "report.html").exists()


def test_the_fit_that_compiles_gives_the_model_that_later_ones_do(tmp_path):
    code = """
import evorisk
table = evorisk.simulate(40_000)
model = evorisk.CSGPClassifier(cost_ratio=5, random_state=0)
print(model.fit(table.drop("Class"), table["Class"]).record_.median_cost)"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (python(code, tmp_path, env=environment) for _ in range(2))
    assert ("Compiling" in first.stderr, second.stderr) == (True, "")
    assert first.stdout == second.stdout != ""
