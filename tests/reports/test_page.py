import html
import re

import evorisk


def test_the_page_holds_the_formula_and_plots_and_users_text_stays_text(exams, tmp_path):
    hostile = "<script>alert(1)</script> $x_1$ {{ 7*7 }}"
    table = exams["BMI", "TG", "Class"].rename({"BMI": hostile, "Class": "<b>ill</b>"})
    results = evorisk.fit(table, target="<b>ill</b>", folds=2, out=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    lines = [html.unescape(line) for line in re.findall(r"<span>(.*)</span>", page)]
    assert lines == results.model.formula_.splitlines()
    assert hostile in results.model.formula_
    assert "<script" not in page
    assert "<b>ill" not in page
    assert f"{results.validation.logistic.metrics.auc:.3f}" in page
    assert page.count("<svg") == 3
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="#|url\(#)([^")]+)', page)) <= set(ids)
