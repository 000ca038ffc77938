"""Every plot's text can be read on paper and on a phone, as Chromium lays it out."""

from dataclasses import replace

import numpy as np
import pytest

import evorisk
from evorisk.cohorts.correlation import Correlations
from evorisk.expressions.drawing import Branch
from evorisk.reports.document import Document, Plot
from evorisk.reports.figures.cohort import correlation_figure
from evorisk.reports.figures.tree import tree_figure
from evorisk.reports.page import document_page

A4 = 688  # CSS pixels between the margins. Letter is wider.
POINTS = 72 / 96  # in a CSS pixel
TEXTS = """[...document.querySelectorAll('svg text')].map(text => {
  const {a, b} = text.getScreenCTM(), box = text.getBoundingClientRect();
  const frame = text.ownerSVGElement.getBoundingClientRect();
  const pixels = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
  return [pixels, Math.max(frame.left - box.left, box.right - frame.right), text.textContent];
})"""


@pytest.fixture(scope="module")
def folder(exams, tmp_path_factory):
    """Write a report, and a page of the largest plots that there can be."""
    folder = tmp_path_factory.mktemp("printed")
    table = exams["Waistline", "TG", "GLU", "Right systolic", "Sex", "Class"]
    options = {"folds": 2, "subgroups": "Sex", "bootstrap": 2, "settings": {"generations": 1}}
    results = evorisk.fit(table, target="Class", cost=9, out=folder, **options)
    tall = replace(results, effects=replace(results.effects, lines=[results.effects.lines[0]] * 40))
    tree = Branch("Right systolic " * 8)
    for _ in range(17):
        tree = Branch("minus product", (Branch("TG"), tree))
    names = [f"A measurement of a long name, {number}" for number in range(65)]
    matrices = [Correlations(names[:n], np.eye(n).tolist(), 0) for n in (36, 65)]
    figures = [evorisk.plots.nomogram(tall), tree_figure(tree), *map(correlation_figure, matrices)]
    plots = [Plot("Large", "", lambda figure=figure: figure) for figure in figures]
    (folder / "large.html").write_bytes(document_page(Document("Large", results.study, 0, plots)))
    return folder


@pytest.mark.parametrize("name", ["report.html", "large.html"])
@pytest.mark.parametrize(
    ("media", "width", "least"), [("print", A4, 6.5 / POINTS), ("screen", 360, 9)]
)
def test_no_text_in_a_plot_is_small_or_cut_off(folder, visit, name, media, width, least):
    page = visit(folder / name)
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 1_000})
    assert page.evaluate("document.documentElement.scrollWidth") == width  # or all would shrink
    texts = page.evaluate(TEXTS)
    assert len(texts) > 200
    assert [text for text in texts if text[0] < least or text[1] > 1] == []
