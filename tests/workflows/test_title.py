import io
import json
from html import unescape

import openpyxl
import pytest

import evorisk

TITLE = '=1+1 </title><b>"""Diabetes" */ 糖尿病 \\input{x}'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, broken = tmp_path_factory.mktemp("titled"), TITLE.replace(" */", "\n*/")
    settings = {"generations": 1}
    evorisk.fit(
        evorisk.simulate(600), target="Class", title=broken, settings=settings, folds=0, out=folder
    )
    return folder


def test_the_title_is_saved_on_one_line_and_heads_the_report(run, cli):
    assert TITLE in " ".join(cli("show", run / "model.evorisk").out.split())
    assert json.loads((run / "results.json").read_bytes())["title"] == TITLE
    page = (run / "report.html").read_text(encoding="utf-8")
    assert '<b>"""' not in page
    assert f"<h1>{TITLE}</h1>" in unescape(page)


def test_every_export_has_the_title_as_text(run):
    model = evorisk.load(run / "model.evorisk")
    for language, comment in (("python", "#"), ("r", "#"), ("sql", "--")):
        (line,) = (x for x in evorisk.export(model, language).splitlines() if TITLE in x)
        assert line.startswith(comment)
    page = evorisk.export(model, "html")
    assert "</title><b>" not in page
    assert f"<h1>{TITLE}</h1>" in unescape(page)
    assert r"糖尿病 \textbackslash{}input\{x\}" in evorisk.export(model, "latex")
    cell = openpyxl.load_workbook(io.BytesIO(evorisk.export(model, "excel", rows=1))).active["A1"]
    assert (cell.value, cell.data_type) == (TITLE, "s")


def test_a_title_too_long_for_a_heading_is_refused(cli):
    done = cli("fit", "absent.csv", "--target", "y", "--title", "a" * 201)
    assert (done.code, "--title must be text of at most 200" in done.err) == (2, True)
