"""The first screen: choose a table, the demo or a saved model, or go back to earlier work."""

import io

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from evorisk.app.choices import READING
from evorisk.app.runs import MOST_MODEL_BYTES
from evorisk.app.wording import problem_of
from evorisk.app.workspace import workspace
from evorisk.errors import InputError
from evorisk.tables import limits
from evorisk.tables.writing import to_csv
from evorisk.workflows import demonstration
from evorisk.workflows.previews import table_of
from evorisk.workflows.simulation import numbered_exams
from evorisk.workflows.specs.table import TableSpec

page = Blueprint("home", __name__)


@page.get("/")
def show() -> str:
    own = workspace()
    runs, uploads = list(own.runs), list(own.uploads)
    return render_template("home.html", runs=runs, uploads=uploads, folder=own.folder)


@page.put("/tables")
def add_table() -> dict[str, str]:
    """Keep a file only if it can be read, or might be once the user has said how."""
    uploads = workspace().uploads
    request.max_content_length = limits.MOST_BYTES
    upload = uploads.add(request.args["name"], request.stream)
    try:
        table_of(uploads.source(upload), TableSpec())
    except InputError as error:
        if not any(option.name in READING for option in error.options):
            uploads.delete(upload)
            raise InputError(problem_of(error, upload.path).text) from error
    if model := request.args.get("model"):
        verb = request.args["verb"]
        return {"next": url_for("matching.show", id=model, verb=verb, table=upload.id)}
    return {"next": url_for("columns.show", table=upload.id)}


@page.post("/demo")
def add_demo() -> Response:
    uploads = workspace().uploads
    upload = uploads.add(demonstration.TABLE, io.BytesIO(to_csv(numbered_exams())))
    with uploads.choosing(upload, "fit") as choices:
        choices.update(demonstration.OPTIONS | choices.options)
    return redirect(url_for("columns.show", table=upload.id), 303)


@page.put("/models")
def add_model() -> dict[str, str]:
    request.max_content_length = MOST_MODEL_BYTES
    run = workspace().runs.add_model(request.args["name"], request.stream)
    return {"next": url_for("run.show", id=run.id)}


@page.post("/tables/<table>/delete")
def delete_table(table: str) -> Response:
    own = workspace()
    upload = own.uploads[table]
    for run in own.runs:
        if run.job and run.job.table == upload.path:
            own.runs.cancel(run)
    own.uploads.delete(upload)
    return redirect(url_for(".show"), 303)


@page.post("/runs/<id>/delete")
def delete_run(id: str) -> Response:
    runs = workspace().runs
    runs.delete(runs[id])
    return redirect(url_for(".show"), 303)
