"""How each column was read, a page of them at a time, and the means to correct it."""

import math
from collections import defaultdict
from typing import Any

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from evorisk.app import forms
from evorisk.app.choices import READING
from evorisk.app.wording import problem_of
from evorisk.app.workspace import workspace
from evorisk.catalogue.lookup import Catalogue
from evorisk.columns.dictionary import Entry
from evorisk.errors import InputError
from evorisk.tables.spelling import folded
from evorisk.workflows.intake.source import Source
from evorisk.workflows.previews import column_previews
from evorisk.workflows.specs.table import TableSpec

page = Blueprint("columns", __name__, url_prefix="/tables/<table>/columns")
_ON_A_PAGE = 50
_CORRECTED = ("label", "kind", "measurement", "unit", "missing", "codes")


@page.get("")
def show(table: str) -> str:
    uploads, catalogue = workspace().uploads, Catalogue()
    upload = uploads[table]
    choices = upload.choices("fit")
    known = sorted(map(catalogue.__getitem__, catalogue.keys), key=lambda each: each.label.lower())
    shared = {
        "upload": upload,
        "choices": choices,
        "measurements": known,
        "labels": {measurement.key: measurement.label for measurement in known},
        "view": {name: request.args[name] for name in ("find", "page") if name in request.args},
    }
    try:
        spec = choices.table_spec(upload.dictionary("fit"), with_outcome=False)
        return render_template("columns.html", **shared, **_listing(uploads.source(upload), spec))
    except InputError as error:
        problem = problem_of(error, upload.path)
        control, name = problem.control_among(READING, {}), problem.column
        entry = None if control or not name else choices.entries.get(name, Entry(name))
        return render_template("unreadable.html", **shared, problem=problem, entry=entry)


def _listing(source: Source, spec: TableSpec) -> dict[str, Any]:
    audit, sought = source.prepared(spec).audit, folded(request.args.get("find", ""))
    places = {note.name: place for place, note in enumerate(audit.columns)}
    names = [note.name for note in audit.columns if sought in folded(f"{note.name} {note.detail}")]
    pages = math.ceil(len(names) / _ON_A_PAGE) or 1
    number = min(max(request.args.get("page", 1, type=int), 1), pages)
    shown = names[(number - 1) * _ON_A_PAGE :][:_ON_A_PAGE]
    findings = defaultdict(list)
    for finding in audit.findings:
        if finding.level != "note" and len(finding.columns) == 1:
            findings[finding.columns[0]].append(finding)
    return {
        "audit": audit,
        "previews": column_previews(source, spec, shown),
        "places": places,
        "findings": findings,
        "number": number,
        "pages": pages,
        "edited": request.args.get("edit"),
    }


@page.post("")
def change(table: str) -> Response:
    uploads = workspace().uploads
    with uploads.choosing(uploads[table], "fit") as choices:
        forms.decide(choices)
        if "read" in request.form:
            choices.update(forms.reading())
        if name := request.form.get("correct"):
            choices.correct(Entry(name, **{part: forms.field(part) for part in _CORRECTED}))
        choices.entries.pop(request.form.get("restore", ""), None)
    return redirect(request.url, 303)
