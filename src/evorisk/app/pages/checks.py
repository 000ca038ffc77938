"""What the audit found, the buttons that settle it, and the one that starts the fit."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from evorisk.app import forms
from evorisk.app.jobs import Job
from evorisk.app.pages.outcome import checked
from evorisk.app.uploads import Upload
from evorisk.app.workspace import workspace
from evorisk.columns.column import all_inputs
from evorisk.errors import InputError
from evorisk.metrics.costs import resolve_cost_ratio, threshold

page = Blueprint("checks", __name__, url_prefix="/tables/<table>/checks")


@page.get("")
def show(table: str) -> str | Response:
    own = workspace()
    upload = own.uploads[table]
    choices = upload.choices("fit")
    if "positive" not in choices.options and "check" not in request.args:
        return redirect(url_for("outcome.show", table=table))
    try:
        prepared = checked(upload)
    except InputError:
        return redirect(url_for("outcome.show", table=table, check=1))
    job, cost = _job(upload), choices.options.get("cost", "balanced")
    return render_template(
        "checks.html",
        upload=upload,
        choices=choices,
        audit=prepared.audit,
        cases=prepared.target.n_cases,
        threshold=threshold(resolve_cost_ratio(cost, prepared.target, None)),
        has_inputs=bool(all_inputs(prepared.columns)),
        job=job,
        earlier=own.runs.get(job.id),
        has_changed="changed" in request.args,
    )


@page.post("")
def change(table: str) -> Response:
    uploads = workspace().uploads
    with uploads.choosing(uploads[table], "fit") as choices:
        forms.decide(choices)
    return redirect(url_for(".show", table=table), 303)


@page.post("/fit")
def fit(table: str) -> Response:
    """Fit only what this page showed, though another tab may have changed the choices since."""
    own = workspace()
    if (job := _job(own.uploads[table])).id != request.form["job"]:
        return redirect(url_for(".show", table=table, changed=1), 303)
    return redirect(url_for("run.show", id=own.runs.start(job).id), 303)


def _job(upload: Upload) -> Job:
    return Job.of("fit", [upload.path], upload.choices("fit"))
