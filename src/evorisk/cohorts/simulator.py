"""Simulated examination tables, with the columns of Tan and others (2022), Table A1."""

from datetime import date

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Integers

TARGET, ROWS = "Class", 8_787
_GRADES = np.array(["-", "±", "+", "++", "+++", "++++"])
_BLANK_PANELS = {
    ("Body temperature", "Breathing rate"): 0.03,
    ("Left systolic", "Left diastolic"): 0.08,
    ("Waistline",): 0.02,
    ("WBC", "HGB", "PLT"): 0.02,
    ("PRO", "GLU", "KET", "ERY"): 0.04,
    ("Uric acid",): 0.10,
    ("ALT", "AST", "ALB", "TBIL"): 0.02,
    ("CHO", "TG", "LDLC", "HDLC"): 0.015,
}


def simulate(rows: int = ROWS, *, seed: int = 0, with_risk: bool = False) -> pl.DataFrame:
    """Simulate check-ups of older adults. No row is a real person.

    `Class` is 1 for diabetes, drawn with these log odds before any cell is made blank::

        -9.8 + 9 * Waistline / Height + 0.04 * min(age, 72)
        + 0.7 * log(TG / HDLC) + 0.03 * max(Right systolic - 140, 0)
        + 1.2 * (ALT > 30 and BMI > 26) + 2.5 * (GLU is + or more)

    Parameters
    ----------
    with_risk : bool
        Add each person's true risk, as the column `True risk`.

    Examples
    --------
    >>> simulate(100).shape
    (100, 33)
    """
    rng = np.random.default_rng(seed)

    def normal(mean: Floats | float, spread: float) -> Floats:
        return rng.normal(mean, spread, rows)

    def skewed(median: float, shift: Floats | float, spread: float) -> Floats:
        return median * np.exp(normal(shift, spread))

    def grade(shift: Floats | float, cuts: list[float]) -> Integers:
        return np.searchsorted(cuts, normal(shift, 1.0))

    male: Floats = (rng.random(rows) < 0.46).astype(np.float64)
    visit = np.datetime64(date(2016, 1, 1)) + rng.integers(0, 4 * 365, rows)
    birth = np.datetime64(date(1969, 1, 1)) - (53 * 365 * rng.beta(3, 5, rows)).astype(int)
    age = np.floor((visit - birth).astype(float) / 365.25)
    aged, fat, kidney, liver = (age - 70) / 9, normal(0, 1), normal(0, 1), normal(0, 1)
    metabolic = normal(0.55 * fat, 0.83)
    height = normal(157 + 11.5 * male - 1.2 * aged, 5.5).round(1)
    weight = (skewed(25, 0.13 * fat, 0.03) * (height / 100) ** 2).round(1)
    systolic = normal(138 + 4 * aged + 4 * metabolic, 17)
    diastolic = normal(80 + 0.3 * (systolic - 138) - 2 * aged, 8)
    tg = skewed(1.35, 0.3 * metabolic, 0.42).round(2)
    hdl = skewed(1.45, -0.1 * metabolic - 0.1 * male, 0.2).round(2)
    ldl = skewed(3.0, 0.04 * metabolic, 0.26).round(2)
    sugar = grade(0.5 * metabolic, [1.9, 2.1, 2.35, 2.6, 2.9])
    exam = {
        "Body temperature": normal(36.45, 0.22).clip(35.8, 37.3).round(1),
        "Breathing rate": normal(18, 1.4).round(),
        "Pulse rate": normal(73 + 1.5 * metabolic, 9).round(),
        "Right systolic": normal(systolic, 3).round(),
        "Right diastolic": normal(diastolic, 2.5).round(),
        "Left systolic": normal(systolic - 1, 3).round(),
        "Left diastolic": normal(diastolic, 2.5).round(),
        "Height": height,
        "Waistline": normal(85 + 4 * male + 7.5 * fat + 2 * metabolic + aged, 4).round(),
        "Weight": weight,
        "BMI": (weight / (height / 100) ** 2).round(1),
        "WBC": skewed(6, 0.06 * metabolic, 0.23).round(1),
        "HGB": normal(133 + 15 * male - 2 * aged, 11).round(),
        "PLT": skewed(220, -0.08 * male, 0.24).round(),
        "PRO": _GRADES[grade(0.4 * kidney + 0.2 * metabolic, [1.3, 1.75, 2.3, 2.8, 3.3])],
        "GLU": _GRADES[sugar],
        "KET": _GRADES[np.array([0, 2, 3, 4, 5])[grade(0.2 * metabolic, [2.0, 2.6, 3.0, 3.4])]],
        "ERY": _GRADES[np.array([0, 2, 3, 4])[grade(-0.3 * male, [1.1, 1.7, 2.3])]],
        "Uric acid": skewed(290, 0.18 * male + 0.08 * metabolic + 0.08 * kidney, 0.2).round(),
        "SCR": skewed(64, 0.22 * male + 0.04 * aged + 0.15 * kidney, 0.1).round(),
        "BUN": skewed(5.5, 0.05 * aged + 0.15 * kidney, 0.2).round(1),
        "ALT": skewed(19, 0.15 * metabolic + 0.35 * liver + 0.1 * male, 0.22).round(),
        "AST": skewed(21, 0.24 * liver, 0.16).round(),
        "ALB": normal(44.5 - 0.6 * aged, 2.6).round(1),
        "TBIL": skewed(13, 0.12 * male, 0.35).round(1),
        "CHO": normal(ldl + hdl + tg / 2.2, 0.25).round(2),
        "TG": tg,
        "LDLC": ldl,
        "HDLC": hdl,
    }
    log_odds = (
        -9.8
        + 9 * exam["Waistline"] / height
        + 0.04 * np.minimum(age, 72)
        + 0.7 * np.log(tg / hdl)
        + 0.03 * np.maximum(exam["Right systolic"] - 140, 0)
        + 1.2 * ((exam["ALT"] > 30) & (exam["BMI"] > 26))
        + 2.5 * (sugar >= 2)
    )
    risk = 1 / (1 + np.exp(-log_odds))
    table = pl.DataFrame(
        {
            "Sex": np.where(male, "Male", "Female"),
            "Date of birth": birth,
            "Date of physical examination": visit,
            **exam,
            TARGET: (rng.random(rows) < risk).astype(int),
        }
    )
    for panel, share in _BLANK_PANELS.items():
        done = pl.Series(rng.random(rows) >= share)
        table = table.with_columns(pl.when(done).then(name) for name in panel)
    return table.with_columns(pl.Series("True risk", risk)) if with_risk else table
