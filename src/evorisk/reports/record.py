"""`results.json`: a run's aggregates, for other programs."""

import json
from dataclasses import asdict
from typing import Any

from evorisk.studies.results import Results
from evorisk.studies.validation import Summary


def to_json(results: Results) -> bytes:
    study, model, facts = results.study, results.model, results.model.provenance_
    record = {
        "method": model.method,
        "version": facts.version,
        "table": study.source,
        "simulated": results.simulated,
        "interrupted": facts.interrupted,
        "seed": facts.seed,
        "outcome": asdict(facts.outcome),
        "rows": facts.rows,
        "positives": facts.positives,
        "left_out": {"blank_outcome": study.blank_outcomes, "other": study.other_outcomes},
        "cost_ratio": model.cost_ratio_,
        "threshold": model.threshold_,
        "formula": model.text_,
        **model.details_,
        "importance": model.importance_,
        "columns": {column.name: column.kind for column in study.audit.columns},
        "findings": [
            {name: value for name, value in asdict(finding).items() if name != "cells"}
            for finding in results.findings
        ],
        "validation": results.validation and _validation(results.validation, study.grouping),
    }
    return json.dumps(record, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n"


def _validation(summary: Summary, grouping: str) -> dict[str, Any]:
    return {
        **asdict(summary.model.metrics),
        "logistic": asdict(summary.logistic.metrics),
        "folds": summary.folds,
        "rows": summary.rows,
        "grouping": grouping,
        "cost_flagging_all": summary.cost_flagging_all,
        "cost_flagging_none": summary.cost_flagging_none,
        "auc_by_size": summary.auc_by_size,
    }
