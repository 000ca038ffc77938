import numpy as np
import polars as pl
import pytest
from scipy.special import logit

import evorisk


def test_the_table_is_seeded_and_looks_like_examinations():
    table = evorisk.simulate()
    assert table.height == 8_787
    assert table.equals(evorisk.simulate())
    assert not table.equals(evorisk.simulate(seed=1))
    assert table.select(pl.corr("BMI", "Waistline")).item() > 0.6
    assert table.select(pl.corr("TG", "HDLC")).item() < -0.1
    assert 0.05 < table["Uric acid"].null_count() / table.height < 0.15


def test_outcomes_follow_the_documented_risk():
    table = evorisk.simulate(20_000, with_risk=True).drop_nulls()
    age = (table["Date of physical examination"] - table["Date of birth"]).dt.total_days() // 365.25
    documented = (
        -9.8
        + 9 * table["Waistline"] / table["Height"]
        + 0.04 * age.clip(upper_bound=72)
        + 0.7 * (table["TG"] / table["HDLC"]).log()
        + 0.03 * (table["Right systolic"] - 140).clip(0)
        + 1.2 * ((table["ALT"] > 30) & (table["BMI"] > 26)).cast(float)
        + 2.5 * table["GLU"].str.starts_with("+").cast(float)
    )
    np.testing.assert_allclose(logit(table["True risk"].to_numpy()), documented, atol=1e-9)
    assert table["Class"].mean() == pytest.approx(table["True risk"].mean(), abs=0.01)


def test_a_simulated_centre_gives_a_cohort_in_which_the_obese_fall_ill_more(cli):
    assert cli("simulate", "--visits", "--rows", 1_500, "--out", "results.xlsx").code == 0
    columns = {"id": "patient", "date": "date", "test": "test", "value": "result"}
    built = evorisk.cohort("results.xlsx", incident="glucose >= 7", **columns)
    ill = dict(built.table.group_by(pl.col("BMI") > 27).agg(pl.mean("event")).rows())
    assert built.clashes == []
    assert ill[True] > 3 * ill[False] > 0
