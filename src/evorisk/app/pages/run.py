"""A run: its progress, why it stopped, or its result."""

from pathlib import Path

import polars as pl
from flask import Blueprint, Response, abort, redirect, render_template, send_file, url_for
from flask.typing import ResponseReturnValue

from evorisk.app.jobs import DICTIONARY, RISKS
from evorisk.app.runs import REPORT, Run
from evorisk.app.workspace import workspace

page = Blueprint("run", __name__, url_prefix="/runs/<id>")
FILES = (REPORT, "results.json", RISKS, DICTIONARY)
_PREVIEWED = 25
# A report or a calculator has a policy of its own. This adds that it cannot reach the app.
_SANDBOX = "sandbox allow-scripts allow-modals allow-forms allow-downloads; frame-ancestors 'self'"


def render_run(template: str, run: Run, **values: object) -> str:
    """Render one of a run's tabs."""
    own = workspace()
    folder = own.runs.folder(run)
    return render_template(
        template,
        run=run,
        folder=folder,
        files=[name for name in FILES if (folder / name).exists()],
        has_model=own.runs.model(run) is not None,
        form=_form(run),
        parent=own.runs.parent(run),
        **values,
    )


def _form(run: Run) -> str | None:
    """Return the address of the form that made a run, if its table and any model are still here."""
    own, job = workspace(), run.job
    upload = next((u for u in own.uploads if job and u.path == job.table), None)
    refusal = run.id if run.problem else None
    if not (job and upload):
        return None
    if job.verb == "fit":
        return url_for("outcome.show", table=upload.id, run=refusal)
    if parent := own.runs.parent(run):
        return url_for("matching.show", id=parent.id, verb=job.verb, table=upload.id, run=refusal)
    return None


def framed(content: bytes | str) -> Response:
    return Response(content, mimetype="text/html", headers={"Content-Security-Policy": _SANDBOX})


@page.get("")
def show(id: str) -> ResponseReturnValue:
    runs = workspace().runs
    run = runs[id]
    if run.state == "refused" and (form := _form(run)):
        return redirect(form)
    if run.state != "done":
        return render_run("waiting.html", run, progress=runs.progress(run))
    if (risks := runs.folder(run) / RISKS).exists():
        rows = pl.read_csv(risks, n_rows=_PREVIEWED, infer_schema=False)
        return render_run("risks.html", run, rows=rows)
    if (runs.folder(run) / REPORT).exists():
        return render_run("report.html", run)
    return redirect(url_for("model.formula", id=id))


@page.get("/progress")
def progress(id: str) -> dict[str, object]:
    runs = workspace().runs
    now = runs.progress(run := runs[id])
    return {"state": run.state, "stage": now.stage, "share": now.share}


@page.post("/cancel")
def cancel(id: str) -> ResponseReturnValue:
    runs = workspace().runs
    runs.cancel(runs[id])
    return redirect(url_for(".show", id=id), 303)


@page.post("/again")
def again(id: str) -> ResponseReturnValue:
    runs = workspace().runs
    runs.start(runs[id].job or abort(404))
    return redirect(url_for(".show", id=id), 303)


@page.get("/report")
def report(id: str) -> Response:
    return framed(_file(id, REPORT).read_bytes())


@page.get("/files/<name>")
def file(id: str, name: str) -> Response:
    return send_file(_file(id, name), as_attachment=True)


def _file(id: str, name: str) -> Path:
    runs = workspace().runs
    path = runs.folder(runs[id]) / name
    return path if name in FILES and path.is_file() and not path.is_symlink() else abort(404)
