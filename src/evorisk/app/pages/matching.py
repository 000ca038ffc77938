"""Scores another table with a model, or validates the model on it, once its columns are matched."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from evorisk.app import forms
from evorisk.app.choices import Choices
from evorisk.app.jobs import Job, Verb
from evorisk.app.pages.model import model_of
from evorisk.app.pages.outcome import Values, check_sides
from evorisk.app.pages.run import render_run
from evorisk.app.runs import Run
from evorisk.app.uploads import Upload
from evorisk.app.wording import problem_of
from evorisk.app.workspace import workspace
from evorisk.columns.dictionary import Entry, codes_cell
from evorisk.errors import InputError
from evorisk.outcomes.labels import Outcome
from evorisk.storage.model_file import opened
from evorisk.tables.spelling import find_column
from evorisk.workflows.previews import Match, matches, table_of

page = Blueprint("matching", __name__, url_prefix="/runs/<id>/<any(predict, evaluate):verb>")
BLANK = "(blank)"


@page.get("")
def choose(id: str, verb: Verb) -> str:
    own, (run, _) = workspace(), model_of(id)
    earlier = [r for r in own.runs if r.job and r.job.verb == verb and own.runs.parent(r) == run]
    return render_run("choose.html", run, verb=verb, uploads=list(own.uploads), earlier=earlier)


@page.get("/<table>")
def show(id: str, verb: Verb, table: str) -> str:
    own, (run, path) = workspace(), model_of(id)
    upload, purpose = own.uploads[table], f"{verb}-{run.id}"
    choices, outcome = upload.choices(purpose), opened(path).provenance_.outcome
    refused = own.runs.get(request.args.get("run", ""))
    shown: dict[str, Any] = {"names": [], "matches": [], "values": None, "options": choices.options}
    problem = refused and refused.problem
    try:
        frame = table_of(own.uploads.source(upload), choices.reading_spec)
        options = choices.options
        if verb == "evaluate" and "target" not in options:
            options = _as_fitted(outcome, frame.columns) | options
        shown |= {"names": frame.columns, "values": Values.of(frame, options), "options": options}
        shown["matches"] = _matches(run, path, upload, purpose)
        if verb == "evaluate" and "check" in request.args:
            check_sides(choices)
    except InputError as error:
        problem = problem_of(error, upload.path)
    return render_run(
        "matching.html",
        run,
        verb=verb,
        upload=upload,
        purpose=purpose,
        choices=choices,
        timing=outcome.timing,
        problem=problem,
        BLANK=BLANK,
        meaning_in=_meaning_in,
        **shown,
    )


def _as_fitted(outcome: Outcome, names: list[str]) -> dict[str, Any]:
    """Offer the model's own outcome, as far as the table has it."""
    options: dict[str, Any] = {"target": find_column(outcome.column, names)}
    if options["target"]:
        options |= {"positive": list(outcome.positive), "negative": list(outcome.negative)}
    if (timing := outcome.timing) and (time := find_column(timing.column, names)):
        options |= {"time": time, "time_unit": timing.unit, "competing": list(timing.competing)}
    return options


def _matches(run: Run, path: Path, upload: Upload, purpose: str) -> list[Match]:
    spec = upload.choices(purpose).table_spec(upload.dictionary(purpose))
    return matches(opened(path, run.size), workspace().uploads.source(upload), spec)


@page.post("/<table>")
def change(id: str, verb: Verb, table: str) -> Response:
    own, (run, path) = workspace(), model_of(id)
    upload, purpose = own.uploads[table], f"{verb}-{run.id}"
    with own.uploads.choosing(upload, purpose) as choices:
        _take_answers(choices, verb)
    if "start" in request.form and _is_ready(run, path, upload, verb):
        extra = {"explain": True} if verb == "predict" else {}
        choices.update(extra | {"size": run.size})
        job = Job.of(verb, [path, upload.path], choices)
        return redirect(url_for("run.show", id=own.runs.start(job).id), 303)
    check = 1 if "start" in request.form else None
    return redirect(url_for(".show", id=id, verb=verb, table=table, check=check), 303)


@page.post("/<table>/refit")
def refit(id: str, verb: Verb, table: str) -> Response:
    """Repeat a model's fit, with only the measurements that this table has too."""
    own = workspace()
    job = own.runs[id].job or abort(404)
    options = job.options | {"available_in": str(own.uploads[table].path)}
    run = own.runs.start(msgspec.structs.replace(job, options=options))
    return redirect(url_for("run.show", id=run.id), 303)


def _is_ready(run: Run, path: Path, upload: Upload, verb: Verb) -> bool:
    purpose = f"{verb}-{run.id}"
    try:
        if verb == "evaluate":
            check_sides(upload.choices(purpose))
        return all(match.is_settled for match in _matches(run, path, upload, purpose))
    except InputError:
        return False


def _take_answers(choices: Choices, verb: Verb) -> None:
    choices.update(forms.reading() | {"id": forms.field("id")})
    if verb == "evaluate" and "target" in request.form:
        choices.update(forms.outcome() | {name: forms.field(name) for name in ("where", "weights")})
        choices.update({"recalibrate": "recalibrate" in request.form or None})
    if "key" in request.form or "clear" in request.form:
        choices.entries = {} if "clear" in request.form else {e.column: e for e in _entries()}
    forms.decide(choices)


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
    codes, levels = (request.form.getlist(f"{part}-{place}") for part in ("code", "level"))
    answers = dict(zip(codes, levels, strict=False))
    meanings = [(code, level) for code, level in answers.items() if level not in ("", BLANK)]
    return Entry(
        name,
        unit=forms.field(f"unit-{place}"),
        missing="; ".join(code for code, level in answers.items() if level == BLANK),
        codes=codes_cell(meanings),
        use=forms.field(f"use-{place}"),
    )
