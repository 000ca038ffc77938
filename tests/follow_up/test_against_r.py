"""Every estimator of follow-up, held against R's survival, cmprsk and riskRegression."""

import subprocess

import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk.glm.newton import fit_weights
from evorisk.glm.odds import risks_of, risks_of_hazards
from evorisk.learning.hazards import baseline_shift, hazard_loss
from evorisk.metrics.held_out import held_out
from evorisk.metrics.intervals import standard_error
from evorisk.outcomes.follow_up import EVENT, FollowUp
from evorisk.outcomes.target import Target
from evorisk.validation.over_time.proportionality import proportionality
from evorisk.validation.statistics import statistics

SCRIPT = """
suppressMessages({library(survival); library(cmprsk); library(riskRegression); library(prodlim)})
d <- read.csv("rows.csv")
h <- d$horizon[1]
say <- function(name, values) cat(name, format(values, digits = 12), "\\n")
say("incidence", timepoints(cuminc(d$time, d$end), c(h / 2, h))$est["1 1", ])
s <- Score(list(d$risk), Hist(time, end) ~ 1, d, times = h, cause = 1, null.model = FALSE,
           conservative = TRUE)
say("auc", c(s$AUC$score$AUC, s$AUC$score$se))
say("brier", s$Brier$score$Brier)
d$case <- d$end == 1 & d$time <= h
d$cut <- pmin(d$time, h)
d$rival <- ifelse(d$end == 2, h + 1, d$cut)
say("harrell", concordance(Surv(rival, case) ~ risk, d, reverse = TRUE)$concordance)
fit <- coxph(Surv(cut, case) ~ a + b, d, weights = weight, ties = "breslow", robust = FALSE)
say("cox", coef(fit))
say("risks", 1 - summary(survfit(fit, d[1:5, ], ctype = 1, stype = 2), times = h)$surv)
plain <- coxph(Surv(cut, case) ~ a + b, d, ties = "breslow")
say("plain", coef(plain))
say("proportional", cox.zph(plain, "rank")$table[1:2, "p"])
"""


def simulated(centre, seed, steps):
    """Times are rounded up to `steps` in a year, so that few steps give many ties."""
    table = centre(1_500, seed).table
    return table.select(
        time=(pl.col("years") * steps).ceil().clip(1),
        end=pl.col("ill") + 2 * pl.col("died"),
        a="age",
        b="marker",
        horizon=5.0 * steps,
    )


@pytest.fixture(scope="module", params=["untied", "tied", "mgus2"])
def rows(request, centre):
    if request.param == "mgus2":
        table = evorisk.read_table(request.getfixturevalue("data") / "followup/mgus2.csv")
        table = table.drop_nulls("mspike").select(
            time=pl.col("ptime").cast(pl.Float64),
            end=pl.when(pl.col("pstat") == 1).then(1).otherwise(2 * pl.col("death")),
            a="age",
            b="mspike",
            horizon=120.0,
        )
    else:
        table = simulated(centre, 1, 1_000 if request.param == "untied" else 4)
    b = table["b"].to_numpy()
    return table.with_columns(
        risk=risks_of(b - b.mean() - 2).round(3),
        weight=np.random.default_rng(0).uniform(0.5, 2, len(table)),
    )


@pytest.fixture(scope="module")
def r(rows, program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    rows.write_csv(folder / "rows.csv")
    (folder / "peer.R").write_text(SCRIPT)
    done = subprocess.run(
        [program("Rscript"), "peer.R"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return {
        name: list(map(float, rest)) for name, *rest in map(str.split, done.stdout.splitlines())
    }


def target_of(rows, weights=None):
    follow_up = FollowUp(rows["time"].to_numpy(), rows["end"].to_numpy(), rows["horizon"][0])
    return Target.of(follow_up.ended_by(EVENT), None, weights, follow_up)


def test_the_cumulative_incidence_is_cmprsks(rows, r):
    target = target_of(rows)
    times = target.follow_up.horizon * np.array([0.5, 1])
    assert target.follow_up.incidence(target.weights, times) == pytest.approx(r["incidence"])
    assert target.prevalence == pytest.approx(r["incidence"][1])


def test_the_figures_at_the_horizon_are_rs(rows, r):
    held = held_out(target_of(rows))
    found = statistics(held, rows["risk"].to_numpy())
    assert found["auc"].value == pytest.approx(r["auc"][0])
    assert standard_error(held, found["auc"].influences) == pytest.approx(r["auc"][1], rel=0.03)
    assert found["brier"].value == pytest.approx(r["brier"][0])
    assert found["harrell_c"].value == pytest.approx(r["harrell"][0])


def test_the_hazards_are_coxphs_with_weights(rows, r):
    target = target_of(rows, rows["weight"].to_numpy())
    inputs = rows["a", "b"].to_numpy().T
    design = np.vstack([np.ones(len(rows)), inputs - inputs.mean(axis=1, keepdims=True)])
    weights = np.zeros(3)
    for _ in range(30):
        weights = fit_weights(design, hazard_loss(target, weights @ design), weights, 1e-9).weights
    assert weights[1:] == pytest.approx(r["cox"], abs=1e-4)
    scores = np.array(r["cox"]) @ inputs
    risks = risks_of_hazards(scores + baseline_shift(target, scores))
    assert risks[:5] == pytest.approx(r["risks"])


def test_proportionality_is_cox_zphs(rows, r):
    target, lines = target_of(rows), (rows["a", "b"].to_numpy() * r["plain"]).T
    found = proportionality(target.follow_up, lines, target.weights)
    assert found == pytest.approx(r["proportional"], abs=1e-6)
