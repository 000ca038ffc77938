import io
import json
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evorisk
from evorisk import InputError
from evorisk.storage.model_file import to_bytes


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("storage") / "model.evorisk"
    evorisk.save(model, path)
    return path


def rewritten(saved, folder, change):
    content = json.loads(zipfile.ZipFile(saved).read("model.json"))
    change(content)
    with zipfile.ZipFile(folder / "changed.evorisk", "w") as archive:
        archive.writestr("model.json", json.dumps(content))
    return folder / "changed.evorisk"


def test_a_loaded_model_is_the_saved_one(model, saved, exams):
    loaded = evorisk.load(saved)
    assert loaded.assess(exams).equals(model.assess(exams))
    assert loaded.formula_ == model.formula_
    for name in ("formulas_", "columns_", "provenance_", "threshold_", "n_features_in_"):
        assert getattr(loaded, name) == getattr(model, name)
    assert loaded.get_params() == model.get_params()
    assert to_bytes(loaded) == saved.read_bytes()


@pytest.mark.parametrize("labels", [("no", "yes"), (False, True), (0.0, 1.0), (0, 1)])
def test_labels_and_unnamed_columns_survive(tmp_path, labels):
    x = np.arange(100.0)[:, None] / 7
    model = evorisk.FormulaClassifier(random_state=np.random.RandomState(0), max_terms=np.int64(2))
    evorisk.save(model.fit(x, np.repeat(labels, 50)), tmp_path / "m")
    predicted = evorisk.load(tmp_path / "m").predict(x[[0, -1]]).tolist()
    assert (predicted, type(predicted[0])) == (list(labels), type(labels[0]))


def test_an_existing_file_is_replaced_only_by_force(model, tmp_path):
    (path := tmp_path / "m").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        evorisk.save(model, path)
    assert path.read_text() == "mine"
    evorisk.save(model, path, force=True)
    assert evorisk.load(path).n_terms_ == model.n_terms_


def test_a_newer_format_is_refused_by_name(saved, tmp_path):
    path = rewritten(saved, tmp_path, lambda m: m.update(format=99, version="7.1", columns=None))
    with pytest.raises(InputError, match=r"newer format 99, from evorisk 7\.1"):
        evorisk.load(path)


@pytest.mark.parametrize(
    "program",
    [
        [],
        [["log", 0]],
        [["input", 9_999]],
        [["input", 0.5]],
        [["system", 0]],
        [["input", 0], ["log", 0]],
        [["input", 0], *[["sqrt", 0]] * 1_000],
    ],
)
def test_a_term_that_cannot_be_evaluated_is_refused(saved, tmp_path, program):
    def change(content):
        content["formulas"][-1]["terms"][0] = {"weight": 1.0, "program": program}

    with pytest.raises(InputError, match="damaged"):
        evorisk.load(rewritten(saved, tmp_path, change))


@pytest.mark.parametrize(
    "damage",
    [
        lambda formula: next(t for t in formula["terms"] if "points" in t)["points"].reverse(),
        lambda formula: next(t for t in formula["terms"] if "points" in t).update(along=[]),
        lambda formula: formula["terms"][0].update(kind="category", points=[]),
        lambda formula: formula["fills"][0].update(value=1e9),
        lambda formula: formula["fills"][0].update(input=9_999),
        lambda formula: formula["fills"][0].update(
            estimate={"source": -1, "intercept": 0, "slope": 1}
        ),
    ],
)
def test_an_unsound_curve_or_fill_is_refused(saved, tmp_path, damage):
    with pytest.raises(InputError, match="damaged"):
        evorisk.load(rewritten(saved, tmp_path, lambda content: damage(content["formulas"][-1])))


def test_an_oversized_model_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "m", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", bytes(257 * 2**20))
    with pytest.raises(InputError, match="limit of 256 MiB"):
        evorisk.load(tmp_path / "m")


@given(st.floats(0, 0.9999), st.integers(1, 255), st.booleans())
def test_damaged_bytes_give_our_error_or_the_same_model(model, saved, place, flip, truncate):
    data = bytearray(saved.read_bytes())
    position = int(place * len(data))
    data[position] ^= flip
    (path := saved.with_name("damaged")).write_bytes(data[:position] if truncate else data)
    try:
        formula = evorisk.load(path).formula_
    except InputError:
        return
    assert formula == model.formula_


def test_no_output_holds_an_id_a_name_or_a_rare_cell(tmp_path, exams):
    table = exams[:600].with_columns(
        mrn=pl.format("SECRET{}", pl.int_range(600) // 6),
        carer=pl.when(pl.int_range(600) < 6).then(pl.lit("Secret Carer")).otherwise("Sex"),
        name=pl.format("Secret {}", pl.int_range(600) // 6),
        TG=pl.when(pl.int_range(600) == 0).then(pl.lit("secret")).otherwise(pl.col("TG").cast(str)),
        Height=pl.when(pl.int_range(600) == 1).then(9876.5).otherwise("Height"),
    )
    evorisk.fit(table, target="Class", id="mrn", folds=2, out=tmp_path)
    stored = zipfile.ZipFile(tmp_path / "model.evorisk").read("model.json").decode()
    for text in (stored, *((tmp_path / n).read_text() for n in ("report.html", "results.json"))):
        assert "secret" not in text.lower()
        assert "9876.5" not in text


@pytest.mark.parametrize(
    "spoil",
    [lambda a: a[:-1], lambda a: a * np.nan, lambda a: a.astype(str), lambda a: a.astype(object)],
    ids=["short", "blank", "text", "pickled"],
)
@pytest.mark.parametrize("member", [f"{place}.npy" for place in range(7)])
def test_a_stack_with_a_wrong_array_is_refused(stack, tmp_path, member, spoil):
    original = zipfile.ZipFile(io.BytesIO(to_bytes(stack)))
    np.save(array := io.BytesIO(), spoil(np.load(io.BytesIO(original.read(member)))))
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        for name in original.namelist():
            archive.writestr(name, array.getvalue() if name == member else original.read(name))
    with pytest.raises(InputError, match="damaged"):
        evorisk.load(tmp_path / "m")
