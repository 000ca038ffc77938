"""`evorisk scores`, and what `fit` and `evaluate` do with scores and with each row's risks."""

from collections.abc import Sequence

import polars as pl

from evorisk.arrays import Integers
from evorisk.catalogue.lookup import Catalogue
from evorisk.catalogue.scores import published_scores
from evorisk.matching.finding import Finder
from evorisk.matching.scores import named_scores, score_values
from evorisk.outcomes.target import Target
from evorisk.validation.against import ScoreRisks, score_risks


def scores() -> pl.DataFrame:
    """List the published scores that `against` takes, with their inputs and sources.

    Examples
    --------
    >>> import evorisk
    >>> evorisk.scores().row(0, named=True)["inputs"]
    'triglycerides (mg/dL), bmi (kg/m2), ggt (U/L), waist (cm)'
    """
    catalogue = Catalogue()

    def with_unit(key: str) -> str:
        return f"{key} ({units[0].name})" if (units := catalogue[key].units) else key

    return pl.DataFrame(
        {
            "name": name,
            "title": score.title,
            "predicts": score.predicts,
            "gives": "a risk" if score.is_risk else "points",
            "inputs": ", ".join(map(with_unit, score.inputs)),
            "source": score.source,
        }
        for name, score in published_scores().items()
    )


def risks_of_scores(
    against: Sequence[str],
    finder: Finder,
    target: Target,
    plan: Integers,
    prevalence: float | None,
) -> list[ScoreRisks]:
    return [
        score_risks(score_values(name, score, finder), target, plan, prevalence)
        for name, score in named_scores(against).items()
    ]
