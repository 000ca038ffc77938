"""The report's first screen: what a doctor needs to know of the model."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from evorisk.errors import listed
from evorisk.reports.masking import counted
from evorisk.reports.summary import cost_sentence
from evorisk.reports.wording import METHODS, plural, shown
from evorisk.studies.findings import Finding
from evorisk.studies.performance import Summary
from evorisk.studies.results import Results

_RIVALS = {"logistic": "logistic regression", "spline_logistic": "a spline logistic model"}
_MANY_CELLS = 0.01
_MOST_DOUBTS, _MOST_LINES = 3, 10


@dataclass(frozen=True)
class Thousand:
    """What becomes of 1,000 people, or of more if the disease is too rare to show among them."""

    people: int
    found: int
    missed: int
    alarms: int

    @classmethod
    def of(cls, summary: Summary) -> "Thousand":
        people = next((n for n in (1_000, 10_000) if n * summary.prevalence >= 5), 100_000)
        cases, rates = round(people * summary.prevalence), summary.model.metrics
        found = round(cases * rates.sensitivity)
        return cls(people, found, cases - found, round((people - cases) * (1 - rates.specificity)))

    @property
    def cleared(self) -> int:
        return self.people - self.found - self.missed - self.alarms

    def __str__(self) -> str:
        return (
            f"Of {self.people:,} people, {self.found + self.alarms:,} are flagged. Of the "
            f"{self.found + self.missed:,} cases, {self.found:,} are found and "
            f"{self.missed:,} missed."
        )


@dataclass(frozen=True)
class Overview:
    """`doubts` lead the page, and `more_doubts` counts those that are left for further down."""

    doubts: list[str]
    more_doubts: int
    thousand: Thousand | None
    facts: dict[str, str]
    excerpt: str


def overview(results: Results) -> Overview:
    model, summary = results.model, results.validation
    doubts = [finding.message for finding in _doubts(results)]
    facts = {
        "Who": _who(results),
        "What": f"The risk of being a case: {results.study.outcome}.",
        "Model": _model(results),
        "Assumes": _assumption(results),
        "Flags": cost_sentence(model.cost_ratio_),
    }
    if summary is None:
        doubts.insert(0, f"{results.scheme} How well this model predicts is unknown.")
    elif summary.beats_chance:
        facts["Verdict"] = " ".join([*verdicts(summary), *_against_fitting(results)])
    else:
        doubts.insert(0, verdicts(summary)[0])
    return Overview(
        doubts=doubts[:_MOST_DOUBTS],
        more_doubts=len(doubts[_MOST_DOUBTS:]),
        thousand=Thousand.of(summary) if summary else None,
        facts=facts,
        excerpt="\n".join(_excerpt(model.brief_)),
    )


def verdicts(summary: Summary) -> list[str]:
    """Say how well the model ranks. It beats a rival only if the paired interval excludes zero."""
    auc = shown(summary.model.estimates, "auc")
    if summary.folds == 1 and summary.model.estimates["auc"].high < 0.5:
        return [
            "The model is no better than chance, and in fact ranks cases below non-cases, with an "
            f"AUC of {auc}. Check which values mean the disease."
        ]
    if not summary.beats_chance:
        return [f"The model is no better than chance: its AUC on unseen rows is {auc}."]
    sentences = [f"Its AUC on unseen rows is {auc}."]
    for name, found in summary.differences.items():
        gap, rival = found["auc"], _RIVALS[name]
        verb = (
            "beat" if gap.low > 0 else "lost to" if gap.high < 0 else "does not clearly differ from"
        )
        sentences.append(f"It {verb} {rival}: {shown(found, 'auc', signed=True)}.")
    return sentences


def _doubts(results: Results) -> list[Finding]:
    """Return the warnings about the whole table, and then about many cells that the model reads."""
    used = set(results.model.required_columns_)
    warnings = [finding for finding in results.findings if finding.level != "note"]
    return [
        *(f for f in warnings if f.share is None),
        *(f for f in warnings if (f.share or 0) >= _MANY_CELLS and used.intersection(f.columns)),
    ]


def _excerpt(text: str) -> Iterator[str]:
    """Keep a model's outline, and the first of the lines that are indented in it."""
    room = _MOST_LINES
    for indented, run in groupby(text.splitlines(), lambda line: line.startswith(" ")):
        lines = list(run)
        yield from lines if not indented or len(lines) <= room else [*lines[:room], "    …"]
        room = max(room - indented * len(lines), 0)


def _who(results: Results) -> str:
    study = results.study
    people = f" of {study.patients:,} patients" * (study.patients < study.rows)
    cases = f"{counted(study.positives)} cases"
    if cases[0] != "<":
        cases += f" ({study.positives / study.rows:.1%})"
    return f"{study.rows:,} rows{people} from {study.source}, with {cases}."


def _model(results: Results) -> str:
    model, method = results.model, METHODS[results.model.method]
    size = "" if model.parts_ is None else f" of {plural(len(model.parts_), method.parts)}"
    text = f"A {method.noun}{size}, on {plural(len(model.importance_), 'columns')}"
    if len(model.importance_) > 3:
        text += f", led by {listed(list(model.importance_)[:3])}"
    if results.transfer:
        text += f". It was fitted on {model.provenance_.rows:,} other rows"
        if local := model.provenance_.recalibration:
            text += f", and recalibrated on {local.rows:,}"
    return f"{text}."


def _assumption(results: Results) -> str:
    facts = results.model.provenance_
    text = f"The risks assume that {facts.assumed_prevalence:.1%} of patients have the disease"
    if results.transfer and results.prevalence:
        return f"{text}. The figures are reweighted to {results.prevalence:.1%}, as was stated."
    if results.transfer and results.validation:
        return f"{text}. Here, {results.validation.prevalence:.1%} do."
    if facts.prevalence:
        return f"{text}, as was stated. The figures are reweighted to that share."
    return f"{text}, as in this table. They are too high if cases were oversampled."


def _against_fitting(results: Results) -> list[str]:
    if not (results.transfer and results.validation):
        return []
    own, sentences = results.model.provenance_.validation, []
    if own:
        where = "recalibrated" if results.model.provenance_.recalibration else "fitted"
        sentences.append(f"Where it was {where}, it had {own.auc:.3f}.")
    if ratio := results.validation.model.estimates.get("observed_over_expected"):
        level = "too low" if ratio.low > 1 else "too high" if ratio.high < 1 else "about right"
        text = shown(results.validation.model.estimates, "observed_over_expected")
        sentences.append(
            f"On average its risks are {level} here: observed over expected is {text}."
        )
    return sentences
