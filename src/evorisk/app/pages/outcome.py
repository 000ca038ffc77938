"""The question: which column is the outcome, over what time, and what a missed case costs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

import evorisk
from evorisk.app import forms
from evorisk.app.choices import Choices
from evorisk.app.uploads import Upload
from evorisk.app.wording import Problem, problem_of
from evorisk.app.workspace import workspace
from evorisk.columns.reading import plain_numbers
from evorisk.errors import InputError, Option
from evorisk.outcomes.labels import evident_positive, plain_positives
from evorisk.workflows.intake.preparation import Prepared
from evorisk.workflows.previews import table_of, value_counts

page = Blueprint("outcome", __name__, url_prefix="/tables/<table>/outcome")
_MOST_LABELS, _MOST_NUMBERS = 30, 10


@dataclass(frozen=True)
class Values:
    """The outcome's values, to be given a meaning each, unless it `is_measured` and needs a limit.

    `meanings` has the option that each value is in. One that has none is still to be chosen.
    """

    counts: dict[str, int]
    unlisted: int
    is_measured: bool
    meanings: dict[str, str]

    @classmethod
    def of(cls, table: pl.DataFrame, options: Mapping[str, Any]) -> "Values | None":
        if options.get("target") not in table.columns:
            return None
        counts = value_counts(table[options["target"]])
        sides = ("positive", "negative", "competing")
        meanings = {v: side for side in sides for v in options.get(side, ()) if v in counts}
        if meanings:
            meanings = dict.fromkeys(counts, "other") | meanings
        else:
            meanings = _evident_meanings(list(counts))
        listed = dict(list(counts.items())[:_MOST_LABELS])
        is_measured = len(plain_numbers(counts)) > _MOST_NUMBERS
        return cls(listed, len(counts) - len(listed), is_measured, meanings)


def _evident_meanings(values: list[str]) -> dict[str, str]:
    ill = plain_positives(values)
    if not ill and len(values) == 2 and (one := evident_positive(values)):
        ill = [one]
    return {value: "positive" if value in ill else "negative" for value in values} if ill else {}


def check_sides(choices: Choices) -> None:
    """Left to itself, a command would take as healthy a value that the user chose to leave out."""
    positive, negative = (choices.options.get(side) for side in ("positive", "negative"))
    if not positive or not (negative or positive[0].startswith(("<", ">"))):
        raise InputError(
            "Mark at least one value as ",
            Option("positive"),
            " and one as ",
            Option("negative"),
            ".",
        )


def checked(upload: Upload) -> Prepared:
    """Check every choice for a fit, and audit the table under them."""
    choices = upload.choices("fit")
    spec = choices.fit_spec(upload.dictionary("fit"))
    check_sides(choices)
    return workspace().uploads.source(upload).prepared(spec.table)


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
    return render_template("values.html", values=found, options={})


@page.post("")
def change(table: str) -> Response:
    uploads, most = workspace().uploads, forms.number("max_columns")
    with uploads.choosing(uploads[table], "fit") as choices:
        choices.update(forms.outcome())
        choices.update({name: forms.field(name) for name in ("title", "where", "id", "weights")})
        choices.update({name: forms.number(name) for name in ("cost", "folds")})
        method = forms.field("method")
        settings = {} if method or most == "" else {"max_columns": most}
        against = request.form.getlist("against")
        choices.update({"method": method, "settings": settings, "against": against})
        forms.decide(choices)
    return redirect(url_for("checks.show", table=table, check=1), 303)
