"""Scores another table with a model, or validates the model on it, once its columns are matched."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import polars as pl
from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from evorisk.app import forms
from evorisk.app.choices import Choices, Decision
from evorisk.app.jobs import Job, Verb
from evorisk.app.outcome_values import Values
from evorisk.app.pages.model import model_of
from evorisk.app.pages.run import render_run
from evorisk.app.runs import Run
from evorisk.app.uploads import Upload
from evorisk.app.wording import problem_of
from evorisk.app.workspace import workspace
from evorisk.columns.dictionary import Entry, codes_cell
from evorisk.errors import InputError, Option
from evorisk.models.risk_model import RiskModel
from evorisk.outcomes.labels import Outcome
from evorisk.outcomes.timing import unit_of
from evorisk.storage.opening import fitted_model
from evorisk.tables.spelling import find_column
from evorisk.workflows.intake.source import Source
from evorisk.workflows.matches import lacking_columns, matches
from evorisk.workflows.previews import table_of
from evorisk.workflows.specs.table import TableSpec

page = Blueprint("matching", __name__, url_prefix="/runs/<id>/<any(predict, evaluate):verb>")
BLANK = "(blank)"


@page.get("")
def choose(id: str, verb: Verb) -> str:
    own, (run, _) = workspace(), model_of(id)
    earlier = [r for r in own.runs if r.job and r.job.verb == verb and own.runs.parent(r) == run]
    return render_run("choose.html", run, verb=verb, uploads=list(own.uploads), earlier=earlier)


@dataclass(frozen=True)
class _Use:
    """One table, as a model is to score it or to be validated on it."""

    run: Run
    path: Path
    verb: Verb
    upload: Upload

    @classmethod
    def of(cls, id: str, verb: Verb, table: str) -> "_Use":
        return cls(*model_of(id), verb, workspace().uploads[table])

    @property
    def purpose(self) -> str:
        return f"{self.verb}-{self.run.id}"

    @property
    def choices(self) -> Choices:
        return self.upload.choices(self.purpose)

    @property
    def model(self) -> RiskModel[Any]:
        return fitted_model(self.path, self.run.size)

    @property
    def table(self) -> pl.DataFrame:
        return table_of(workspace().uploads.source(self.upload), self.choices.reading_spec)

    @property
    def reading(self) -> tuple[Source, TableSpec]:
        spec = self.choices.table_spec(self.upload.dictionary(self.purpose))
        return workspace().uploads.source(self.upload), spec

    def check_outcome(self) -> None:
        if self.verb == "evaluate":
            if not (values := Values.of(self.table, self.choices.options)):
                raise InputError("Choose the ", Option("target"), ".")
            values.check(self.choices.options)


@page.get("/<table>")
def show(id: str, verb: Verb, table: str) -> str:
    use = _Use.of(id, verb, table)
    choices, outcome = use.choices, use.model.provenance_.outcome
    refused = workspace().runs.get(request.args.get("run", ""))
    shown: dict[str, Any] = {"names": [], "matches": [], "values": None, "options": choices.options}
    problem = refused and refused.problem
    try:
        frame, options = use.table, choices.options
        if verb == "evaluate" and "target" not in options:
            options = _as_fitted(outcome, frame.columns) | options
        shown |= {"names": frame.columns, "values": Values.of(frame, options), "options": options}
        shown["matches"] = matches(use.model, *use.reading)
        if "check" in request.args:
            use.check_outcome()
    except InputError as error:
        problem = problem_of(error, use.upload.path)
    return render_run(
        "matching.html",
        use.run,
        verb=verb,
        upload=use.upload,
        purpose=use.purpose,
        choices=choices,
        is_saved="positive" in choices.options,
        timing=outcome.timing,
        problem=problem,
        BLANK=BLANK,
        meaning_in=_meaning_in,
        **shown,
    )


def _as_fitted(outcome: Outcome, names: list[str]) -> dict[str, Any]:
    """Offer the model's own outcome, as far as the table has it. A unit of time may differ."""
    options: dict[str, Any] = {}
    timing, rivals = outcome.timing, outcome.timing.competing if outcome.timing else ()
    if target := find_column(outcome.column, names):
        options = {"target": target, "positive": outcome.positive, "negative": outcome.negative}
        options["competing"] = list(rivals)
    if timing and (time := find_column(timing.column, names)):
        options |= {"time": time, "time_unit": unit_of(time)}
    return options


@page.post("/<table>")
def change(id: str, verb: Verb, table: str) -> Response:
    use = _Use.of(id, verb, table)
    choices = _take_answers(use)
    if "start" in request.form and _is_ready(use):
        choices.update({"size": use.run.size, "explain": verb == "predict" or None})
        run = workspace().runs.start(Job.of(verb, [use.path, use.upload.path], choices))
        return redirect(url_for("run.show", id=run.id), 303)
    check = 1 if "start" in request.form else None
    return redirect(url_for(".show", id=id, verb=verb, table=table, check=check), 303)


@page.post("/<table>/refit")
def refit(id: str, verb: Verb, table: str) -> Response:
    """Repeat a model's fit without the columns that this table lacks, and keep the matches."""
    own, use = workspace(), _Use.of(id, verb, table)
    job, answers = use.run.job or abort(404), _take_answers(use)
    narrower = Choices(job.options)
    narrower.decide(Decision("drop", tuple(lacking_columns(use.model, *use.reading))))
    run = own.runs.start(msgspec.structs.replace(job, options=narrower.options))
    with own.uploads.choosing(use.upload, replace(use, run=run).purpose) as choices:
        choices.options, choices.entries = answers.options, answers.entries
    return redirect(url_for("run.show", id=run.id), 303)


def _is_ready(use: _Use) -> bool:
    try:
        use.check_outcome()
        return all(match.is_settled for match in matches(use.model, *use.reading))
    except InputError:
        return False


def _take_answers(use: _Use) -> Choices:
    options = forms.reading() | {"id": forms.field("id")}
    if use.verb == "evaluate" and "target" in request.form:
        options |= forms.outcome(use.table) | {n: forms.field(n) for n in ("where", "weights")}
        options["recalibrate"] = "recalibrate" in request.form or None
    with workspace().uploads.choosing(use.upload, use.purpose) as choices:
        choices.update(options)
        if "clear" in request.form:
            choices.entries = {}
        elif "key" in request.form:
            choices.entries = {entry.column: entry for entry in _entries()}
        forms.decide(choices)
    return choices


def _entries() -> Iterator[Entry]:
    """Yield a row of the dictionary for each column of which the user has said something."""
    for row, key in enumerate(request.form.getlist("key")):
        source = request.form.get(f"source-{row}", "")
        if source != request.form.get(f"was-{row}", ""):  # Its other answers were about another.
            yield from [Entry(source, measurement=key)] if source else []
            continue
        names = request.form.getlist(f"candidate-{row}")
        for place, name in enumerate(names):
            entry = _entry(name, f"{row}-{place}")
            if name == source:
                yield replace(entry, measurement=key)
            elif entry != Entry(name):
                yield replace(entry, measurement=forms.field(f"measurement-{row}-{place}"))
        if source and source not in names:
            yield Entry(source, measurement=key)


def _meaning_in(entry: Entry | None, code: str) -> str | None:
    if entry is None:
        return None
    return BLANK if code in entry.missing_codes else dict(entry.meanings or ()).get(code)


def _entry(name: str, place: str) -> Entry:
    parts = (request.form.getlist(f"{part}-{place}") for part in ("code", "level", "meant"))
    rows = list(zip(*parts, strict=False))
    # Once one code is answered, the dictionary replaces all that the model knew of the others.
    is_answered = any(level for _, level, _ in rows)
    answers = {code: level or meant for code, level, meant in rows if is_answered}
    meanings = [(code, level) for code, level in answers.items() if level not in ("", BLANK)]
    return Entry(
        name,
        unit=forms.field(f"unit-{place}"),
        missing="; ".join(code for code, level in answers.items() if level == BLANK),
        codes=codes_cell(meanings),
        use=forms.field(f"use-{place}"),
    )
