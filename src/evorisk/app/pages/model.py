"""A model: its formula and its smaller sizes, a calculator to try, and its downloads."""

import io
from pathlib import Path

from flask import Blueprint, Response, abort, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

import evorisk
from evorisk.app.pages.run import framed, render_run
from evorisk.app.runs import MODEL, Run
from evorisk.app.wording import Problem, problem_of
from evorisk.app.workspace import workspace
from evorisk.errors import InputError
from evorisk.storage.model_file import to_bytes
from evorisk.storage.opening import fitted_model

page = Blueprint("model", __name__, url_prefix="/runs/<id>")
_EXPORTED_AS = {
    "html": "calculator.html",
    "excel": "risk.xlsx",
    "sql": "risk.sql",
    "r": "risk.R",
    "python": "risk.py",
    "latex": "risk.tex",
}


def model_of(id: str) -> tuple[Run, Path]:
    runs = workspace().runs
    return runs[id], runs.model(runs[id]) or abort(404)


@page.get("/formula")
def formula(id: str) -> str:
    run, path = model_of(id)
    model, sizes = fitted_model(path, run.size), fitted_model(path).sizes_
    return render_run(
        "formula.html", run, model=evorisk.show(model), brief=model.brief_, sizes=sizes
    )


@page.post("/formula")
def resize(id: str) -> ResponseReturnValue:
    _, path = model_of(id)
    size = request.form.get("size", type=int)
    fitted_model(path, size)  # It refuses a size that the model lacks.
    workspace().runs.change(id, size=size)
    return redirect(url_for(".formula", id=id), 303)


@page.get("/patient")
def patient(id: str) -> str:
    run, path = model_of(id)
    return render_run("patient.html", run, is_readable=fitted_model(path).additive_ is not None)


@page.get("/calculator")
def calculator(id: str) -> Response:
    run, path = model_of(id)
    return framed(evorisk.export(path, "html", size=run.size))


@page.get("/downloads")
def downloads(id: str, refused: str = "", problem: Problem | None = None) -> str:
    run = workspace().runs[id]
    path = workspace().runs.model(run)
    is_readable = path is not None and fitted_model(path).additive_ is not None
    return render_run(
        "downloads.html", run, is_readable=is_readable, refused=refused, problem=problem
    )


@page.get("/model")
def model_file(id: str) -> Response:
    run, path = model_of(id)
    content = path.read_bytes() if run.size is None else to_bytes(evorisk.load(path, size=run.size))
    return _attachment(content, MODEL)


@page.get("/export/<to>")
def export(id: str, to: str) -> Response | str:
    run, path = model_of(id)
    name = _EXPORTED_AS.get(to) or abort(404)
    table, dialect = request.args.get("table", "patients"), request.args.get("dialect", "sqlite")
    try:
        content = evorisk.export(path, to, size=run.size, table=table, dialect=dialect)
    except InputError as error:
        return downloads(id, to, problem_of(error, path))
    return _attachment(content.encode() if isinstance(content, str) else content, name)


def _attachment(content: bytes, name: str) -> Response:
    return send_file(io.BytesIO(content), download_name=name, as_attachment=True)
