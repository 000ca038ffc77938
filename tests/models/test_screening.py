import numpy as np
import polars as pl
import pytest
from scipy.special import expit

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
        ({"glucose": "250"}, "outside_range", "glucose 250 is outside 60 to 119"),
        ({"glucose": "5.5"}, "outside_range", "glucose 5.5 is outside"),
        ({"glucose": "TNTC"}, "outside_range", "glucose inf is outside"),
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
        ({"smoker": None}, "smoker is blank, taken as Never", {}),
    ],
)
def test_a_safe_row_is_scored_and_what_was_done_is_noted(screened, cells, note, same_as):
    row = assess(screened, **cells)
    assert (row["status"], row["notes"]) == ("ok", note)
    assert row["risk"] == assess(screened, **same_as)["risk"]


def test_usual_blanks_and_minor_unseen_levels_are_scored_and_named(screened):
    row = assess(screened, hdl="", smoker="Pipe")
    assert row["status"] == "ok"
    assert "hdl is blank, taken as 5" in row["notes"]
    assert 'smoker "Pipe" is not a known level' in row["notes"]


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
    assert set(screened.assess(in_mmol, trust=["hdl"])["status"]) == {"outside_range"}
    with pytest.raises(InputError, match='"smoker" seems to be coded differently'):
        screened.assess(table.with_columns(smoker=1))


def test_one_rare_level_in_fitting_does_not_excuse_unknown_levels():
    smoker = ["yes", "no"] * 200 + ["unknown"]
    cases = [cell == "yes" and i % 3 > 0 for i, cell in enumerate(smoker)]
    model = FormulaClassifier(random_state=0).fit(pl.DataFrame({"smoker": smoker}), cases)
    assert model.assess(pl.DataFrame({"smoker": ["Y"]}))["status"].item() == "missing_inputs"


def test_many_rows_show_other_units_even_at_a_small_factor(screened):
    table = pl.DataFrame([USUAL] * 40).with_columns(glucose=pl.lit(90 * 0.62))
    with pytest.raises(InputError, match="other units"):
        screened.assess(table)
