"""The Flask application: its pages, the headers of every answer, and what templates may call."""

import operator
from importlib.resources import files

import msgspec
from flask import Flask, Response, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from evorisk.app import wording
from evorisk.app.choices import Decision
from evorisk.app.pages import checks, columns, home, matching, model, outcome, run
from evorisk.app.runs import MOST_MODEL_BYTES
from evorisk.app.workspace import Workspace
from evorisk.errors import InputError, counted
from evorisk.tables.limits import MOST_BYTES
from evorisk.tables.spelling import spelled

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # An address holds the token.
    "X-Content-Type-Options": "nosniff",
}
_TROUBLES = {
    404: "This page is not here. Its table or its run may have been deleted.",
    413: wording.TOO_LARGE,
    500: "Something went wrong inside evorisk. Your tables and runs are unchanged, and the window "
    "in which the app was started has the details.",
}


def create_site(workspace: Workspace) -> Flask:
    site = Flask("evorisk.app")
    site.extensions["workspace"] = workspace
    site.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    site.jinja_env.filters |= {"spelled": spelled, "thousands": "{:,}".format}
    site.jinja_env.filters["encoded"] = lambda decision: msgspec.json.encode(decision).decode()
    site.jinja_env.tests["contains"] = operator.contains
    site.jinja_env.globals |= {"wording": wording, "Decision": Decision, "counted": counted}
    site.jinja_env.globals |= {"MOST_BYTES": MOST_BYTES, "MOST_MODEL_BYTES": MOST_MODEL_BYTES}
    for module in (home, columns, outcome, checks, run, model, matching):
        site.register_blueprint(module.page)
    site.add_url_rule("/report.css", view_func=report_style)
    site.after_request(_with_headers)
    site.register_error_handler(HTTPException, _trouble)
    site.register_error_handler(InputError, _trouble)
    return site


def report_style() -> Response:
    style = files("evorisk.reports").joinpath("templates/page.css").read_bytes()
    return Response(style, mimetype="text/css")


def _with_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _trouble(error: HTTPException | InputError) -> tuple[str | dict[str, str], int]:
    if isinstance(error, InputError):
        text, code = wording.problem_of(error).text, 422
    else:
        code = error.code or 500
        text = _TROUBLES.get(code, error.description or "")
    if request.method == "PUT":  # An upload, whose page shows this beside the control.
        return {"error": text}, code
    return render_template("trouble.html", text=text), code
