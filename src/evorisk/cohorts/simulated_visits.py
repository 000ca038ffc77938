"""A simulated check-up centre, as its laboratory would export it: a row for each result."""

from datetime import date

import numpy as np
import polars as pl

from evorisk.arrays import Floats

PEOPLE = 4_000
_OPENED, _YEARS = np.datetime64(date(2006, 1, 1)), 18
_NOT_DONE = 0.03


def simulate_visits(people: int = PEOPLE, *, seed: int = 0) -> pl.DataFrame:
    """Simulate 18 years of about yearly check-ups. No row is a real person.

    People join at any time in the first ten years, and a twentieth leave each year. Fasting
    glucose and HbA1c drift upward, the faster with obesity, high triglycerides, age and a family
    history. Smoking, uric acid and sex have no effect of their own.

    Examples
    --------
    >>> simulate_visits(10).columns[-4:]
    ['date', 'test', 'result', 'unit']
    """
    rng = np.random.default_rng(seed)

    def each_person(mean: Floats | float, spread: float) -> Floats:
        return rng.normal(mean, spread, (people, 1))

    def each_visit(mean: Floats, spread: float) -> Floats:
        return rng.normal(mean, spread, (people, _YEARS))

    male, family, smokes = (rng.random((people, 1)) < share for share in (0.55, 0.25, 0.2))
    age, fat = rng.uniform(30, 65, (people, 1)), each_person(0, 1)
    lipids = each_person(0.45 * fat, 0.9)
    years = np.arange(_YEARS) + rng.uniform(0, 0.3, (people, _YEARS))
    joined, stay = rng.uniform(0, 10, (people, 1)), rng.exponential(20, (people, 1))
    pace = each_person(0.45 * fat + 0.25 * lipids + 0.5 * family + 0.02 * (age - 50), 0.55)
    glucose = each_person(5.1 + 0.1 * fat, 0.35) + 0.04 * np.exp(pace) * years
    results = {
        ("glucose", "mmol/L", 1): each_visit(glucose, 0.2),
        ("HbA1c", "%", 1): each_visit(each_person(2.6, 0.15) + 0.52 * glucose, 0.1),
        ("BMI", "kg/m2", 1): 24.5 * np.exp(each_visit(0.13 * fat, 0.015)),
        ("triglycerides", "mmol/L", 2): 1.3 * np.exp(each_visit(0.42 * lipids, 0.18)),
        ("HDL", "mmol/L", 2): 1.4 * np.exp(each_visit(each_person(-0.1 * lipids, 0.17), 0.06)),
        ("uric acid", "umol/L", 0): each_visit(each_person(280 + 70 * male + 15 * fat, 45), 20),
    }

    born, seen = (_OPENED + (365.25 * t).astype(int) for t in (joined - age, joined + years))
    came = (years < stay) & (joined + years < _YEARS)
    person = np.nonzero(came)[0]
    visits = pl.DataFrame(
        {
            "patient": [f"P{number + 1:05}" for number in person],
            "sex": np.where(male, "Male", "Female")[person, 0],
            "date of birth": born[person, 0],
            "family history": np.where(family, "Yes", "No")[person, 0],
            "smoker": np.where(smokes, "Yes", "No")[person, 0],
            "date": seen[came],
        }
    )
    rows = (
        visits.with_columns(
            test=pl.lit(test), result=values[came].round(digits), unit=pl.lit(unit)
        ).filter(rng.random(len(person)) >= _NOT_DONE)
        for (test, unit, digits), values in results.items()
    )
    return pl.concat(rows).sort("date", "patient", maintain_order=True)
