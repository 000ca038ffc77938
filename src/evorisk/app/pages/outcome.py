"""The question: which column is the outcome, over what time, and what a missed case costs."""

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

import evorisk
from evorisk.app import forms
from evorisk.app.outcome_values import Values
from evorisk.app.uploads import Upload
from evorisk.app.wording import Problem, problem_of
from evorisk.app.workspace import workspace
from evorisk.errors import InputError
from evorisk.workflows.intake.preparation import Prepared
from evorisk.workflows.previews import table_of
from evorisk.workflows.specs.runs import FitSpec

page = Blueprint("outcome", __name__, url_prefix="/tables/<table>/outcome")


def checked(upload: Upload) -> Prepared:
    """Check every choice for a fit, and audit the table under them."""
    choices, source = upload.choices("fit"), workspace().uploads.source(upload)
    own = {n: value for n, value in choices.options.items() if n in FitSpec.__struct_fields__}
    spec = FitSpec(table=choices.table_spec(upload.dictionary("fit")), **own)
    if values := Values.of(table_of(source, choices.reading_spec), choices.options):
        values.check(choices.options)
    return source.prepared(spec.table)


@page.get("")
def show(table: str) -> str | Response:
    own = workspace()
    upload = own.uploads[table]
    choices, source = upload.choices("fit"), own.uploads.source(upload)
    dictionary = upload.dictionary("fit")
    try:
        audit = source.prepared(choices.table_spec(dictionary, with_outcome=False)).audit
        frame = table_of(source, choices.reading_spec)
    except InputError:
        return redirect(url_for("columns.show", table=table))
    return render_template(
        "outcome.html",
        upload=upload,
        options=choices.options,
        names=frame.columns,
        values=Values.of(frame, choices.options),
        scores={
            name: title
            for name, title, *_ in evorisk.scores().rows()
            if name in (*audit.scores, *choices.options.get("against", ()))
        },
        is_saved="positive" in choices.options,
        problem=_problem(upload),
    )


def _problem(upload: Upload) -> Problem | None:
    """Return what a fit was refused for, or what keeps the checks from being shown."""
    if run := workspace().runs.get(request.args.get("run", "")):
        return run.problem
    if "check" in request.args:
        try:
            checked(upload)
        except InputError as error:
            return problem_of(error, upload.path)
    return None


@page.get("/values/<purpose>")
def values(table: str, purpose: str) -> str:
    """Return the part of the form that depends on the outcome's column."""
    uploads = workspace().uploads
    upload = uploads[table]
    choices = upload.choices(purpose)
    frame = table_of(uploads.source(upload), choices.reading_spec)
    found = Values.of(frame, {"target": request.args["target"]})
    return render_template("values.html", values=found, options={}, is_saved=False)


@page.post("")
def change(table: str) -> Response:
    uploads, most = workspace().uploads, forms.number("max_columns")
    upload = uploads[table]
    frame = table_of(uploads.source(upload), upload.choices("fit").reading_spec)
    with uploads.choosing(upload, "fit") as choices:
        choices.update(forms.outcome(frame))
        choices.update({name: forms.field(name) for name in ("title", "where", "id", "weights")})
        choices.update({name: forms.number(name) for name in ("cost", "folds")})
        method = forms.field("method").removeprefix("formula")  # It is the default.
        settings = {} if method or most == "" else {"max_columns": most}
        against = request.form.getlist("against")
        choices.update({"method": method, "settings": settings, "against": against})
        forms.decide(choices)
    return redirect(url_for("checks.show", table=table, check=1), 303)
