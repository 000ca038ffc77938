import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

import evorisk
from evorisk import FormulaClassifier, InputError, UnreliableRiskWarning

USUAL = {"glucose": "90", "hdl": "50", "smoker": "Never"}


@pytest.fixture(scope="module")
def screened():
    rng = np.random.default_rng(0)
    glucose, hdl = rng.integers(70, 110, 4_000), rng.integers(30, 81, 4_000)
    smoker = rng.choice(["Never", "Former", "Current"], 4_000, p=[0.6, 0.2, 0.2])
    cases = rng.random(4_000) < expit((glucose - 95) / 6 - (hdl - 55) / 30 + (smoker == "Current"))
    hdl = np.where(rng.random(4_000) < 0.1, np.nan, hdl)
    table = pl.DataFrame({"glucose": glucose, "hdl": hdl, "smoker": smoker})
    return FormulaClassifier(random_state=0).fit(table, cases)


def assess(model, **cells):
    return model.assess(pl.DataFrame([USUAL | cells])).row(0, named=True)


@pytest.mark.parametrize(
    ("cells", "status", "note"),
    [
        ({"smoker": "Pipe"}, "missing_inputs", 'smoker "Pipe" is not a known level'),
        ({"glucose": "30"}, "check_unit", "glucose 30 is unusual in mg/dL: is its unit mmol/L?"),
        ({"glucose": "2"}, "outside_range", "glucose 2 is outside"),
        ({"glucose": "n/a"}, "missing_inputs", "glucose is blank"),
        (dict.fromkeys(USUAL), "missing_inputs", "smoker is blank"),
        ({"hdl": "haemolysed"}, "unreadable", 'hdl "haemolysed" cannot be read'),
    ],
)
def test_an_unsafe_row_gets_a_status_and_no_risk(screened, cells, status, note):
    row = assess(screened, **cells)
    assert (row["risk"], row["high_risk"], row["status"]) == (None, None, status)
    assert note in row["notes"]


@pytest.mark.parametrize(
    ("cells", "note", "same_as"),
    [
        ({"smoker": " NEVER "}, None, {}),
        ({"glucose": "115"}, "glucose 115 is taken as 109", {"glucose": "109"}),
    ],
)
def test_a_safe_row_is_scored_and_what_was_done_is_noted(screened, cells, note, same_as):
    row = assess(screened, **cells)
    assert (row["status"], row["notes"]) == ("ok", note)
    assert row["risk"] == assess(screened, **same_as)["risk"]


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ({"hdl": "0"}, r"hdl 0 is not possible, taken as [\d.]+"),
        ({"glucose": "50000"}, r"glucose 50000 is outside .*, and is not possible"),
        ({"glucose": "5 mmol/L"}, r"glucose 5 is converted to 90\.0\d* mg/dL"),
    ],
)
def test_predict_notes_a_value_that_was_not_possible_or_was_converted(screened, cells, note):
    table = pl.DataFrame([USUAL | cells, USUAL])
    noted, plain = evorisk.predict(screened, table).table["notes"]
    assert re.fullmatch(note, noted)
    assert plain is None
    assert noted in screened.assess(table)["notes"][0]


def test_the_note_on_a_blank_gives_what_it_is_taken_as(screened):
    assert assess(screened, smoker=None)["notes"] == "smoker is blank, taken as a mix of its levels"
    row = assess(screened, hdl=None)
    taken = row["notes"].removeprefix("hdl is blank, taken as ")
    assert row["risk"] == assess(screened, hdl=taken)["risk"]


@pytest.mark.parametrize(
    ("cells", "flag"),
    [
        ({"glucose": "400"}, 1),
        ({"glucose": "TNTC"}, 1),
        ({"glucose": "109", "hdl": "9"}, 1),
        ({"glucose": "109", "hdl": "300"}, None),  # high risk, but that side lowers it
        ({"glucose": "109", "hdl": "-1.1"}, None),  # no one has these
        ({"glucose": "50000"}, None),
        ({"glucose": "2000"}, 1),
        ({"glucose": "400", "hdl": "-1.1"}, 1),  # the other value is a true extreme
        ({"glucose": "70", "hdl": "9"}, None),  # that side raises it, but not to a high risk
    ],
)
def test_the_sickest_are_flagged_although_they_get_no_risk(screened, cells, flag):
    row = assess(screened, **cells)
    assert (row["risk"], row["high_risk"], row["status"]) == (None, flag, "outside_range")


def test_one_usual_blank_is_scored_and_named(screened):
    row = assess(screened, hdl="")
    assert row["status"] == "ok"
    assert "hdl is blank, taken as 5" in row["notes"]


def test_an_unknown_level_is_scored_only_as_a_rare_one_that_is_like_no_other():
    rng = np.random.default_rng(0)
    jobs = [*rng.choice(["Farmer", "Clerk"], 580), *(f"trade {c}" for c in "abcdefghij" * 2)]
    cases = rng.random(600) < np.where(np.array(jobs) == "Farmer", 0.7, 0.2)
    model = FormulaClassifier(random_state=0).fit(pl.DataFrame({"job": jobs}), cases)
    found = model.assess(pl.DataFrame({"job": ["Diver", "F", "farmer-retired", "2", "Clerk"]}))
    assert found["status"].to_list() == ["ok", *["missing_inputs"] * 3, "ok"]
    assert "counts as a rare one" in found["notes"][0]
    with pytest.raises(InputError, match='"job" has "Diver" in 20 rows'):
        model.assess(pl.DataFrame({"job": ["Diver"] * 20 + ["Clerk"] * 80}))


@pytest.fixture(scope="module")
def panel():
    """Eight tests, each blank now and then. A blank in the last is itself a sign."""
    rng = np.random.default_rng(0)
    values, blank = rng.normal(50, 5, (8, 6_000)).round(1), rng.random((8, 6_000)) < 0.04
    cases = rng.random(6_000) < expit((values - 50).sum(axis=0) / 10 + 2 * blank[7] - 1)
    table = pl.DataFrame(dict(zip("abcdefgh", np.where(blank, np.nan, values), strict=True)))
    return FormulaClassifier(generations=0, informative_blanks=True).fit(
        table, cases
    ), table.fill_nan(None)


def blanked(table, names):
    return table.with_columns(pl.lit(None, pl.Float64).alias(name) for name in names)


def test_a_row_may_lack_only_about_as_much_as_fitted_rows_did(panel):
    model, table = panel
    assert (model.assess(table)["status"] == "ok").mean() > 0.99
    patient = table.drop_nulls().head(1)
    found = [
        model.assess(blanked(patient, names))["status"].item() for names in ("a", "ab", "abcde")
    ]
    assert found == ["ok", "ok", "missing_inputs"]


def test_one_blank_is_scored_unless_it_is_most_of_the_model():
    rng = np.random.default_rng(0)
    table = pl.DataFrame({name: rng.normal(50, 5, 2_000).round(1) for name in "abc"})
    cases = rng.random(2_000) < expit((table.sum_horizontal().to_numpy() - 150) / 5)
    model = FormulaClassifier(generations=0).fit(table, cases)
    assert model.importance_["a"] > 0.3
    found = [model.assess(blanked(table[0], names))["status"].item() for names in ("a", "ab")]
    assert found == ["ok", "missing_inputs"]


def test_a_usual_column_that_is_empty_in_thirty_rows_stops_the_table(panel):
    model, table = panel
    with pytest.raises(InputError, match=r'All 30 rows are blank in "[ac]", "[ac]"'):
        model.assess(blanked(table[:30], "ac"))
    assert model.assess(blanked(table[:29], "a"))["risk"].count() > 25


def test_a_column_that_is_empty_in_one_piece_only_stops_nothing(panel, tmp_path, monkeypatch):
    monkeypatch.setattr("evorisk.tables.pieces.LETTERS", 20_000)
    model, table = panel
    pl.concat([blanked(table[:2_000], "a"), table[2_000:]]).write_csv(tmp_path / "t.csv")
    found = evorisk.predict(model, tmp_path / "t.csv").table
    assert found["row"].to_list() == list(range(2, 6_002))


def test_the_note_on_a_blank_says_what_the_blank_itself_does(panel):
    model, table = panel
    weight = next(term.weight for label, term in model.additive_.labelled if label == "blank(h)")
    note = model.assess(blanked(table.drop_nulls().head(1), "h"))["notes"].item()
    assert f"blank(h) itself multiplies the odds by {np.exp(weight):.2g}" in note
    assert "and the blank itself moves the risk" in evorisk.export(model, "html")


@pytest.mark.parametrize("second", ["glucose", "GLUCOSE "])
def test_two_columns_with_a_header_that_the_model_uses_stop_it(screened, tmp_path, second):
    (path := tmp_path / "t.csv").write_text(f"glucose,hdl,smoker,{second}\n80,50,Never,105\n")
    with pytest.raises(InputError, match=r'2 columns .* "glucose", "(glucose \(2\)|GLUCOSE)"'):
        evorisk.predict(screened, path)
    with pytest.raises(InputError, match="2 columns"):
        screened.assess(pd.read_csv(path))
    path.write_text("glucose,hdl,smoker,note,note\n80,50,Never,a,b\n")
    assert evorisk.predict(screened, path).counts["ok"] == 1


def test_predict_proba_scores_unsafe_rows_and_warns_once_with_their_count(screened):
    table = pl.DataFrame([USUAL, USUAL | {"glucose": "250"}, USUAL | {"hdl": "x"}])
    with pytest.warns(UnreliableRiskWarning, match="2 of 3 rows") as caught:
        assert np.isfinite(screened.predict_proba(table)).all()
    assert len(caught) == 1


def test_a_column_in_other_units_or_codes_is_refused_by_name(screened):
    table = pl.DataFrame([USUAL] * 6)
    in_mmol = table.with_columns(hdl=pl.lit(1.3))
    with pytest.raises(InputError, match='"hdl" seems to be in other units'):
        screened.assess(in_mmol)
    assert set(screened.assess(in_mmol, trust=["hdl"])["status"]) == {"check_unit"}
    with pytest.raises(InputError, match='"smoker" is coded "1"'):
        screened.assess(table.with_columns(smoker=1))
    with pytest.raises(InputError, match='"smoker" seems to be coded differently'):
        screened.assess(table.with_columns(smoker=pl.lit("S")))


def test_one_rare_level_in_fitting_does_not_excuse_unknown_levels():
    smoker = ["yes", "no"] * 200 + ["unknown"]
    cases = [cell == "yes" and i % 3 > 0 for i, cell in enumerate(smoker)]
    model = FormulaClassifier(random_state=0).fit(pl.DataFrame({"smoker": smoker}), cases)
    assert model.assess(pl.DataFrame({"smoker": ["Y"]}))["status"].item() == "missing_inputs"


def test_many_rows_show_other_units_even_at_a_small_factor(screened):
    table = pl.DataFrame([USUAL] * 40).with_columns(glucose=pl.lit(90 * 0.62))
    with pytest.raises(InputError, match="other units"):
        screened.assess(table)
