"""`results.json`: a run's aggregates, for other programs."""

import json
from dataclasses import asdict, astuple
from typing import Any

from evorisk.cohorts.masking import hidden, is_small
from evorisk.metrics.intervals import Estimate
from evorisk.prediction.statuses import Status
from evorisk.reports.disclosure import published, statuses
from evorisk.reports.wording import figures_in
from evorisk.validation.bootstrap import Stability
from evorisk.validation.effects import Effects
from evorisk.validation.external import Transfer
from evorisk.validation.performance import JudgedScore, Stratum, Summary, any_masked
from evorisk.validation.results import Results


def to_json(results: Results) -> bytes:
    results = published(results)
    study, model, facts = results.study, results.model, results.model.provenance_
    left_out = {"blank_outcome": study.blank_outcomes, "other": study.other_outcomes}
    record = {
        "method": model.method,
        "title": facts.title,
        "version": facts.version,
        "table": study.source,
        "checksum": study.checksum,
        "simulated": results.simulated,
        "interrupted": facts.interrupted,
        "seed": facts.seed,
        "outcome": asdict(study.outcome),
        "rows": study.rows,
        "positives": study.positives,
        "left_out": {why: None if is_small(count) else count for why, count in left_out.items()},
        "weights": study.weights,
        "where": {part: None if is_small(n) else n for part, n in study.exclusions.items()},
        "cost_ratio": model.cost_ratio_,
        "prevalence": facts.assumed_prevalence,
        "threshold": model.threshold_,
        "formula": model.text_,
        **model.details_,
        "importance": model.importance_,
        "columns": {column.name: column.kind for column in study.audit.columns},
        "measurements": {
            column.name: {"measurement": column.measurement, "unit": column.unit}
            for column in study.audit.columns
            if column.measurement
        },
        "findings": [
            {name: getattr(finding, name) for name in ("level", "topic", "columns", "message")}
            for finding in results.findings
        ],
        "validation": results.validation and _validation(results.validation, study.grouping),
        "odds_ratios": results.effects and _odds_ratios(results.effects),
        "stability": results.stability and _stability(results.stability),
        "transfer": results.transfer and _transfer(results.transfer, statuses(results)),
    }
    return json.dumps(record, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n"


def _validation(summary: Summary, grouping: str) -> dict[str, Any]:
    # An AUC is a mean over the sites, weighted by their counts, which all its digits would tell.
    coarse = any_masked(summary.by_fold)

    def auc(value: float) -> float:
        return round(value, 3) if coarse else value

    def figures(found: dict[str, Estimate]) -> dict[str, Any]:
        return _figures(found | {"auc": Estimate(*map(auc, astuple(found["auc"])))})

    def judged(score: JudgedScore) -> dict[str, Any]:
        """At the top are the figures of its own risks, or if it gives none, the recalibrated."""
        local = figures(score.recalibrated.estimates)
        local["differences"] = figures(score.recalibrated_differences)
        own = local
        if score.published:
            own = figures(score.published.estimates)
            own["differences"] = figures(score.published_differences)
        return own | {
            "as_published": score.published is not None,
            "recalibrated": local,
            "model": figures(score.model.estimates),
            "rows": score.rows,
            "columns": score.columns,
        }

    return {
        **figures(summary.model.estimates),
        **{name: figures(other.estimates) for name, other in summary.baselines.items()},
        "differences": {name: figures(found) for name, found in summary.differences.items()},
        "against": {name: judged(score) for name, score in summary.against.items()},
        "incidence": [
            {name: getattr(band, name) for name in ("low", "high", "risk", "times", "incidence")}
            for band in summary.bands
        ],
        "beats_chance": summary.beats_chance,
        "folds": summary.folds,
        "rows": summary.rows,
        "grouping": grouping,
        "cost_flagging_all": summary.cost_flagging_all,
        "cost_flagging_none": summary.cost_flagging_none,
        "sizes": list(summary.auc_by_size),
        "auc_by_size": list(map(auc, summary.auc_by_size.values())),
        "measurements": list(summary.auc_by_columns),
        "auc_by_measurements": list(map(auc, summary.auc_by_columns.values())),
        "without_ethnicity": summary.without_ethnicity and figures(summary.without_ethnicity[0]),
        "by_fold": _strata(summary.by_fold),
        "subgroups": {name: _strata(strata) for name, strata in summary.subgroups.items()},
    }


def _figures(found: dict[str, Estimate]) -> dict[str, Any]:
    values = {name: found[name].value if name in found else None for name in figures_in(found)}
    return values | {"intervals": {name: [e.low, e.high] for name, e in found.items()}}


def _strata(strata: list[Stratum]) -> list[dict[str, Any]]:
    counts = (hidden([getattr(s, side) for s in strata]) for side in ("cases", "non_cases"))
    return [
        {"name": s.name, "cases": cases, "non_cases": non_cases, **_figures(s.estimates)}
        for s, cases, non_cases in zip(strata, *counts, strict=True)
    ]


def _odds_ratios(effects: Effects) -> dict[str, Any]:
    contrasts = [
        {"line": line.title, "contrast": contrast.words, "folds": line.folds}
        | {"proportionality": line.proportionality}
        | dict(zip(("odds_ratio", "low", "high"), contrast.ratios, strict=True))
        for line in effects.lines
        for contrast in line.contrasts
    ]
    return {"ratio": effects.ratio.lower(), "intervals": effects.intervals, "contrasts": contrasts}


def _stability(stability: Stability) -> dict[str, Any]:
    names = ("refits", "risk_shift", "decision_shift", "unsettled", "chosen")
    return {name: getattr(stability, name) for name in names}


def _transfer(transfer: Transfer, counts: dict[Status, int | None]) -> dict[str, Any]:
    record: dict[str, Any] = {
        "shifts": {shift.name: shift.difference for shift in transfer.shifts},
        "statuses": counts,
        "steps": transfer.steps,
        "recalibrated": None,
    }
    if (local := transfer.recalibrated) and (line := local.model.provenance_.recalibration):
        gains = {"differences": _figures(local.differences)}
        record["recalibrated"] = asdict(line) | _figures(local.estimates) | gains
    return record
